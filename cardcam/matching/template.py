"""An enrolled object as matching needs it: color and alpha, with its pose undone."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Picture, Points, Spectrum
from cardcam.imaging.fft import rfft2
from cardcam.imaging.geometry import UNIT_SQUARE, box_around, corners_of, filled, from_unit_square, length_of, mapped
from cardcam.imaging.light import to_light
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.lighting import resized
from cardcam.matching.pose import FACE, MARGIN, ROUGH, SIDE, Pose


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
    length: float
    """The face's height over its width, in the snapshot."""
    part: bool = False
    """Whether it holds only the piece at one corner of a card."""

    @classmethod
    def of(cls, crop: Picture, outline: Points) -> "Template":
        corners = cls.corners_in(outline)
        if corners_of(outline) is not None:
            return cls._cut(crop, corners, None)
        return cls._cut(crop, corners, mapped(outline, np.linalg.inv(from_unit_square(corners))))

    @classmethod
    def of_part(cls, crop: Picture, outline: Points, part: Points) -> "Template":
        """`part` is a quadrilateral in the coordinates of a card's face. The outline stays the whole card's."""
        cut = cls._cut(crop, mapped(part, from_unit_square(cls.corners_in(outline))), None)
        return replace(cut, outline=mapped(UNIT_SQUARE, np.linalg.inv(from_unit_square(part))), part=True)

    @classmethod
    def _cut(cls, crop: Picture, corners: Points, shape: Points | None) -> "Template":
        pyramid, fine = Pyramid(crop), Pose(corners).places(2 * SIDE)
        picture = cv2.resize(pyramid.sample(fine), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        inside = _card() if shape is None else filled(shape * (2 * FACE - 1) + 2 * MARGIN, fine.shape)
        alpha = cv2.resize(inside * pyramid.within(fine), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        return cls(
            picture,
            alpha,
            UNIT_SQUARE if shape is None else shape,
            shape is not None,
            is_colorless(crop),
            length_of(corners),
        )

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


@cache
def _card() -> Mask:
    """At twice a template's size. The corners are left out, since they show what lay behind the card."""
    square = filled(UNIT_SQUARE * (2 * FACE - 1) + 2 * MARGIN, (2 * SIDE, 2 * SIDE))
    return cv2.morphologyEx(
        square, cv2.MORPH_OPEN, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (11, 11)), iterations=2
    )


def is_colorless(picture: Picture) -> bool:
    """Whether it is a black-and-white picture, which says nothing of color."""
    step = max(min(picture.shape[:2]) // 48, 1)
    return bool(np.ptp(picture[::step, ::step], axis=2).max() <= 1)
