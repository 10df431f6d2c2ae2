"""An enrolled object as matching needs it: color and alpha, with its pose undone."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Picture, Points, Spectrum
from cardcam.imaging.fft import rfft2
from cardcam.imaging.geometry import UNIT_SQUARE, box_around, corners_of, filled, from_unit_square, mapped
from cardcam.imaging.light import to_light
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.lighting import resized
from cardcam.matching.pose import FACE, MARGIN, ROUGH, SIDE, Pose

_ROUNDING = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (11, 11))  # a card's corners show what lay behind it


@dataclass(frozen=True, eq=False)
class Template:
    picture: Picture
    """SIDE × SIDE."""
    alpha: Floats
    outline: Points
    """In the face's coordinates."""
    solid: bool
    """Any shape but a quadrilateral. It will show other sides as it turns."""
    colorless: bool
    part: bool = False

    @classmethod
    def of(cls, crop: Picture, outline: Points) -> "Template":
        corners = corners_of(outline)
        pose, pyramid = Pose(cls.corners_in(outline)), Pyramid(crop)
        fine = pose.places(2 * SIDE)
        picture = cv2.resize(pyramid.sample(fine), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        shape = mapped(outline, np.linalg.inv(from_unit_square(pose.flat))) if corners is None else UNIT_SQUARE
        pixels = shape * (2 * FACE - 1) + 2 * MARGIN
        inside = filled(pixels, fine.shape)
        if corners is not None:
            inside = cv2.morphologyEx(inside, cv2.MORPH_OPEN, _ROUNDING, iterations=2)
        alpha = cv2.resize(inside * pyramid.within(fine), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        return cls(picture, alpha, shape, corners is None, is_colorless(crop))

    @staticmethod
    def corners_in(outline: Points) -> Points:
        """Where the face of this outline's template lies."""
        corners = corners_of(outline)
        return box_around(outline) if corners is None else corners

    @cached_property
    def layers(self) -> dict[tuple[int, int], tuple[Floats, Spectrum]]:
        """By size and number of channels: planes of linear light times alpha, then alpha; and their spectra."""
        color = np.concatenate([to_light(self.picture).transpose(2, 0, 1) * self.alpha, self.alpha[None]])
        gray = np.stack([color[:3].mean(axis=0), self.alpha])
        layers = {(SIDE, 3): color, (SIDE, 1): gray, (ROUGH, 1): resized(gray, ROUGH)}
        return {key: (layer, rfft2(layer)) for key, layer in layers.items()}

    def in_gray(self) -> "Template":
        gray = cv2.cvtColor(cv2.cvtColor(self.picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        return replace(self, picture=gray, colorless=True)


def is_colorless(picture: Picture) -> bool:
    """Whether it is a black-and-white picture, which says nothing of color."""
    step = max(min(picture.shape[:2]) // 48, 1)
    return bool(np.ptp(picture[::step, ::step], axis=2).max() <= 1)
