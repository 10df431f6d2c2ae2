"""Name a card by the piece at one of its corners."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import cv2
import numpy as np

from cardcam.finding.corners import PART, Corner, part_of_face
from cardcam.finding.finder import Marks
from cardcam.finding.inks import CARD_SIZE, PRINT_SIZE, ink_pairs
from cardcam.finding.proposal import Hypothesis, Proposal
from cardcam.gallery.model import Snapshot
from cardcam.imaging.arrays import Floats, Integers, Mask, Picture, Points
from cardcam.imaging.geometry import UNIT_SQUARE, as_points, clockwise, from_unit_square, length_of, mapped
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.contest import Contest, Matcher
from cardcam.matching.index import ENTRY_SIZE, Index, Kinship, entry_of_view
from cardcam.matching.pose import FACE, MARGIN, ROUGH, SIDE, grid
from cardcam.matching.ranking import Shortlist
from cardcam.matching.template import Template, face_corners
from cardcam.progress import Progress
from cardcam.recognition.feature_table import FeatureTable
from cardcam.recognition.method import Sighting

TELLING = 0.72  # of the print in a card's busiest corner; a corner with less, such as half a pip, is left out
PAIRS_EACH = 2
ALIKE = 0.935  # correlation of the print around two pairs of spots
MOST_CLUES = 200
RIVALS = 4
OFF_CARD_COST, MOST_OFF_CARDS = 0.3, 0.5

_AHEAD, _BEHIND = (axis.ravel() for axis in np.meshgrid(*2 * [np.linspace(0.3, 3, 10)]))  # in sides of a piece
_ACROSS_CARD = np.array([1 - _AHEAD - _BEHIND, _AHEAD, 0 * _AHEAD, _BEHIND])
_FACE = np.s_[MARGIN // 2 : -MARGIN // 2, MARGIN // 2 : -MARGIN // 2]
_RECORD = np.dtype(
    [
        ("picture", np.uint8, (ROUGH, ROUGH, 3)),
        ("print", np.float16),
        ("length", np.float16),
        ("entry", np.float16, ENTRY_SIZE),
        ("pairs", np.float16, (PAIRS_EACH, PRINT_SIZE)),
        ("corners", np.complex64, (PAIRS_EACH, 4)),  # the piece's, relative to each pair
    ]
)


class Pieces:
    """The busy corners of some cards. Whether one tells its class from the others is left to the contest."""

    def __init__(
        self, snapshots: Sequence[Snapshot], cards: Integers, progress: Progress, earlier: "Pieces | None"
    ) -> None:
        chosen = [snapshots[card] for card in cards]
        self._table: FeatureTable = FeatureTable(
            chosen, "pieces", _records, progress, earlier._table if earlier else None
        )
        records = np.asarray(self._table.rows).view(_RECORD)
        rows, corners = np.nonzero(records["print"] >= TELLING * records["print"].max(axis=1, keepdims=True))
        kept, self._owners = records[rows, corners], cards[rows]
        self._places = corners.tolist()
        self._index = Index(kept["entry"])
        self._template = lru_cache(128)(partial(_piece, kept["picture"], kept["length"], corners))
        self._paired, slots = np.nonzero(kept["pairs"].any(axis=2))
        self._pairs = kept["pairs"][self._paired, slots].astype(np.float32)
        self._corners = kept["corners"][self._paired, slots]

    def at_corner(self, corner: Corner, size: float | None, matcher: Matcher) -> Proposal:
        """The pieces that may lie at one of the finder's corners. `size` is a neighboring card's."""
        length = matcher.ranker.index.usual_length
        return _proposal(self._matcher(matcher).ranker.at_one_of(corner.parts(length, size)).hypotheses)

    def of_card(self, snapshot: int, corners: Points) -> list[Proposal]:
        """The pieces of a card whose face is known to lie at these corners."""
        return [
            _proposal([Hypothesis(piece, mapped(part_of_face(self._places[piece]), from_unit_square(corners)))])
            for piece in np.flatnonzero(self._owners == snapshot).tolist()
        ]

    def by_ink(self, pyramid: Pyramid, marks: Marks, where: Mask, size: float) -> Iterator[Proposal]:
        """The pieces whose pairs of ink spots are in the frame, most alike first.

        Cards are about as large as a square of this `size`, and `where` may have any size.
        """
        if not (where.any() and len(self._pairs)):
            return
        scale = min(CARD_SIZE / size, 1)
        picture = pyramid.resized((max(round(pyramid.size[0] * scale), 1), max(round(pyramid.size[1] * scale), 1)))
        left, top, width, height = cv2.boundingRect(cv2.dilate(where.astype(np.uint8), np.ones((5, 5), np.uint8)))
        (x, y), (right, bottom) = np.rint(
            np.array([(left, top), (left + width, top + height)]) * picture.shape[1::-1] / where.shape[::-1]
        ).astype(int)
        if right == x or bottom == y:
            return
        seen = ink_pairs(picture[y:bottom, x:right], where[top : top + height, left : left + width])
        alike = seen.prints @ self._pairs.T
        best = alike.max(axis=1)
        for pair in np.argsort(-best)[: min(np.count_nonzero(best > ALIKE), MOST_CLUES)]:
            known = np.argsort(-alike[pair])[: 4 * RIVALS]
            places = as_points(seen.starts[pair] + seen.steps[pair] * self._corners[known])
            places = ((places + (x, y) + 0.5) / scale - 0.5).astype(np.float32)
            hypotheses: dict[int, Hypothesis] = {}
            off_cards = _off_cards(marks, places)
            for row in np.argsort(OFF_CARD_COST * off_cards - alike[pair, known]).tolist():
                piece, distance = int(self._paired[known[row]]), 1 - float(alike[pair, known[row]])
                if off_cards[row] < MOST_OFF_CARDS:
                    hypotheses.setdefault(int(self._owners[piece]), Hypothesis(piece, places[row], distance))
            if (
                hypotheses
                and 0.5 < Corner.of_part((first := next(iter(hypotheses.values()))).corners, 1).size / size < 2
            ):
                yield _proposal([first, *list(hypotheses.values())[1:RIVALS]])

    def contest(self, proposal: Proposal, matcher: Matcher) -> Contest | None:
        """Which card has this corner; None if no piece fits. The shortlist ranks that whole card."""
        unranked = Shortlist([], np.zeros(len(self._owners), np.float32), np.empty(0))
        contest = self._matcher(matcher).contest(proposal, unranked)
        if not contest.candidates:
            return None
        return replace(
            contest, shortlist=matcher.ranker.shortlist(Proposal(clockwise(contest.candidates[0].outline), 0))
        )

    def _matcher(self, matcher: Matcher) -> Matcher:
        ranker, classes = replace(matcher.ranker, index=self._index, orientations=1), matcher.classes[self._owners]

        def kinship(piece: int) -> Kinship:
            """A corner counts by what sets it apart from the others' corners."""
            whole, own = matcher.kinship(int(self._owners[piece])), self._index.kinship(piece, classes)
            return replace(whole, spacing=own.spacing, typical_spacing=own.typical_spacing)

        return replace(
            matcher,
            ranker=ranker,
            template=lambda piece: self._template(piece, ranker.colorless),
            snapshots=self._owners,
            classes=classes,
            kinship=kinship,
        )


def _proposal(hypotheses: Sequence[Hypothesis]) -> Proposal:
    return Proposal(clockwise(hypotheses[0].corners), 0, hypotheses=tuple(hypotheses), is_piece=True)


def _off_cards(marks: Marks, pieces: Points) -> Floats:
    """The share of each piece's card that would lie where the finder sees neither a card nor a hand.

    A left and a right corner may carry one print, and only this tells which way the card goes on.
    """
    across = as_points(pieces @ (1, 1j) @ _ACROSS_CARD)
    return np.asarray(1 - marks.at(np.maximum(marks.card, marks.hand), across, outside=1).mean(axis=1))


def _records(sighting: Sighting) -> Floats:
    """One for each corner, as bytes."""
    pyramid, face = Pyramid(sighting.picture), face_corners(sighting.found.outline)
    records = np.zeros(4, _RECORD)
    records["length"] = length_of(face)
    sides = np.multiply(PART, (length_of(face) ** -0.5, length_of(face) ** 0.5)) * CARD_SIZE * SIDE / FACE
    for corner, record in enumerate(records):
        fine = pyramid.sample(
            mapped(grid(SIDE), from_unit_square(mapped(part_of_face(corner), from_unit_square(face))))
        )
        record["picture"] = picture = cv2.resize(fine, (ROUGH, ROUGH), interpolation=cv2.INTER_AREA)
        inner = picture[_FACE][6:, 6:].min(axis=2)
        record["print"] = cv2.morphologyEx(inner, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).mean()
        record["entry"] = entry_of_view(np.ascontiguousarray(picture[_FACE]))

        size = np.rint(np.roll(sides, corner)).astype(int)
        within = np.abs(grid(ROUGH) - 0.5).max(axis=2) < 0.44
        pairs = ink_pairs(cv2.resize(fine, size.tolist(), interpolation=cv2.INTER_AREA), within)
        corners = pairs.relative((UNIT_SQUARE * FACE + MARGIN) * size / SIDE - 0.5)
        outward = np.flatnonzero(np.abs(corners[:, 0]) < np.abs(corners[:, 0] - 1))
        chosen = outward[np.argsort(np.abs(corners[outward, 0] * pairs.steps[outward]) - pairs.sizes[outward])][
            :PAIRS_EACH
        ]
        record["pairs"][: len(chosen)], record["corners"][: len(chosen)] = pairs.prints[chosen], corners[chosen]
    return records.view(np.uint8)


def _piece(pictures: Picture, lengths: Floats, corners: Integers, piece: int, colorless: bool) -> Template:
    template = Template.of_part(pictures[piece], part_of_face(int(corners[piece])), float(lengths[piece]))
    return template.in_gray() if colorless else template
