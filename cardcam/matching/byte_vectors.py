"""Unit vectors in a byte a number. A large gallery is ranked as fast as its vectors can be read from memory."""

import numpy as np

from cardcam.imaging.arrays import Floats, Integers
from cardcam.imaging.networks import network

STEPS = 200  # of a byte, to a unit; a number of so long a unit vector hardly reaches the 0.63 that it then holds
ZERO = np.array(128, np.uint8)
LARGEST = 63  # of the other factor; with more, the sums overflow on processors without VNNI
CHUNK = 4096  # rows


class ByteVectors:
    def __init__(self, vectors: Floats) -> None:
        self._bytes = np.empty(vectors.shape, np.uint8)
        for start in range(0, len(vectors), CHUNK):
            chunk = vectors[start : start + CHUNK].astype(np.float32)
            self._bytes[start : start + CHUNK] = np.clip(np.rint(chunk * STEPS + ZERO), 0, 255)

    def __getitem__(self, rows: int | Integers) -> Floats:
        return np.asarray((self._bytes[rows] - np.float32(ZERO)) / STEPS)

    def products(self, others: Floats) -> Floats:
        """A row for each of the others, and a column for each of these. They are off by about 0.002."""
        scales = np.abs(others).max(axis=1, keepdims=True) / LARGEST + np.float32(1e-12)
        columns = np.rint(others / scales).T.astype(np.int8, order="C")
        inputs = {"rows": self._bytes, "zero": ZERO, "columns": columns, "scales": scales / STEPS}
        return np.asarray(network("products").run(None, inputs)[0])
