"""The proposers that search a frame, from the quickest to the slowest. Each looks only at what is not yet settled."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from cardcam.finding.corners import Corner, single_corners
from cardcam.finding.finder import STRIDE
from cardcam.finding.outlines import rough_outlines
from cardcam.finding.proposal import PLAIN, Proposal
from cardcam.finding.shapes import blurred_cards, shape_proposals, stands_out
from cardcam.imaging.arrays import Mask
from cardcam.imaging.geometry import UNIT_SQUARE
from cardcam.imaging.region import OwnershipMap, Region
from cardcam.recognition.detection import Detection
from cardcam.recognition.scene import Scene

SHAPES_COST, INK_COST, CORNER_COST, KEYPOINTS_COST = 4, 10, 3, 60  # units of work
HINT, WEAK_CORNER = 0.5, 0.3  # the finder's scores of a mark
SURE_SPOT, LIKELY_CARD = 0.9, 0.7  # its probabilities of a card
SPOT = (30 / STRIDE) ** 2  # cells of the coarse maps; a smaller card shows no corners there
LEAST_LEFT = 0.06  # of a card's area
FARTHEST_PIECE = 0.7  # by the ranking
NEIGHBORLY = 4  # sizes within which a whole card tells a covered one's size


@dataclass(frozen=True)
class Proposer:
    propose: Callable[[Scene], Iterable[Proposal]]
    priority: float
    """Its place in the queue, where a proposal's is its score."""
    seconds: float
    """From one run to the next on a moving source, at least."""

    @property
    def name(self) -> str:
        return self.propose.__name__


def large_objects(scene: Scene) -> list[Proposal]:
    """What the finder sees in a tiny copy. Most frames show nothing else."""
    marks = scene.coarse_marks
    outlines = rough_outlines([marks], [], scene.owned, weak=scene.schedule.patience // 2)
    may_be_scan = marks.card.mean() > PLAIN and not scene.owned.owners
    return scene.refine(outlines + [UNIT_SQUARE * scene.pyramid.size - 0.5] * bool(may_be_scan))


def small_objects_and_shapes(scene: Scene) -> list[Proposal]:
    """What the finder sees in finer copies, and whatever differs from a plain background."""
    if not _hints_at_more(scene):
        return []
    scene.spend(SHAPES_COST)
    shapes = shape_proposals(scene.pyramid, scene.coarse_marks.hand)
    outlines = rough_outlines(scene.marks, shapes, scene.owned, weak=2 * scene.schedule.patience)
    return [*scene.refine(outlines[: max(int(scene.schedule.budget), 1)]), *shapes, *blurred_cards(shapes)]


def ink_spots(scene: Scene) -> Iterable[Proposal]:
    """Covered cards, by the print of an index."""
    if not (scene.verifier and scene.verifier.pieces and _shows_more_cards(scene)):
        return []
    sizes = [math.sqrt(each.found.area) for each in _whole_cards(scene)]
    sizes = sizes or [each.size for each in islice(single_corners(scene.marks), 9)]
    if not sizes:
        return []
    scene.spend(INK_COST)
    marks = scene.marks[-1]
    where = (cv2.dilate(marks.card, np.ones((3, 3), np.uint8)) > 0.5) & _free(
        scene, _whole_cards(scene), marks.card.shape
    )
    return scene.verifier.pieces.by_ink(scene.pyramid, marks, where, float(np.median(sizes)))


def lone_corners(scene: Scene) -> list[Proposal]:
    """Covered cards, by a corner that the finder has marked."""
    if not (scene.verifier and (pieces := scene.verifier.pieces) and _shows_more_cards(scene)):
        return []
    free = (each for each in single_corners(scene.marks) if not scene.owned.shares(each.inside[None]))
    corners = list(islice(free, 2 * scene.schedule.patience))
    scene.spend(CORNER_COST * len(corners))
    proposals = [pieces.at_corner(each, _size_near(scene, each), scene.matcher) for each in corners]
    near = (each for each in proposals if each.hypotheses[0].distance < FARTHEST_PIECE)
    return sorted(near, key=lambda each: each.hypotheses[0].distance)


def keypoints(scene: Scene) -> list[Proposal]:
    """What shows no corners, by its SIFT keypoints."""
    if not scene.verifier or not ((solids := scene.verifier.index.has_solids) or _shows_more_cards(scene)):
        return []
    scene.spend(KEYPOINTS_COST)
    marks, explained = scene.marks[-1], _settled(scene)
    where = _free(scene, explained, marks.card.shape)
    if explained and not solids:
        where &= cv2.dilate(cv2.medianBlur(marks.card, 5), np.ones((5, 5), np.uint8)) > 0.5
    return scene.verifier.keypoints.proposals(scene.pyramid, where)


PROPOSERS = (
    Proposer(large_objects, 1.5, 0.06),
    Proposer(small_objects_and_shapes, 0.8, 0.19),
    Proposer(ink_spots, 0.45, 0.19),
    Proposer(lone_corners, 0.02, 0.46),
    Proposer(keypoints, 0.01, 0.46),
)


def _settled(scene: Scene) -> list[Detection]:
    """The named objects, and those that a fit has shown to be the twins of enrolled ones."""
    return [each for each in scene.owned.owners if each.name is not None or each.is_whole]


def _whole_cards(scene: Scene) -> list[Detection]:
    return [each for each in scene.owned.owners if each.is_whole and each.found.corners is not None]


def _free(scene: Scene, objects: list[Detection], shape: tuple[int, ...]) -> Mask:
    """A mask of the frame, of this shape: where it is clear of these objects' whole outlines."""
    taken = OwnershipMap[Detection](scene.pyramid.size)
    for each in objects:
        taken.claim(each, Region.within(each.found.outline))
    return np.asarray(cv2.resize(taken.free.view(np.uint8), shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT) > 0)


def _shrunk(mask: Mask, side: int) -> Mask:
    return np.asarray(cv2.erode(mask.view(np.uint8), np.ones((side, side), np.uint8)) > 0)


def _hints_at_more(scene: Scene) -> bool:
    """Whether the coarse copy shows anything beside the objects that are fitted or followed."""
    marks, fitted = scene.coarse_marks, [*scene.owned.owners, *(each for each in scene.followed if not each.is_fitted)]
    if not fitted or (scene.verifier and scene.verifier.index.has_solids):
        return True
    free = _free(scene, fitted, marks.card.shape)
    if marks.strongest_mark(_shrunk(free, 3)) > HINT:
        return True
    _, spots, boxes, _ = cv2.connectedComponentsWithStats((marks.card > 0.5).view(np.uint8))
    sure = np.unique(spots[(marks.card > SURE_SPOT) & (free := _shrunk(free, 5))]).astype(np.intp)
    return bool((boxes[sure, cv2.CC_STAT_AREA] < SPOT).any()) or stands_out(scene.pyramid, free)


def _shows_more_cards(scene: Scene) -> bool:
    """Whether the finder sees part of a card beside the settled ones. Clutter has such parts too, but no corners."""
    known = _settled(scene)
    scales = scene.marks if "marks" in vars(scene) else [scene.coarse_marks]
    free = [_shrunk(_free(scene, known, marks.card.shape), 3) for marks in scales]
    left = np.count_nonzero((scales[-1].card > LIKELY_CARD) & free[-1]) * scales[-1].cell.prod()
    if not known:
        return bool(left)
    cornered = any(marks.strongest_mark(where) > WEAK_CORNER for marks, where in zip(scales, free, strict=True))
    return cornered and bool(left > LEAST_LEFT * np.mean([each.found.area for each in known]))


def _size_near(scene: Scene, corner: Corner) -> float | None:
    """The size of the nearest whole card, if the corner's card may be like it, as those of a fan or a column are."""
    nearest = min(_whole_cards(scene), key=lambda each: math.dist(each.found.center, corner.at), default=None)
    if nearest is None:
        return None
    size = math.sqrt(nearest.found.area)
    is_near = math.dist(nearest.found.center, corner.at) < NEIGHBORLY * size
    return size if is_near and 0.4 < corner.size / size < 2 else None
