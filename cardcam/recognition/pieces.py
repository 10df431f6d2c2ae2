"""Name a card by the piece at one of its corners."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from cardcam.finding.corners import Corner, part_of_face
from cardcam.finding.proposal import Proposal
from cardcam.gallery.model import Snapshot
from cardcam.imaging.arrays import Floats, Integers
from cardcam.imaging.geometry import clockwise
from cardcam.matching.contest import Contest, Matcher
from cardcam.matching.index import Index, part_entry_of
from cardcam.matching.template import Template
from cardcam.progress import Progress
from cardcam.recognition.feature_table import FeatureTable
from cardcam.recognition.method import Sighting

FARTHEST = 0.55  # by the ranking; no piece farther than this is fitted


class Pieces:
    """Four for each of some cards. Which of them tell classes apart is left to the contest."""

    def __init__(
        self, snapshots: Sequence[Snapshot], cards: Integers, progress: Progress, earlier: "Pieces | None"
    ) -> None:
        self._snapshots, self._owners = snapshots, np.repeat(cards, 4)
        chosen = [snapshots[card] for card in cards]
        self._table: FeatureTable = FeatureTable(
            chosen, "pieces", _entries, progress, earlier._table if earlier else None
        )
        self._index = Index(np.concatenate(self._table.arrays))

    def contest(self, corner: Corner, matcher: Matcher) -> tuple[Proposal, Contest] | None:
        """Which card has this corner, as a contest of `matcher`'s templates; None if no piece is like it."""
        owners = self._owners
        pieces = replace(
            matcher,
            index=self._index,
            template=lambda piece: _piece(self._snapshots[owners[piece]], piece % 4, matcher.colorless),
            classes=matcher.classes[owners],
            orientations=1,
        )
        shortlist = pieces.shortlist_at(corner.parts(float(np.median(matcher.index.lengths[owners]))))
        nearest = shortlist.hypotheses[0]
        if nearest.distance > FARTHEST:
            return None
        candidates = pieces.contest(Proposal(nearest.corners, corner.strength), shortlist).candidates
        if not candidates:
            return None
        whole = Proposal(clockwise(candidates[0].outline), corner.strength)
        owned = [
            replace(each, hypothesis=replace(each.hypothesis, template=int(owners[each.hypothesis.template])))
            for each in candidates
        ]
        return whole, Contest(matcher.shortlist(whole), owned)


def _entries(sighting: Sighting) -> Floats:
    return np.stack(
        [part_entry_of(sighting.picture, sighting.found.outline, part_of_face(corner)) for corner in range(4)]
    )


@lru_cache(64)
def _piece(snapshot: Snapshot, corner: int, colorless: bool) -> Template:
    template = Template.of_part(snapshot.load(), snapshot.outline, part_of_face(corner))
    return template.in_gray() if colorless else template
