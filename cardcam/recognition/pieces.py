"""Name a card by the piece at one of its corners."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from cardcam.finding.corners import Corner, part_of_face
from cardcam.finding.proposal import Proposal
from cardcam.gallery.model import Snapshot
from cardcam.imaging.arrays import Floats, Integers
from cardcam.imaging.geometry import clockwise, from_unit_square, mapped
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.contest import Contest, Matcher, Shortlist
from cardcam.matching.index import Index, card_view, part_entry_of
from cardcam.matching.template import Template, face_corners
from cardcam.progress import Progress
from cardcam.recognition.feature_table import FeatureTable
from cardcam.recognition.method import Sighting

TELLING = 0.72  # of the print in a card's busiest corner; a corner with less, such as half a pip, is left out


class Pieces:
    """The busy corners of some cards. Whether one tells its class from the others is left to the contest."""

    def __init__(
        self, snapshots: Sequence[Snapshot], cards: Integers, progress: Progress, earlier: "Pieces | None"
    ) -> None:
        chosen = [snapshots[card] for card in cards]
        self._table: FeatureTable = FeatureTable(
            chosen, "pieces", _entries, progress, earlier._table if earlier else None
        )
        marks = self._table.rows[..., 0]
        rows, self._corners = np.nonzero(marks >= TELLING * marks.max(axis=1, keepdims=True))
        self._snapshots, self._owners = snapshots, cards[rows]
        self._index = Index(self._table.rows[rows, self._corners, 1:])

    def shortlist(self, corner: Corner, size: float | None, matcher: Matcher) -> Shortlist:
        length = float(np.median(matcher.index.lengths[self._owners]))
        return self._matcher(matcher).shortlist_at(corner.parts(length, size))

    def _matcher(self, matcher: Matcher) -> Matcher:
        owners, corners = self._owners, self._corners
        return replace(
            matcher,
            index=self._index,
            template=lambda piece: _piece(self._snapshots[owners[piece]], int(corners[piece]), matcher.colorless),
            classes=matcher.classes[owners],
            orientations=1,
        )

    def contest(self, corner: Corner, shortlist: Shortlist, matcher: Matcher) -> tuple[Proposal, Contest] | None:
        """Which card has this corner, as a contest of `matcher`'s templates; None if no piece fits."""
        owners, start = self._owners, Proposal(shortlist.hypotheses[0].corners, corner.strength)
        candidates = self._matcher(matcher).contest(start, shortlist).candidates
        if not candidates:
            return None
        whole = Proposal(clockwise(candidates[0].outline), corner.strength)
        owned = []
        for each in candidates:
            owner = int(owners[each.hypothesis.template])
            spacing = matcher.index.spacing(owner, matcher.classes)
            owned.append(replace(each, hypothesis=replace(each.hypothesis, template=owner), spacing=spacing))
        return whole, Contest(matcher.shortlist(whole), owned)


def _entries(sighting: Sighting) -> Floats:
    """Per corner: how much print it has, then its entry."""
    crop, outline = sighting.picture, sighting.found.outline
    parts = [mapped(part_of_face(corner), from_unit_square(face_corners(outline))) for corner in range(4)]
    inner = [card_view(Pyramid(crop), part)[6:, 6:].min(axis=2) for part in parts]
    marks = [cv2.morphologyEx(view, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).mean() for view in inner]
    return np.array([[mark, *part_entry_of(crop, part)] for mark, part in zip(marks, parts, strict=True)], np.float16)


@lru_cache(64)
def _piece(snapshot: Snapshot, corner: int, colorless: bool) -> Template:
    template = Template.of_part(snapshot.load(), snapshot.outline, part_of_face(corner))
    return template.in_gray() if colorless else template
