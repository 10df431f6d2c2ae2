"""Generated stand-ins for the papers' pictures. All are gray float32, 0 to 1."""

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Picture
from cardcam.teaching.experiments.figure import Figure


def texture(side: int, rng: np.random.Generator) -> Floats:
    """Uniform noise, smoothed with σ = 1. It is not stretched, so its contrast is low: about 0.08."""
    return cv2.GaussianBlur(rng.random((side, side), np.float32), (11, 11), 1)


def shaded_object(side: int, rng: np.random.Generator) -> Floats:
    """A lumpy thing with light and dark patches, on black."""
    y, x = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    bearing = np.arctan2(y, x)
    reach = 1 + sum(rng.uniform(0, 0.7) / n * np.cos(n * bearing + rng.uniform(0, 2 * np.pi)) for n in range(2, 6))
    inside = np.hypot(x, y) < reach / np.max(reach)
    patches = cv2.resize(rng.random((5, 5)), (side, side), interpolation=cv2.INTER_CUBIC)
    return np.asarray(inside * np.clip(0.7 * (0.4 + patches), 0, 1), np.float32)


def town(side: int, rng: np.random.Generator) -> Floats:
    """Like an aerial photograph: overlapping plots and roofs of every size, on uneven ground."""
    fine = 3 * side  # drawn large, so that edges are as soft as a lens makes them
    canvas = np.full((fine, fine), 0.5, np.float32)
    for size in np.geomspace(0.3, 0.02, 700) * fine:
        box = (rng.uniform(0, fine, 2).tolist(), (size * rng.uniform(0.3, 1, 2)).tolist(), rng.uniform(0, 180))
        cv2.fillConvexPoly(canvas, cv2.boxPoints(box).astype(np.int32), (rng.uniform(0.1, 0.9),))
    ground = cv2.resize(rng.normal(0, 0.03, (side // 4, side // 4)), (side, side), interpolation=cv2.INTER_CUBIC)
    return np.asarray(
        np.clip(cv2.resize(canvas, (side, side), interpolation=cv2.INTER_AREA) + ground, 0, 1), np.float32
    )


def eight_bit(image: Floats) -> Picture:
    """The values as they are, with no change of gamma."""
    return cv2.convertScaleAbs(np.clip(image, 0, 1), alpha=255)


def sample_figure(image: Floats, caption: str, width: int = 160) -> Figure:
    return Figure.of(eight_bit(image), caption, width)
