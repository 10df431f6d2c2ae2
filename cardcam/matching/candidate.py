"""A template that may be the object, from the first guess to the judge's opinion."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Points
from cardcam.imaging.geometry import from_unit_square, mapped
from cardcam.imaging.light import to_picture
from cardcam.matching import kernel as kernels
from cardcam.matching.fit import Fit
from cardcam.matching.index import apart
from cardcam.matching.judge import CELL, RIM, Opinion
from cardcam.matching.lighting import resized
from cardcam.matching.pose import FACE, MARGIN, ROUGH, SIDE
from cardcam.matching.signature import Signature

AKIN = 0.8  # a fit that agrees this well has found an object, if only the template's twin; blur asks more

_CELLS = FACE // CELL
_FACE_CELLS = np.s_[(MARGIN - RIM) // CELL : (RIM - MARGIN) // CELL]


@dataclass(frozen=True, eq=False)
class Hypothesis:
    template: int
    corners: Points
    distance: float
    """By the ranking."""
    keypoints: int = 0
    kernel: Floats | None = None


@dataclass(frozen=True, eq=False)
class Candidate:
    hypothesis: Hypothesis
    fit: Fit
    opinion: Opinion
    spacing: float
    """How far its template is from the nearest other class."""
    needs_color: bool
    """Whether the picture is gray, and only color tells this class from another."""

    @cached_property
    def outline(self) -> Points:
        pose, template = self.fit.pose, self.fit.template
        if not template.part:
            return pose.to_frame(template.outline)
        # So small a piece tells nothing of perspective.
        corners = pose.corners
        across, down = (
            (corners[[1, 2]] - corners[[0, 3]]).mean(axis=0),
            (corners[[3, 2]] - corners[[0, 1]]).mean(axis=0),
        )
        return np.asarray(corners.mean(axis=0) + (template.outline - 0.5) @ np.array([across, down]), np.float32)

    @property
    def is_akin(self) -> bool:
        fit = self.fit
        whole_card = not (fit.template.part or fit.template.solid) and self.visible > 0.5
        return (
            whole_card
            and fit.agreement > AKIN + min(kernels.spread(fit.kernel), 0.12)
            and float(self.opinion.differs.mean()) < 0.35
        )

    @property
    def distance(self) -> float:
        """The ranking's distance, measured again with this template's own pose, blur and light."""
        return self._apart[0]

    @property
    def color_distance(self) -> float:
        return self._apart[1]

    @cached_property
    def visible(self) -> float:
        """The share of the object that shows."""
        return float(self._shown.sum() / (self._cells(self.fit.template.alpha).sum() + 1e-6))

    def shown_places(self) -> Points:
        """Points of the frame, spread over what shows of the object."""
        inner = np.s_[MARGIN // CELL : -MARGIN // CELL]
        return np.asarray(self.fit.pose.places(SIDE // CELL)[inner, inner][self._shown > 0.5])

    def shows_at(self, places: Points) -> Floats:
        cells = mapped(places, np.linalg.inv(from_unit_square(self.fit.pose.corners))) * _CELLS - 0.5
        return cv2.remap(self._shown, cells[None, :, 0], cells[None, :, 1], cv2.INTER_NEAREST).ravel()

    def shows_within(self, outline: Points) -> bool:
        """Whether it lies on top, where it overlaps that outline."""
        inner = np.s_[MARGIN // CELL : -MARGIN // CELL]
        places = self.fit.pose.places(SIDE // CELL)[inner, inner].reshape(-1, 2).tolist()
        within = np.array([cv2.pointPolygonTest(outline, place, False) > 0 for place in places])
        return not within.any() or bool(self._shown.ravel()[within].mean() > 0.6)

    @cached_property
    def _shown(self) -> Floats:
        unhidden = 1 - self.opinion.hidden[_FACE_CELLS, _FACE_CELLS]
        return np.asarray(self._cells(self.fit.template.alpha * self.fit.visible) * unhidden)

    @staticmethod
    def _cells(plane: Floats) -> Floats:
        return cv2.resize(plane[MARGIN:-MARGIN, MARGIN:-MARGIN], (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)

    @cached_property
    def _apart(self) -> tuple[float, float]:
        fit, face = self.fit, np.s_[..., MARGIN // 2 : -MARGIN // 2, MARGIN // 2 : -MARGIN // 2]
        shown = cv2.resize(self._shown, (FACE // 2,) * 2)
        views = (to_picture(cv2.merge(list(resized(planes, ROUGH)[face]))) for planes in (fit.seen, fit.expected))
        return apart(*(Signature.of(view, shown + np.float32(1e-3)) for view in views))
