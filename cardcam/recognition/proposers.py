"""The proposers that search a frame, from the quickest to the slowest. Each looks only at what is not yet settled."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, product

import cv2
import numpy as np

from cardcam.finding.cards import card_proposals
from cardcam.finding.corners import Corner, single_corners
from cardcam.finding.finder import Marks
from cardcam.finding.outlines import rough_outlines
from cardcam.finding.proposal import PLAIN, Proposal
from cardcam.finding.shapes import blurred_cards, shape_proposals
from cardcam.imaging.arrays import Floats, Points
from cardcam.imaging.geometry import (
    UNIT_SQUARE,
    clockwise,
    from_unit_square,
    is_plausible,
    length_of,
    mapped,
    overlap,
    side_lengths,
)
from cardcam.imaging.region import Region
from cardcam.recognition.leftovers import clear_of, fitted_cards, hints_at_more, settled, shows_more_cards, shrunk
from cardcam.recognition.scene import REFINER_COST, VIEW_COST, Scene

SHAPES_COST, INK_COST, CORNER_COST, KEYPOINTS_COST = 2, 3, 1.5, 22  # units of work
FARTHEST_PIECE = 0.62  # by the ranking
USUAL_SHARE, MANY = 0.09, 4  # of a frame, which an object takes unless that many outlines say otherwise
GAPS = (0.02, 0.08, 0.15)  # widths, between the cards of a row
ON_CARDS, NEAR_NEIGHBOR = 0.6, 0.6  # the finder's probability, and a ranking distance
LIKE_SIZES = (0.4, 2)  # what the finder may take a card's size for, over its true one
NEIGHBORLY = 4  # sizes within which a whole card tells a covered one's size
WITHIN_FANS_EVERY = 6  # searches, once they find nothing more there
PILE_TURNS = (-30, -15, 0, 15, 30)  # degrees

_WAYS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1)], np.float32)
_PILE_SHIFTS = 0.1 * np.vstack([np.zeros(2, np.float32), _WAYS])  # widths


@dataclass(frozen=True)
class Proposer:
    propose: Callable[[Scene], Iterable[Proposal]]
    priority: float
    """Its place in the queue, where a proposal's is its score."""
    seconds: tuple[float, ...]
    """From one run to the next on a moving source, at least: after none, one or more that named nothing."""
    needs: float
    """The budget for it and for some of its proposals. A slow one waits until quiet frames have saved that up."""
    is_ready: Callable[[Scene], bool] = lambda _: True
    """Whether it can run without waiting, which a camera's frame must not."""

    @property
    def name(self) -> str:
        return self.propose.__name__


def plainest_card(scene: Scene) -> list[Proposal]:
    """The strongest outline that the finder sees in a tiny copy. Most frames show nothing else."""
    strongest = islice(card_proposals([scene.coarse_marks], PLAIN, scene.owned), 1)
    return scene.refine([each.outline for each in strongest])


def large_objects(scene: Scene) -> list[Proposal]:
    """The others that it sees there."""
    marks, fitted = scene.coarse_marks, [each.found.outline for each in scene.owned.owners]
    if fitted and not (marks.card[shrunk(clear_of(scene, fitted, marks.card.shape), 3)] > PLAIN).any():
        return []
    outlines = rough_outlines([marks], [], scene.owned, scene.schedule.patience // 2, scene.refined)
    may_be_scan = marks.card.mean() > PLAIN and not fitted
    return scene.refine(outlines + [UNIT_SQUARE * scene.pyramid.size - 0.5] * bool(may_be_scan))


def small_objects_and_shapes(scene: Scene) -> list[Proposal]:
    """What the finder sees in finer copies, and whatever differs from a plain background."""
    if not hints_at_more(scene):
        return []
    scene.spend(SHAPES_COST)
    shapes = shape_proposals(scene.pyramid, scene.coarse_marks.hand)
    outlines = rough_outlines(scene.marks, shapes, scene.owned, 2 * scene.schedule.patience, scene.refined)
    needs_shapes = scene.verifier and (scene.verifier.index.has_solids or scene.verifier.index.has_rounds)
    refined = scene.refine(outlines[: max(int(scene.schedule.budget / REFINER_COST), 1)])
    return [*refined, *(each for each in shapes if needs_shapes or each.score > PLAIN), *blurred_cards(shapes)]


def dealt_on_top(scene: Scene) -> list[Proposal]:
    """A card where another lay a moment ago. On a pile it may show no edge, but it has that one's size and slant."""
    free = [corners for corners in scene.vacated if not scene.is_explained(Proposal(corners, 0))]
    if not (free and scene.verifier):
        return []
    places = [mapped(UNIT_SQUARE, from_unit_square(free[-1]) @ _turn_of(free[-1], turn)) for turn in PILE_TURNS]
    places = [place + shift * side_lengths(place).min() for place in places for shift in _PILE_SHIFTS]
    scene.spend(VIEW_COST * len(places))
    nearest = scene.matcher.ranker.at_one_of(places, _beside_hands(scene.coarse_marks)).hypotheses
    return [Proposal(clockwise(each.corners), 0) for each in nearest[:1]]


def _beside_hands(marks: Marks) -> Region:
    return Region(
        (marks.hand < 0.5).view(np.uint8), np.vstack([np.c_[np.diag(marks.cell), marks.cell / 2 - 0.5], [0, 0, 1]])
    )


def _turn_of(corners: Points, degrees: float) -> Floats:
    """3 × 3: a turn of the card with these corners, in its own coordinates."""
    stretch = np.diag([1, length_of(corners), 1])
    turn = np.vstack([cv2.getRotationMatrix2D((0.5, stretch[1, 1] / 2), degrees, 1), [0, 0, 1]])
    return np.asarray(np.linalg.inv(stretch) @ turn @ stretch)


def neighbors(scene: Scene) -> Iterator[Proposal]:
    """The next card in a row or a binder's page, by the size and slant of a named one. Glare may hide its corners."""
    named = [each for each in scene.owned.owners if each.name and each.found.corners is not None and not each.is_piece]
    tried: list[Points] = []
    for card, way in product(named if len(named) > 1 and shows_more_cards(scene) else (), _WAYS):
        steps = way * (1 + np.outer(GAPS, (1, 1 / length_of(card.face))))
        places = [mapped(UNIT_SQUARE + step, from_unit_square(card.face)) for step in steps]
        place, marks = places[len(places) // 2], scene.marks[-1]
        if not is_plausible(place) or any(overlap(place, other) > 0.5 for other in tried):
            continue
        within = Region.within(place).places[None]
        if (marks.at(marks.card, within) * ~scene.owned.holds(within)).mean() > ON_CARDS:
            tried.append(place)
            scene.spend(VIEW_COST * len(places))
            nearest = scene.matcher.ranker.at_one_of(places).hypotheses[:1]
            yield from (Proposal(clockwise(each.corners), 0) for each in nearest if each.distance < NEAR_NEIGHBOR)


def ink_spots(scene: Scene) -> Iterable[Proposal]:
    """Covered cards, by the print of an index."""
    within_fans = scene.schedule.last_runs[ink_spots.__name__].in_vain % WITHIN_FANS_EVERY == 0
    if not (scene.verifier and scene.verifier.pieces and shows_more_cards(scene, within_fans=within_fans)):
        return []
    sizes = [math.sqrt(each.found.area) for each in fitted_cards(scene)]
    sizes = sizes or [each.size for each in islice(single_corners(scene.marks), 9)]
    if not sizes:
        return []
    scene.spend(INK_COST)
    marks = scene.marks[-1]
    where = clear_of(scene, [each.found.outline for each in fitted_cards(scene)], marks.card.shape)
    where &= cv2.dilate(marks.card, np.ones((3, 3), np.uint8)) > 0.5
    return scene.verifier.pieces.by_ink(scene.pyramid, marks, where, float(np.median(sizes)))


def lone_corners(scene: Scene) -> list[Proposal]:
    """Covered cards, by a corner that the finder has marked."""
    if not (scene.verifier and (pieces := scene.verifier.pieces) and shows_more_cards(scene)):
        return []
    free = (each for each in single_corners(scene.marks) if _may_be_a_new_card(scene, each))
    corners = list(islice(free, 2 * scene.schedule.patience))
    scene.spend(CORNER_COST * len(corners))
    proposals = [pieces.at_corner(each, _size_near(scene, each), scene.matcher) for each in corners]
    near = (each for each in proposals if each.hypotheses[0].distance < FARTHEST_PIECE)
    return sorted(near, key=lambda each: each.hypotheses[0].distance)


def keypoints(scene: Scene) -> list[Proposal]:
    """Busy prints that show no corners, by their SIFT keypoints."""
    if not (scene.verifier and scene.verifier.keypoints and shows_more_cards(scene, for_pieces=False)):
        return []
    scene.spend(KEYPOINTS_COST)
    marks, explained = scene.marks[-1], [each.found.outline for each in settled(scene)]
    where = clear_of(scene, explained, marks.card.shape)
    if explained:
        where &= cv2.dilate(cv2.medianBlur(marks.card, 5), np.ones((5, 5), np.uint8)) > 0.5
    areas = [each.found.area for each in settled(scene)] or [USUAL_SHARE * math.prod(scene.pyramid.size)]
    if len(scene.outlined) > MANY:
        areas += [each.area for each in scene.outlined]
    return scene.verifier.keypoints.proposals(scene.pyramid, where, math.sqrt(np.median(areas)))


def _has_its_tree(scene: Scene) -> bool:
    return not (scene.verifier and scene.verifier.keypoints) or scene.verifier.keypoints.is_ready()


LARGE = Proposer(plainest_card, 1.5, (0.06, 0.06, 0.12), 0), Proposer(large_objects, 0.95, (0.06, 0.06, 0.12), 0)
PROPOSERS = (
    *LARGE,
    Proposer(dealt_on_top, 0.82, (0.06,), 0),
    Proposer(small_objects_and_shapes, 0.8, (0.19, 0.19, 0.39), 12),
    Proposer(ink_spots, 0.52, (0.19,), 3),
    Proposer(neighbors, 0.03, (0.46, 0.96), 12),
    Proposer(lone_corners, 0.02, (0.46,), 12),
    Proposer(keypoints, 0.01, (0.46, 0.96), 24, _has_its_tree),
)


def _may_be_a_new_card(scene: Scene, corner: Corner) -> bool:
    """Whether a corner is free, and not far smaller than those of the whole cards."""
    smallest = min((math.sqrt(each.found.area) for each in fitted_cards(scene)), default=0)
    inside = corner.inside[None]
    is_taken = scene.owned.shares(inside) or any(each.region.holds(inside)[0] for each in scene.whole_cards)
    return corner.size > LIKE_SIZES[0] * smallest and not is_taken


def _size_near(scene: Scene, corner: Corner) -> float | None:
    """The size of the nearest whole card, if the corner's card may be like it, as those of a fan or a column are."""
    nearest = min(fitted_cards(scene), key=lambda each: math.dist(each.found.center, corner.at), default=None)
    if nearest is None:
        return None
    size = math.sqrt(nearest.found.area)
    is_near = math.dist(nearest.found.center, corner.at) < NEIGHBORLY * size
    return size if is_near and LIKE_SIZES[0] < corner.size / size < LIKE_SIZES[1] else None
