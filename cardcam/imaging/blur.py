"""Blur kernels. All have odd sides, since an even one shifts the picture by half a pixel, and all sum to 1."""

import math
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Light, Points


@dataclass(frozen=True)
class Blur:
    """An estimated blur, as a person would describe it."""

    kind: Literal["sharp", "defocus", "motion", "shake"]
    size: float = 0.0
    """In object widths: the radius of a defocus, the length of a motion or shake."""
    angle: float = 0.0
    """Direction of motion in the frame, in degrees from the x axis toward the y axis, 0 to 180."""

    def __str__(self) -> str:
        return "sharp" if self.kind == "sharp" else f"{self.kind} {self.size:.0%}"


def disc_kernel(radius: float) -> Floats:
    """Defocus: a disc with a soft rim one pixel wide. `radius` is in pixels."""
    reach = math.ceil(radius)
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    disc = np.clip(radius + 0.5 - np.hypot(x, y), 0, 1).astype(np.float32)
    return np.asarray(disc / disc.sum())


def line_kernel(length: float, angle: float) -> Floats:
    """Steady motion over `length` pixels, `angle` degrees from the x axis toward the y axis."""
    along = np.linspace(-length / 2, length / 2, 8 * math.ceil(length) + 1)
    return path_kernel(np.outer(along, [math.cos(math.radians(angle)), math.sin(math.radians(angle))]))


def shake_kernel(extent: float, rng: np.random.Generator) -> Floats:
    """Camera shake: a random, smooth, asymmetric path whose longer side spans `extent` pixels."""
    time = np.linspace(0, 1, 8 * math.ceil(extent) + 32)[:, None, None]
    tremors = np.arange(1, 5)[None, :, None]
    phases, strengths = rng.uniform(0, 2 * np.pi, (1, 4, 2)), rng.normal(size=(1, 4, 2))
    path = (strengths / tremors * np.sin(np.pi * tremors * time + phases)).sum(axis=1)
    return path_kernel((path - path.mean(axis=0)) * extent / np.ptp(path, axis=0).max())


def path_kernel(path: Points) -> Floats:
    """The blur of a point of light that spends equal time at each (x, y) of `path`."""
    reach = math.ceil(np.abs(path).max())
    share = np.maximum(0, 1 - np.abs(path[:, :, None] - np.arange(-reach, reach + 1)))
    kernel = (share[:, 1].T @ share[:, 0]).astype(np.float32)
    return np.asarray(kernel / kernel.sum())


def convolve(light: Light, kernel: Floats) -> Light:
    """Blur linear light, repeating the edge pixels outward."""
    return cv2.filter2D(light, -1, cv2.flip(kernel, -1), borderType=cv2.BORDER_REPLICATE)
