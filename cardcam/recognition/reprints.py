"""Printings of one card: they share its probability, and only then is one of them chosen."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from cardcam.gallery.model import Gallery, GalleryClass, Snapshot
from cardcam.imaging.arrays import Integers, Points
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.contest import Contest
from cardcam.matching.index import Index
from cardcam.matching.printings import Face, possible_printings
from cardcam.matching.template import Form, face_corners
from cardcam.recognition.confidence import log_odds
from cardcam.recognition.result import Verdict
from cardcam.recognition.sleeves import is_trading_card

SAME_ART = 0.5  # correlation; different pictures of one subject stay below
MOST_NAMESAKES = 40  # that are tested for the same art: the nearest by the index
MOST_COMPARED = 12  # printings; the others stay possible
LOOKS_AGAIN_AFTER = 1.0  # seconds
FACES_KEPT = 64
# With no `name` field, a word of the class's own name stands for that, if it is rare and the card a trading card.
RARE_SHARE, RARE_ANYWAY = 0.03, 3  # of the classes, and how many

_WORD = re.compile(r"[^\W\d_]{4,}")


@dataclass
class Printing:
    """What one object's earlier frames have left possible."""

    names: tuple[str, ...] = ()
    """The one that it is called comes first."""
    seconds: float = -np.inf
    """When it was last looked at."""


class Reprints:
    """Two classes are printings of one card if they have the same name and the same art."""

    def __init__(self, gallery: Gallery, index: Index, classes: Integers, starts: Integers) -> None:
        """Takes each snapshot's class, and each class's first snapshot."""
        self._gallery, self._index, self._classes, self._starts = gallery, index, classes, starts
        self._namesakes: dict[str, list[int]] = defaultdict(list)
        for place, entry in enumerate(gallery.classes):
            for key in _keys(entry):
                self._namesakes[key].append(place)
        self._face = lru_cache(FACES_KEPT)(partial(_face, gallery.snapshots))
        self._known: dict[int, list[int]] = {}

    def of(self, snapshot: int) -> list[int]:
        """This snapshot, and then the first of each other printing."""
        if snapshot not in self._known:
            others = self._index.nearest_of(snapshot, self._starts[self._namesakes_of(snapshot)])[:MOST_NAMESAKES]
            same = (each for each in others.tolist() if self._face(snapshot).art_in(self._face(each))[0] > SAME_ART)
            self._known[snapshot] = [snapshot, *same]
        return self._known[snapshot]

    def merged(self, contest: Contest | None) -> Contest | None:
        """With the likeliest candidate standing for all its printings, which are then neither its rivals nor twins."""
        if not (contest and any(self._namesakes_of(each.snapshot) for each in contest.candidates)):
            return contest
        lead = max(contest.candidates, key=lambda each: float(log_odds([each])[0]))
        printings = self._classes[self.of(lead.snapshot)].tolist()
        if len(printings) == 1:
            return contest
        kinship = self._index.kinship(lead.snapshot, self._classes, kin=tuple(printings[1:]))
        card = replace(lead, name=self._gallery.names[min(printings)], kinship=kinship)
        others = [each for each in contest.candidates if self._classes[each.snapshot] not in printings]
        return replace(contest, candidates=[card, *others])

    def settled(
        self,
        verdict: Verdict,
        snapshot: int,
        view: tuple[Pyramid, Points] | None,
        locked_set: str | None,
        earlier: Printing,
        seconds: float,
    ) -> Verdict:
        """Give the verdict on a card that this snapshot has named its printing, and those that it may also be.

        `view` is the frame and the card's corners there, if enough shows. `earlier` is brought up to date.
        """
        printings, classes = self.of(snapshot), self._gallery.classes
        if len(printings) == 1:
            return verdict
        pool = {classes[self._classes[each]].name: each for each in printings}
        if locked_set:
            pool = {name: each for name, each in pool.items() if self._gallery.by_name[name].is_in(locked_set)} or pool
        held = [name for name in earlier.names if name in pool]
        if view and len(pool) > 1 and (not held or seconds - earlier.seconds >= LOOKS_AGAIN_AFTER):
            names = list(pool)
            faces = [self._face(pool[name]) for name in names[:MOST_COMPARED]]
            possible = [names[place] for place in possible_printings(Face.at(*view), faces)] + names[MOST_COMPARED:]
            held, earlier.seconds = [name for name in held if name in possible] or possible, seconds
        earlier.names = tuple(held or pool)
        chosen, *others = (pool[name] for name in earlier.names)
        distances = verdict.distances.copy()
        distances[self._classes[chosen]] = distances[self._classes[snapshot]]  # the card's, by which it was named
        return replace(
            verdict,
            distances=distances,
            favorite=int(self._classes[chosen]),
            snapshot=self._gallery.snapshots[chosen],
            printings=tuple(self._classes[printings].tolist()),
            alternatives=tuple(self._classes[others].tolist()),
        )

    def _namesakes_of(self, snapshot: int) -> list[int]:
        own = int(self._classes[snapshot])
        entry, index = self._gallery.classes[own], self._index
        if index.forms[snapshot] != Form.CARD:
            return []
        groups = [self._namesakes[key] for key in _keys(entry)]
        if not entry.details.get("name"):
            # Playing cards share their pictures too, and are no reprints.
            if not is_trading_card(index, snapshot, index.kinship(snapshot, self._classes).blank):
                return []
            rare = max(RARE_SHARE * len(self._starts), RARE_ANYWAY)
            groups = [group for group in groups if len(group) <= rare]
        return sorted({place for group in groups for place in group} - {own})


def _keys(entry: GalleryClass) -> set[str]:
    name = entry.details.get("name")
    return {f"={name.casefold()}"} if name else set(_WORD.findall(entry.name.casefold()))


def _face(snapshots: tuple[Snapshot, ...], number: int) -> Face:
    return Face.at(Pyramid(snapshots[number].load()), face_corners(snapshots[number].outline))
