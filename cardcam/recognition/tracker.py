"""The only memory from frame to frame.

A track is one physical object, for the overlay, events, the tally and hands-free alike. Time is the source's own, so
the frame rate does not matter.
"""

import itertools
import math
import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from cardcam.gallery.model import Gallery
from cardcam.imaging.arrays import Points
from cardcam.imaging.geometry import overlap
from cardcam.imaging.pyramid import Pyramid
from cardcam.recognition.detection import Detection
from cardcam.recognition.schedule import MOST_SAVED, STILL_BUDGET, Schedule
from cardcam.recognition.thing_search import ThingSearch
from cardcam.recognition.things import ThingDetection, Things, without_parts
from cardcam.recognition.track import CHANGED, COASTS_FOR, CONTRADICTED, LOST, UNCHANGED, Track
from cardcam.stopwatch import stage

USUAL_STEP, LONGEST_STEP = 1 / 30, 0.5  # seconds; the rest of a gap between two frames is a pause
CARRIED, MOST_CARRIED = 0.65, 3.0  # the share of its log odds that an object takes into its next check, and the most
SAME_PLACE = 0.6  # intersection over union
NOTABLE = 0.02  # a change of look that a twin could make
CROWD, CROWDS_REST = 8, 3  # objects; among so many, a routine check comes only every so many frames
DEALT_WITHIN = 2.0  # seconds after a card is covered, in which the next is looked for in its place
REMEMBERED = 200  # objects that are out of sight

_Shift = tuple[Points, Points]
"""Where an object was, and how far it has moved."""


class Tracker:
    """What is remembered from frame to frame of one moving source. Make a new one after a cut or a seek."""

    def __init__(self, schedule: Schedule | None = None, *, live: bool = False) -> None:
        """The frames of a `live` source never wait for the backbone, which names solid things, nor for an index."""
        self.live = live
        self.search = ThingSearch(live=live)
        self.is_frozen = False
        """Whether this frame is a still, or the last one again."""
        self.schedule = schedule or Schedule()
        self.seconds = 0.0
        self.in_view: list[Track] = []
        self._out_of_sight: list[Track] = []
        self._numbers = itertools.count(1)
        self._reader: weakref.ref[object] | None = None  # an outdated recognizer's index must be freed
        self._clock: float | None = None
        self._gallery: Gallery | None = None

    def advance(self, reader: object, clock: float | None) -> None:
        """Go on to the next frame, whose time is `clock` if that is known.

        Under another `reader`, a gallery or method, the objects stay what they are, but their names mean nothing.
        """
        if self._reader:
            step = USUAL_STEP if clock is None or self._clock is None else clock - self._clock
            self.seconds += min(max(step, 0), LONGEST_STEP)
            self.is_frozen = step == 0
            self.schedule.next_frame(is_crowded=len(self.in_view) >= CROWD)
            if self._reader() is not reader:
                # A frozen picture has no next frame to leave work to.
                self.schedule = Schedule(STILL_BUDGET) if step == 0 else Schedule()
                self.search = ThingSearch(live=self.live)
                for track in self.in_view:
                    track.forget_name()
        self._reader, self._clock = weakref.ref(reader), clock

    def follow_edits(self, gallery: Gallery) -> None:
        """Give the objects out of sight the names that their classes have now, so that each is known when it shows."""
        before, self._gallery = self._gallery, gallery
        if before is not None and before is not gallery:
            for track in self._out_of_sight:
                if enrolled := before.by_name.get(track.name or ""):
                    track.name = gallery.name_now(enrolled.name, enrolled.snapshots[0].digest)

    @stage("track")
    def follow(self, pyramid: Pyramid) -> tuple[list[Track], list[Track]]:
        """Move each object of the last frame to where it should be now.

        Gives the flat ones that are still there by their look, and those that are due to be examined. Objects whose
        look only drifts take turns.
        """
        shifts: list[_Shift] = []
        for track in sorted(self.in_view, key=lambda track: track.detection.is_piece):
            before = track.detection.face
            track.follow(pyramid, self._guesses(track, shifts))
            if track.change < CHANGED:
                shifts.append((before[0], (track.detection.face - before).mean(axis=0)))
        flat = [each for each in self.in_view if not each.place.solid]
        has_waited = (each for each in flat if len(flat) < CROWD or each.unchecked >= CROWDS_REST * len(flat))
        drifting = sorted((each for each in has_waited if each.is_drifting), key=lambda each: -each.unchecked)
        if self.schedule.budget >= MOST_SAVED:  # with nothing else to do, a doubt need not wait for its turn
            drifting += (each for each in flat if each.change > NOTABLE)
        due = [each for each in flat if each.is_due or each in drifting[:1]]
        return [each for each in flat if each.is_followed], due

    @stage("things")
    def things_in(self, things: Things, pyramid: Pyramid, cards: Sequence[Points]) -> Sequence[Detection]:
        """This frame's solid things: the backbone's latest answer, or else those that have been followed here."""
        news = self.search.answer(things, pyramid, self.seconds, cards)
        if news is None:
            return [each.detection for each in self.in_view if each.place.solid and each.is_followed]
        return without_parts([self._with_its_past(each) for each in news])

    def _with_its_past(self, new: ThingDetection) -> ThingDetection:
        """A named thing keeps its name through a poorer view, unless that contradicts it."""
        for before in (each.detection for each in self.in_view if each.place.solid and each.is_followed):
            is_there = overlap(before.found.hull, new.found.hull) > SAME_PLACE / 2
            if is_there and new.odds_of(before.name) > CONTRADICTED:
                gain = min(CARRIED * before.odds.max(), MOST_CARRIED)
                return replace(
                    new, odds=new.odds + gain * np.array([each.name == before.name for each in new.contenders])
                )
        return new

    @property
    def vacated(self) -> list[Points]:
        """The corners of the named cards that have lately gone out of sight, or are going; the latest last."""
        going = [each for each in self.in_view if not each.is_followed or each.detection.name is None]
        return [
            each.named_at
            for each in (*self._out_of_sight, *going)
            if each.named_at is not None and self.seconds - each.last_seen < DEALT_WITHIN
        ]

    def with_evidence(self, detection: Detection) -> Detection:
        """Add to a detection's log odds what earlier frames said of the object in its place.

        So several weak looks can name a card. What this frame contradicts gains nothing, and the more its look has
        changed, the less it gains, unless a cover explains that.
        """
        carried: dict[str, float] = {}
        for track in (*self.in_view, *self._out_of_sight) if detection.candidates else ():
            before = track.detection
            if before.candidates and overlap(before.found.hull, detection.found.hull) > SAME_PLACE:
                alike = max(1 - track.change / LOST, 0) if track.look and not detection.is_piece else 1
                for each, odds in zip(before.candidates, before.odds.tolist(), strict=True):
                    carried[each.name] = max(carried.get(each.name, 0), alike * min(CARRIED * odds, MOST_CARRIED))
        if not carried:
            return detection
        gains = np.array([carried.get(each.name, 0) for each in detection.candidates])
        summed = detection.with_odds(detection.odds + gains * (detection.odds > CONTRADICTED))
        return replace(summed, leans_on_the_past=summed.name is not None and detection.odds[summed.odds.argmax()] < 0)

    @stage("track")
    def update(self, chosen: Mapping[Detection, Detection], pyramid: Pyramid) -> list[Track]:
        """Give this frame's objects their tracks. `chosen` leads from each reading to its final form."""
        carried = {
            each.detection: each
            for each in self.in_view
            if each.detection in chosen and not each.is_contradicted_by(chosen[each.detection])
        }
        free = [each for each in (*self.in_view, *self._out_of_sight) if each not in carried.values()]
        assigned = self._assignment([each for key, each in chosen.items() if key not in carried], free)
        tracks = []
        for key, detection in chosen.items():
            track = (
                carried.get(key) or assigned.get(detection) or Track.of(next(self._numbers), detection, self.seconds)
            )
            if key not in carried:
                track.examined(detection, pyramid)
            track.see(detection, self.seconds)
            tracks.append(track)
        tracks = [self._landed_on(each, tracks, pyramid) or each for each in tracks]
        absent = [each for each in (*self._out_of_sight, *self.in_view) if each not in tracks]
        for track in absent:
            track.miss(tracks, self.seconds)
        self.in_view = tracks
        self._out_of_sight = [each for each in absent if each.name or self.seconds - each.last_seen < COASTS_FOR]
        del self._out_of_sight[:-REMEMBERED]
        return tracks

    def _landed_on(self, lying: Track, found: Sequence[Track], pyramid: Pyramid) -> Track | None:
        """The copy that was on its way to a card, and has vanished as that card stirred. It now lies on top."""
        for track in (
            each
            for each in self.in_view
            if each not in found and each.last_seen < self.seconds and each.number > lying.number
        ):
            has_stirred = lying.unchecked == 0 or lying.change > UNCHANGED
            if (
                has_stirred
                and track.name is not None
                and track.name == lying.name
                and not track.is_resting
                and math.isfinite(track.cost(lying.detection, self.seconds))
            ):
                track.examined(lying.detection, pyramid)
                track.see(lying.detection, self.seconds)
                return track
        return None

    def _guesses(self, track: Track, shifts: Sequence[_Shift]) -> Iterator[Points]:
        """Where a track's corners may be, the likeliest first."""
        face = track.detection.face
        step = track.step * (self.seconds - track.last_seen) * (not track.is_resting)
        yield (face + step).astype(np.float32)
        if shifts:  # the cards of a fan move together, and so does everything before a moving camera
            yield (face + min(shifts, key=lambda each: math.dist(each[0], face[0]))[1]).astype(np.float32)
        elif not track.is_resting:  # it may have been put down
            yield (face + step / 3).astype(np.float32)

    def _assignment(self, detections: list[Detection], tracks: list[Track]) -> dict[Detection, Track]:
        """Pair detections with tracks by a matrix of costs, the cheapest pair first."""
        costs, pairs = np.array([[each.cost(new, self.seconds) for each in tracks] for new in detections]), {}
        while costs.size and np.isfinite(costs.min()):
            row, column = divmod(int(costs.argmin()), len(tracks))
            pairs[detections[row]] = tracks[column]
            costs[row], costs[:, column] = np.inf, np.inf
        return pairs
