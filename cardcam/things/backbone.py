"""Describe a picture by the pretrained backbone: one feature for each patch, and one for the whole."""

import math
import threading
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Picture
from cardcam.imaging.networks import session_of
from cardcam.progress import Progress, unwatched
from cardcam.things.download import weights_path
from cardcam.things.graph import HEADS, PATCH, WIDTH, graph_of

FEWEST_ROWS = 4

_MEAN, _DEVIATION = np.array([[123.7, 116.3, 103.5], [58.4, 57.1, 57.4]], np.float32)  # ImageNet's, in RGB codes
_LOADING = threading.Lock()


@dataclass(frozen=True, eq=False)
class Patches:
    """Features have unit length, so their products are likenesses from -1 to 1."""

    token: Floats
    """The feature of the whole."""
    features: Floats
    """One row for each patch that was shown, in reading order."""
    attention: Floats
    """How much the last layer heeds each of them; the mean is about 1."""


class Backbone:
    """Any thread may use it."""

    def __init__(self, path: Path) -> None:
        from safetensors.numpy import load_file

        weights = load_file(path)
        self._session: Any = session_of(graph_of(weights))
        self._learned_positions = weights["embeddings.position_embeddings"][0].copy()
        self._positions = lru_cache(32)(self._positions_of)

    def patches(self, picture: Picture, shown: Mask) -> Patches:
        """Cut a picture into a grid of the shape of `shown`, and describe the patches where that is true."""
        rows, columns = shown.shape
        pixels = (resized(picture, (columns * PATCH, rows * PATCH))[..., ::-1] - _MEAN) / _DEVIATION
        cut = pixels.reshape(rows, PATCH, columns, PATCH, 3).swapaxes(1, 2)[shown].reshape(1, -1, 3 * PATCH**2)
        positions = np.vstack([self._learned_positions[:1], self._positions(rows, columns)[shown]])
        features, projections = self._session.run(None, {"patches": cut, "positions": positions[None]})
        queries, keys, _ = projections[0].reshape(-1, 3, HEADS, WIDTH // HEADS).swapaxes(0, 1)
        logits = (keys[1:] * queries[0]).sum(axis=2) / math.sqrt(WIDTH // HEADS)
        heeded = np.exp(logits - logits.max(axis=0))
        return Patches(unit(features[0, 0]), unit(features[0, 1:]), (heeded / heeded.mean(axis=0)).mean(axis=1))

    def _positions_of(self, rows: int, columns: int) -> Floats:
        learned = self._learned_positions[1:]
        side = math.isqrt(len(learned))
        parts = np.split(learned.reshape(side, side, WIDTH), 3, axis=2)  # OpenCV takes at most 128 channels
        return np.dstack([cv2.resize(part, (columns, rows), interpolation=cv2.INTER_CUBIC) for part in parts])


def backbone(progress: Progress = unwatched) -> Backbone:
    """The one backbone of this process. It is downloaded if need be and allowed; otherwise `ModelMissing` is raised."""
    path = weights_path(progress)
    with _LOADING:
        return _loaded(path)


@cache
def _loaded(path: Path) -> Backbone:
    return Backbone(path)


def grid_of(picture: Picture, count: float) -> tuple[int, int]:
    """The rows and columns of about so many square patches."""
    height, width = picture.shape[:2]
    rows, columns = (min(math.sqrt(count * ratio), count / FEWEST_ROWS) for ratio in (height / width, width / height))
    return max(round(rows), FEWEST_ROWS), max(round(columns), FEWEST_ROWS)


def resized(picture: Picture, size: tuple[int, int]) -> Picture:
    """To this width and height, without aliasing."""
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if size[0] < picture.shape[1] else cv2.INTER_CUBIC)


def unit(vectors: Floats) -> Floats:
    """Scaled to length 1 along the last axis."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))
