"""Known damage to a gray picture in linear light, for learning and for experiments."""

from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Light
from cardcam.imaging.blur import convolve, disc_kernel, line_kernel


def pose_matrix(shape: tuple[int, ...], angle: float, scale: float, shift: Floats | float = 0.0) -> Floats:
    """The 2 × 3 map that turns a picture counterclockwise by `angle` degrees and scales it, about its center."""
    matrix = cv2.getRotationMatrix2D(((shape[1] - 1) / 2, (shape[0] - 1) / 2), angle, scale)
    matrix[:, 2] = matrix[:, 2] + shift
    return matrix


def posed(image: Light, angle: float = 0.0, scale: float = 1.0, shift: Floats | float = 0.0) -> Light:
    """Turn, scale and shift with bicubic interpolation, on black."""
    matrix = pose_matrix(image.shape, angle, scale, shift)
    return cv2.warpAffine(image, matrix, (image.shape[1], image.shape[0]), flags=cv2.INTER_CUBIC)


def resized(image: Floats, factor: float) -> tuple[Floats, Floats]:
    """A copy at another size, and the 3 × 3 map from the image's pixels to the copy's."""
    height, width = image.shape[:2]
    size = (max(1, round(width * factor)), max(1, round(height * factor)))
    x, y = size[0] / width, size[1] / height
    matrix = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA), matrix


def noisy(image: Light, psnr: float, rng: np.random.Generator) -> Light:
    """Add Gaussian noise, unclipped. `psnr` is in decibels, for a peak of 1."""
    return np.asarray(image + 10 ** (-psnr / 20) * rng.standard_normal(image.shape, np.float32))


@dataclass(frozen=True)
class Degradation:
    """The most damage of each kind that a picture is expected to suffer. Lengths are in pixels."""

    rotation: float = 0.0
    """Degrees, either way."""
    scale: float = 0.0
    """A fraction of the size, either way."""
    shift: float = 0.0
    defocus: float = 0.0
    """The disc's radius."""
    motion: float = 0.0
    noise: float = 0.0
    """The standard deviation, for a peak of 1."""
    shading: float = 0.0
    """The fraction by which the light may change from one side of the picture to the other."""

    def copy_of(self, image: Light, rng: np.random.Generator) -> Light:
        """One random copy. It gets one kind of blur, as a real picture mostly does."""
        turn, growth, dx, dy, ramp_x, ramp_y = rng.uniform(-1, 1, 6).tolist()
        copy = posed(image, turn * self.rotation, 1 + growth * self.scale, np.array([dx, dy]) * self.shift)
        y, x = (np.linspace(-0.5, 0.5, side, dtype=np.float32) for side in image.shape)
        copy *= 1 + self.shading * (ramp_x * x + ramp_y * y[:, None])
        if self.defocus and (not self.motion or rng.random() < 0.5):
            copy = convolve(copy, disc_kernel(rng.uniform(0, self.defocus)))
        elif self.motion:
            copy = convolve(copy, line_kernel(rng.uniform(0, self.motion), rng.uniform(0, 180)))
        return np.asarray(copy + self.noise * rng.standard_normal(image.shape, np.float32))
