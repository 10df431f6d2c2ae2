"""The only memory from frame to frame. A track is one physical object, for the overlay, events, the tally and hands-free.

Time is the source's own, so the frame rate does not matter.
"""

import itertools
import math
import weakref
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from cardcam.finding.proposal import Proposal
from cardcam.imaging.arrays import Points
from cardcam.imaging.geometry import overlap
from cardcam.imaging.pyramid import Pyramid
from cardcam.recognition.detection import Detection
from cardcam.recognition.following import Followed, Look
from cardcam.recognition.schedule import Schedule
from cardcam.recognition.track import COASTS_FOR, CONTRADICTED, Track

USUAL_STEP, LONGEST_STEP = 1 / 30, 0.5  # seconds; the rest of a gap between two frames is a pause
# Changes of an object's look:
UNCHANGED = 0.004  # below this it needs no check, since no twin is so alike,
CHANGED = 0.1  # beyond this the alignment may have been dragged off by something in front,
LOST = 0.3  # and beyond this it is something else, unless a check says otherwise
CHECK_EVERY = 3  # frames, for an object whose look drifts
CARRIED, MOST_CARRIED = 0.65, 3.0  # the share of its log odds that a track takes into its next check, and the most
SAME_PLACE = 0.6  # intersection over union
BURIES_AFTER = 0.2  # seconds for which a newcomer must have lasted, to be more than a misreading of what lay there
REMEMBERED = 200  # objects that are out of sight


class Tracker:
    """What is remembered from frame to frame of one moving source. Make a new one after a cut or a seek."""

    def __init__(self, schedule: Schedule | None = None) -> None:
        self.schedule = schedule or Schedule()
        self.seconds = 0.0
        self.in_view: list[Track] = []
        self._out_of_sight: list[Track] = []
        self._numbers = itertools.count(1)
        self._reader: weakref.ref[object] | None = None
        self._clock: float | None = None

    def advance(self, reader: object, clock: float | None) -> None:
        """Go on to the next frame, whose time is `clock` if that is known.

        Under another `reader`, a gallery or method, the objects stay what they are, but their names mean nothing.
        """
        if self._reader:
            step = USUAL_STEP if clock is None or self._clock is None else clock - self._clock
            self.seconds += min(max(step, 0), LONGEST_STEP)
            self.schedule.next_frame()
            if self._reader() is not reader:
                self.schedule = Schedule()
                for track in self.in_view:
                    track.detection, track.name, track.reported = _outline_of(track.detection), None, None
                    track.unchecked = CHECK_EVERY
                self._unread = set(self.in_view)
        else:
            self._unread = set()
        self._reader, self._clock = weakref.ref(reader), clock

    def follow(self, pyramid: Pyramid) -> tuple[list[Track], list[Track]]:
        """Move each object of the last frame to where it should be now.

        Gives those that are still there by their look, and those that are due to be examined. A swap shows as a jump in
        the look; objects that change steadily take turns.
        """
        found: dict[Track, Followed] = {}
        shifts: list[tuple[Points, Points]] = []
        due = []
        for track in sorted(self.in_view, key=lambda track: track.detection.is_piece):
            assert track.look
            face = track.detection.face
            now = found[track] = track.look.found_in(pyramid, self._guesses(track, shifts))
            jump = now.change - track.change
            if jump > UNCHANGED + 3 * track.unrest or now.change > LOST or track in self._unread:
                due.append(track)
            track.change, track.unrest = now.change, max(min(jump, CHANGED), 0.8 * track.unrest)
            corners = now.corners
            if now.change < CHANGED:
                shifts.append((face[0], (corners - face).mean(axis=0)))
            elif track.is_resting or now.change > LOST:
                corners = next(self._guesses(track, []))
            track.detection = track.detection.moved(track.detection.motion_to(corners), pyramid.size)
            track.unchecked += 1
        drifting = [each for each in found if each.change > UNCHANGED and each.unchecked >= CHECK_EVERY]
        due = due or sorted(drifting, key=lambda each: -each.unchecked)[:1]
        return [each for each in found if each.change < (CHANGED if each.is_resting else LOST)], due

    def with_evidence(self, detection: Detection, size: tuple[int, int]) -> Detection:
        """Add to a detection's log odds what earlier frames said of the object in its place.

        So several weak looks can name a card. What this frame contradicts gains nothing.
        """
        tracks = [
            each for each in (*self.in_view, *self._out_of_sight[-3:]) if self.seconds - each.last_seen < COASTS_FOR
        ]
        earlier = (
            [each.detection for each in tracks if overlap(each.detection.found.hull, detection.found.hull) > SAME_PLACE]
            if detection.candidates
            else []
        )
        if not earlier:
            return detection
        carried: dict[str, float] = {}
        for before in earlier:
            for each, odds in zip(before.candidates, before.odds.tolist(), strict=True):
                carried[each.name] = max(carried.get(each.name, 0), min(CARRIED * odds, MOST_CARRIED))
        gains = np.array([carried.get(each.name, 0) for each in detection.candidates])
        return detection.with_odds(detection.odds + gains * (detection.odds > CONTRADICTED), size)

    def update(self, chosen: Mapping[Detection, Detection], pyramid: Pyramid) -> list[Track]:
        """Give this frame's objects their tracks. `chosen` leads from each reading to its final form."""
        carried = {each.detection: each for each in self.in_view if each.detection in chosen}
        carried = {
            key: track for key, track in carried.items() if chosen[key].name in (None, track.name) or not track.name
        }
        new = [each for each in chosen if each not in carried]
        free = [each for each in (*self.in_view, *self._out_of_sight) if each not in carried.values()]
        assigned = _assignment(
            new, free, np.array([[each.cost(chosen[key], self.seconds) for each in free] for key in new])
        )
        tracks = []
        for key, detection in chosen.items():
            track = (
                carried.get(key)
                or assigned.get(key)
                or Track(next(self._numbers), detection, None, *2 * [self.seconds])
            )
            if key not in carried:
                track.look = Look.at(pyramid, detection.face, detection.region, piece=detection.is_piece)
                track.change, track.unchecked, track.reported = 0, 0, None
                track.unrest *= detection.name == track.name
                self._unread.discard(track)
            track.see(detection, self.seconds)
            tracks.append(track)
        self._note_absent([each for each in (*self._out_of_sight, *self.in_view) if each not in tracks], tracks)
        self.in_view = tracks
        return tracks

    def _guesses(self, track: Track, shifts: list[tuple[Points, Points]]) -> Iterator[Points]:
        """Where its corners may be. `shifts` say where others have come from, and how far."""
        face = track.detection.face
        step = track.step * (self.seconds - track.last_seen) * (not track.is_resting)
        yield np.float32(face + step)
        if shifts:  # the cards of a fan move together, and so does everything before a moving camera
            yield np.float32(face + min(shifts, key=lambda each: math.dist(each[0], face[0]))[1])
        elif not track.is_resting:  # it may have been put down
            yield np.float32(face + step / 3)

    def _note_absent(self, absent: list[Track], in_view: list[Track]) -> None:
        """An object is buried while another lies in its place, and a copy that is seen there is a new one."""
        for track in absent:
            track.look = track.reported = None
            assert track.place
            if track.under in in_view and not track.under.detection.found.contains(*track.place.center):
                track.under, track.last_seen = None, self.seconds  # that one was lifted off
            for other in [] if track.under else in_view:
                is_another = other.first_seen <= track.last_seen or self.seconds - other.first_seen > BURIES_AFTER
                if (
                    is_another
                    and not other.detection.is_piece
                    and other.detection.found.corners is not None
                    and other.detection.found.contains(*track.place.center)
                ):
                    track.under = other
            if self.seconds - track.last_seen > COASTS_FOR and track.detection.contest:
                track.detection = replace(track.detection, contest=None, odds=np.empty(0))
        self._out_of_sight = [each for each in absent if each.name or self.seconds - each.last_seen < 2 * COASTS_FOR][
            -REMEMBERED:
        ]


def _outline_of(detection: Detection) -> Detection:
    """A detection without its reading."""
    found = detection.found
    return Detection(found, Proposal(found.outline, 1, found.corners is not None, mask=detection.region))


def _assignment(detections: list[Detection], tracks: list[Track], costs: np.ndarray) -> dict[Detection, Track]:
    """Pair detections with tracks, the cheapest pair first."""
    pairs = {}
    while costs.size and np.isfinite(costs.min()):
        row, column = np.unravel_index(costs.argmin(), costs.shape)
        pairs[detections[row]] = tracks[column]
        costs[row], costs[:, column] = np.inf, np.inf
    return pairs
