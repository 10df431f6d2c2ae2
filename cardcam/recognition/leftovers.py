"""What is left of a frame beside the objects that are known, and whether that is worth a search."""

import cv2
import numpy as np

from cardcam.finding.finder import STRIDE, Marks
from cardcam.finding.shapes import stands_out
from cardcam.imaging.arrays import Mask, Points
from cardcam.imaging.geometry import area, filled
from cardcam.recognition.detection import Detection
from cardcam.recognition.scene import Scene

HINT, WEAK_CORNER = 0.5, 0.3  # the finder's scores of a mark
SURE_SPOT, LIKELY_CARD = 0.9, 0.7  # its probabilities of a card
SPOT = (30 / STRIDE) ** 2  # cells of the coarse maps; a smaller card shows no corners there
LEAST_LEFT = 0.06  # of a card's area


def settled(scene: Scene) -> list[Detection]:
    """The named objects, and those that a fit has shown to be the twins of enrolled ones."""
    return [each for each in scene.owned.owners if each.name is not None or each.is_whole]


def fitted_cards(scene: Scene) -> list[Detection]:
    """The cards that a template accounts for, and that show whole."""
    return [each for each in scene.owned.owners if each.is_whole and each.found.corners is not None]


def clear_of(scene: Scene, outlines: list[Points], shape: tuple[int, ...]) -> Mask:
    """A mask of the frame, of this shape: where it is clear of these outlines."""
    taken = np.zeros(shape, np.uint8)
    for outline in outlines:
        taken |= filled((outline + 0.5) * shape[::-1] / scene.pyramid.size - 0.5, shape)
    return np.asarray(taken == 0)


def shrunk(mask: Mask, side: int) -> Mask:
    """The mask, eroded by a square of so many cells a side."""
    return np.asarray(cv2.erode(mask.view(np.uint8), np.ones((side, side), np.uint8)) > 0)


def hints_at_more(scene: Scene) -> bool:
    """Whether the coarse copy shows anything beside the objects that are fitted or followed."""
    marks, fitted = scene.coarse_marks, [*scene.owned.owners, *(each for each in scene.followed if not each.is_fitted)]
    if not fitted or (scene.verifier and scene.verifier.index.has_solids):
        return True
    free = clear_of(scene, [each.found.outline for each in fitted], marks.card.shape)
    if marks.strongest_mark(shrunk(free, 3)) > HINT:
        return True
    _, spots, boxes, _ = cv2.connectedComponentsWithStats((marks.card > 0.5).view(np.uint8))
    sure = np.unique(spots[(marks.card > SURE_SPOT) & (free := shrunk(free, 5))]).astype(np.intp)
    return bool((boxes[sure, cv2.CC_STAT_AREA] < SPOT).any()) or stands_out(scene.pyramid, free)


def shows_more_cards(scene: Scene, *, for_pieces: bool = True, within_fans: bool = False) -> bool:
    """Whether the finder sees part of a card beside the settled ones. Clutter has such parts too, but no corners.

    To look `within_fans`, a covered card accounts only for its piece, or its outline would hide its neighbor's index.
    """
    known = [each.face if each.is_piece and within_fans else each.found.outline for each in settled(scene)]
    known += [each.outline for each in scene.whole_cards] * for_pieces
    scales = scene.marks if "marks" in vars(scene) else [scene.coarse_marks]

    def free(marks: Marks) -> Mask:
        return shrunk(clear_of(scene, known, marks.card.shape), 3)

    left = np.count_nonzero(scales[-1].card[free(scales[-1])] > LIKELY_CARD) * scales[-1].cell.prod()
    if not (known and left):
        return bool(left)
    is_enough = left > LEAST_LEFT * np.mean([area(each) for each in known])
    return is_enough and any(marks.strongest_mark(free(marks)) > WEAK_CORNER for marks in scales)
