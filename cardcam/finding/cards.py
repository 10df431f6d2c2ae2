"""Link the finder's corners into quadrilaterals, from four, three or two of them."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from cardcam.finding.finder import Marks
from cardcam.finding.proposal import Proposal
from cardcam.imaging.arrays import Floats, Integers, Spectrum
from cardcam.imaging.geometry import area, as_points, is_plausible, quad_around
from cardcam.imaging.region import OwnershipMap

ANGLE_ERROR = 0.22  # radians, of a side's direction as a corner gives it
LENGTH_ERROR = 0.4  # logarithm
WORST_LINK = 7.0  # squared errors
LINKS_EACH = 3
WEAKEST = 0.12
SAME_PLACE = 0.045  # diagonals by which corners may differ
SMALLEST_BLOB, BLOB_SCORE = 30, 0.65  # cells, and the score of one that fills its quadrilateral
MOST_PROPOSALS = 600
MOSTLY_TAKEN = 0.82  # share of an outline

_ROLLS = (np.arange(4) + np.arange(4)[:, None]) % 4


def _shares(steps: Floats) -> Spectrum:
    """Each corner's share of the points of a grid."""
    x, y = (axis.ravel() for axis in np.meshgrid(steps, steps))
    return np.array([(1 - x) * (1 - y), x * (1 - y), x * y, (1 - x) * y], np.complex64)


_WITHIN, _ALL_OVER = _shares(np.linspace(0.22, 0.78, 9)), _shares(np.linspace(0.08, 0.92, 6))
_ON_SIDES = np.hstack([np.roll(np.linspace((0.88, 0.12, 0, 0), (0.12, 0.88, 0, 0), 7).T, k, 0) for k in range(4)])
_ON_SIDES = _ON_SIDES.astype(np.complex64)


def card_proposals(
    scales: Iterable[Marks], weakest: float = WEAKEST, taken: OwnershipMap[Any] | None = None
) -> Iterator[Proposal]:
    """Link the corners of each scale into rough outlines, strongest first. Those that are `taken` are left out."""
    strengths, quads = (np.concatenate(each) for each in zip(*map(_linked, scales), strict=True))
    order = np.argsort(-strengths)[: min(np.count_nonzero(strengths > weakest), MOST_PROPOSALS)]
    if taken and taken.owners and len(order):
        order = order[taken.holds(as_points(quads[order] @ _ALL_OVER)).mean(axis=1) < MOSTLY_TAKEN]
    strengths, quads = strengths[order], quads[order]
    # Each starts at its upper left corner, so that two in one place are alike number for number.
    numbers = as_points(np.take_along_axis(quads, _ROLLS[(quads * (1 - 0.7j)).real.argmin(axis=1)], 1))
    columns, reach = numbers.reshape(-1, 8).T.copy(), SAME_PLACE * np.abs(quads[:, 0] - quads[:, 2])
    free = np.ones(len(quads), bool)
    for number, strength in enumerate(strengths.tolist()):
        if free[number] and is_plausible(corners := numbers[number]):
            free &= np.maximum.reduce(np.abs(columns - columns[:, number, None])) > reach
            yield Proposal(corners, strength)


def blob_proposals(marks: Marks) -> list[Proposal]:
    """A quadrilateral around each blob on the finder's map of cards, for those whose corners are too faint to mark."""
    proposals = []
    for contour in cv2.findContours((marks.card > 0.5).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        outline = (contour.reshape(-1, 2) + 0.5) * marks.cell - 0.5
        if cv2.contourArea(contour) > SMALLEST_BLOB and (corners := quad_around(outline)) is not None:
            proposals.append(Proposal(corners, BLOB_SCORE * area(outline) / area(corners)))
    return proposals


@lru_cache(4)
def _linked(marks: Marks) -> tuple[Floats, Spectrum]:
    """Strengths, and corners as complex numbers."""
    at, ahead, behind = (each @ (1, 1j) for each in (marks.corners, marks.ahead, marks.behind))
    costs, support = _link_costs(at, ahead, behind), marks.scores
    nearest = np.argsort(costs - 2 * support, axis=1)[:, :LINKS_EACH]
    linked, likely = np.take_along_axis(costs, nearest, 1) < WORST_LINK, np.exp(-costs / (4 * WORST_LINK))

    def extended(chains: Integers) -> Integers:
        following = nearest[chains[:, -1]]
        rows, columns = np.nonzero(linked[chains[:, -1]] & (following[..., None] != chains[:, None]).all(axis=2))
        return np.column_stack([chains[rows], following[rows, columns]])

    twos = extended(np.arange(len(at))[:, None])
    threes = extended(twos)
    fours = extended(threes)
    fours = fours[costs[fours[:, 3], fours[:, 0]] < 1.5 * WORST_LINK]
    if not len(twos):
        return np.empty(0), np.empty((0, 4), np.complex64)

    # The one side that shows tells how far the finder's lengths are off.
    i, j = twos.T
    across = np.abs(at[j] - at[i]) / (np.abs(ahead[i]) + np.abs(behind[j])) * (ahead[j] + behind[i])
    quads, votes = [np.column_stack([at[twos], at[j] + across, at[i] + across])], [support[twos].sum(1) * likely[i, j]]

    # The fourth corner lies between a parallelogram's, and the place where the two open sides meet.
    i, j, k = threes.T
    parallel, diagonal = at[i] + at[k] - at[j], at[k] - at[i]
    meeting = at[i] + behind[i] * (diagonal.conj() * ahead[k]).imag / ((behind[i].conj() * ahead[k]).imag + 1e-9)
    near = np.abs(meeting - parallel) < 0.3 * np.abs(diagonal)
    quads += [np.column_stack([at[threes], parallel + near * (meeting - parallel) / 2]), at[fours]]
    votes += [
        ((support[i] + support[j]) * likely[i, j] + support[k] * likely[j, k]) * likely[j, k] ** 0.5,
        support[fours].sum(axis=1) * likely[fours, fours[:, _ROLLS[1]]].prod(axis=1) ** 0.5,
    ]

    every = np.concatenate(quads).astype(np.complex64)
    edges = marks.at(marks.edge, as_points(every @ _ON_SIDES)).mean(axis=1)
    # Corners of two cards also make a quadrilateral, but it has their edges, or the table, inside.
    within = np.sort(marks.at(marks.card * (1 - marks.edge), as_points(every @ _WITHIN)), axis=1)
    whole = within[:, : within.shape[1] // 6].mean(axis=1)
    return np.minimum((0.2 * np.concatenate(votes) + 0.4 * edges) * (0.4 + 0.6 * whole), 1), every


def _link_costs(at: Spectrum, ahead: Spectrum, behind: Spectrum) -> Floats:
    """[i, j]: how badly corner j fits as the next one clockwise from corner i."""
    steps = (at - at[:, None] + 1e-6).astype(np.complex64)
    turns = np.angle(steps * ahead[:, None].conj().astype(steps.dtype)) ** 2
    turns += np.angle(steps * -behind.conj().astype(steps.dtype)) ** 2
    stretch = np.log(np.abs(steps)) - (np.log(np.abs(ahead))[:, None] + np.log(np.abs(behind))) / 2
    return np.asarray(turns / ANGLE_ERROR**2 + (stretch / LENGTH_ERROR) ** 2)
