"""A table that is too large to hold, of which a frame needs a few rows."""

import tempfile
import threading
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardcam.imaging.arrays import Integers

AT_ONCE = 2000  # rows


class RowFile:
    """Records in a file that has no name, and is gone with this object or its process. Any thread may read them.

    It is indexed like an array of them: by a field's name, by a number, or by several numbers.
    """

    def __init__(self, folder: Path, dtype: np.dtype[np.void], count: int) -> None:
        """Raises OSError, as `put` does, if the folder cannot take it."""
        folder.mkdir(parents=True, exist_ok=True)
        self.dtype, self._count = dtype, count
        self._file: Any = tempfile.TemporaryFile(dir=folder, buffering=dtype.itemsize)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def put(self, places: Sequence[int], rows: NDArray[Any]) -> None:
        """`rows` may have any type, and a record's bytes each."""
        breaks = np.flatnonzero(np.diff(places) != 1) + 1
        with self._lock:
            for start, run in zip((0, *breaks), np.split(rows, breaks), strict=True):
                self._file.seek(places[start] * self.dtype.itemsize)
                self._file.write(run.tobytes())
            self._file.flush()

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, key: str | int | Sequence[int] | Integers) -> Any:
        if not isinstance(key, str):
            return self._read(np.ravel(key).tolist(), 1).reshape(np.shape(key))[()]
        column = np.empty(self._count, self.dtype[key])
        for start in range(0, self._count, AT_ONCE):
            column[start : start + AT_ONCE] = self._read([start], min(AT_ONCE, self._count - start))[0][key]
        return column

    def __array__(self, *_: object, **__: object) -> NDArray[np.void]:
        """All of it, a record to a row."""
        return self._read([0], self._count).reshape(-1, 1)

    def _read(self, starts: Sequence[int], length: int) -> NDArray[np.void]:
        """So many records from each of these places on."""
        runs = np.empty((len(starts), length * self.dtype.itemsize), np.uint8)
        with self._lock:
            for start, run in zip(starts, runs, strict=True):
                self._file.seek(start * self.dtype.itemsize)
                self._file.readinto(run.data)
        return runs.view(self.dtype)
