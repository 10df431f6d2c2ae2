"""Link the finder's corners into quadrilaterals, from four, three or two of them."""

import math
from collections.abc import Iterable

import numpy as np

from cardcam.finding.finder import Marks
from cardcam.finding.proposal import Proposal
from cardcam.imaging.arrays import Floats, Points
from cardcam.imaging.geometry import is_plausible

ANGLE_ERROR = 0.22  # radians, of a side's direction as a corner gives it
LENGTH_ERROR = 0.4  # logarithm
WORST_LINK = 7.0  # squared errors
LINKS_EACH = 3
WEAKEST = 0.26
SAME_PLACE = 0.05  # diagonals by which corners may differ
MOST_PROPOSALS = 400

_ROLLS = (np.arange(4) + np.arange(4)[:, None]) % 4
_ALONG = np.linspace(0.12, 0.88, 7)[:, None]
_X, _Y = (axis.ravel() for axis in np.meshgrid(*2 * [np.linspace(0.22, 0.78, 9)]))
_WITHIN = np.c_[(1 - _X) * (1 - _Y), _X * (1 - _Y), _X * _Y, (1 - _X) * _Y]  # each point's share of each corner


def card_proposals(scales: Iterable[Marks]) -> list[Proposal]:
    """Strongest first."""
    found = sorted((each for marks in scales for each in _linked(marks)), key=lambda each: -each[0])
    kept: list[Proposal] = []
    taken = np.empty((MOST_PROPOSALS, 4, 4), np.complex64)
    for strength, corners in found:
        if strength < WEAKEST or len(kept) == MOST_PROPOSALS:
            break
        apart = np.abs(taken[: len(kept)] - corners @ np.array([1, 1j], np.complex64)).max(axis=2)
        if not (apart < SAME_PLACE * math.dist(corners[0], corners[2])).any() and is_plausible(corners):
            taken[len(kept)] = corners[_ROLLS] @ (1, 1j)
            kept.append(Proposal(corners, strength))
    return kept


def _linked(marks: Marks) -> list[tuple[float, Points]]:
    costs, at = _link_costs(marks), marks.corners
    nearest = np.argsort(costs - 2 * marks.scores, axis=1)[:, :LINKS_EACH]
    following = [[int(j) for j in row if costs[i, j] < WORST_LINK] for i, row in enumerate(nearest)]
    support, likely = marks.scores.tolist(), np.exp(-costs / (4 * WORST_LINK))
    chains: dict[object, tuple[float, list[Points]]] = {}
    for i, seconds in enumerate(following):
        for j in seconds:
            two = (support[i] + support[j]) * likely[i, j]
            chains[i, j] = two, [at[i], at[j], *_far_corners(marks, i, j)]
            for k in set(following[j]) - {i}:
                three = (two + support[k] * likely[j, k]) * likely[j, k] ** 0.5
                chains[i, j, k] = three, [at[i], at[j], at[k], _fourth_corner(marks, i, j, k)]
                for m in set(following[k]) - {i, j}:
                    if costs[m, i] < 1.5 * WORST_LINK:
                        ring = [i, j, k, m]
                        closed = marks.scores[ring].sum() * likely[ring, [j, k, m, i]].prod() ** 0.5
                        chains[frozenset(ring)] = closed, list(at[ring])
    if not chains:
        return []
    quads = np.array([corners for _, corners in chains.values()], np.float32)
    on_sides = quads[:, :, None] + _ALONG * (np.roll(quads, -1, axis=1) - quads)[:, :, None]
    on_sides = on_sides.reshape(len(quads), -1, 2)
    within = np.einsum("pc,qcx->qpx", _WITHIN, quads)
    edges = marks.at(marks.edge, on_sides).mean(axis=1)
    # Corners of two cards also make a quadrilateral, but it has their edges, or the table, inside.
    whole = np.sort(marks.at(marks.card * (1 - marks.edge), within), axis=1)[:, : len(_WITHIN) // 6].mean(axis=1)
    corners = np.array([score for score, _ in chains.values()]) / 4
    return list(zip(np.minimum((0.8 * corners + 0.4 * edges) * (0.4 + 0.6 * whole), 1).tolist(), quads, strict=True))


def _link_costs(marks: Marks) -> Floats:
    """[i, j]: how badly corner j fits as the next one clockwise from corner i."""
    at, ahead, behind = (each @ (1, 1j) for each in (marks.corners, marks.ahead, marks.behind))
    steps = at - at[:, None] + 1e-6
    turns = np.angle(steps / ahead[:, None]) ** 2 + np.angle(-steps / behind) ** 2
    stretch = np.log(np.abs(steps) / np.sqrt(np.abs(ahead[:, None] * behind)))
    return np.asarray(turns / ANGLE_ERROR**2 + (stretch / LENGTH_ERROR) ** 2)


def _far_corners(marks: Marks, first: int, second: int) -> list[Points]:
    """The one side that shows tells how far the finder's lengths are off."""
    side = marks.corners[second] - marks.corners[first]
    scale = 2 * np.hypot(*side) / (np.hypot(*marks.ahead[first]) + np.hypot(*marks.behind[second]))
    across = scale * (marks.ahead[second] + marks.behind[first]) / 2
    return [marks.corners[second] + across, marks.corners[first] + across]


def _fourth_corner(marks: Marks, first: int, second: int, third: int) -> Points:
    """Between a parallelogram's, and the place where the two open sides meet."""
    at = marks.corners
    parallel = at[first] + at[third] - at[second]
    (ax, ay), (bx, by), (x, y) = marks.behind[first], marks.ahead[third], at[third] - at[first]
    meeting = at[first] + marks.behind[first] * (x * by - y * bx) / (ax * by - ay * bx + 1e-9)
    near = np.hypot(*(meeting - parallel)) < 0.3 * np.hypot(x, y)
    return np.asarray((parallel + meeting) / 2 if near else parallel)
