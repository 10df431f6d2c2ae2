"""One frame's way: follow what is tracked, propose, rank, fit, judge, choose, and track."""

from dataclasses import replace

import cv2
import numpy as np

from cardcam.finding.survey import coincide, glance, survey
from cardcam.imaging.geometry import box_around, overlap, shared_area
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.window import Sight
from cardcam.recognition.choice import choose
from cardcam.recognition.detection import Detection
from cardcam.recognition.following import Look
from cardcam.recognition.search import THOROUGH, Effort, Search
from cardcam.recognition.tracking import KEYPOINTS_EVERY, LOOK_EVERY, Track, Tracker
from cardcam.recognition.verifier import Verifier

LOST = 0.5  # correlations with an object's last look: below this it is gone,
CHANGED = 0.9  # below this it is checked out of turn,
UNCHANGED = 0.997  # and above this not even in its turn, since no twin is so alike
LIVE_FAILURES = 3


def tracks_in(pyramid: Pyramid, verifier: Verifier | None, tracker: Tracker) -> list[Track]:
    """The frame's objects, largest first. Without a verifier, they are only outlined."""
    shown = [track for track in tracker.tracks if not track.misses]
    origins: dict[Detection, Track] = {}
    for track in sorted(shown, key=lambda track: -track.number):  # of two in one place, the newcomer lies on top
        detection = _followed(track, pyramid, verifier, tracker)
        if detection and not any(overlap(detection.found.hull, other.found.hull) > 0.8 for other in origins):
            origins[detection] = track

    detections = list(origins)
    outlined = [each for each in origins if not each.explains]
    if len(origins) < max(len(shown), 1) or tracker.frame % LOOK_EVERY == 0:
        seen, settled = glance(pyramid), [each for each in origins if each.explains]
        search = Search(verifier, pyramid, settled, [place for _, place in tracker.failed]) if verifier else None
        if not (search and search.is_done_with(seen)):
            seen = survey(pyramid, glanced=seen)
            if search:
                live = Effort(LIVE_FAILURES, tracker.frame % KEYPOINTS_EVERY == 0)
                search.run(seen, live if tracker.frame else THOROUGH)
        if search:
            tracker.failed += [(tracker.frame, place) for place in search.failed[len(tracker.failed) :]]
            detections += search.detections
        explained = [each.found.hull for each in detections if each.explains]
        plain = [each for each in seen.objects if not any(coincide(each.hull, other) for other in explained)]
        outlined = [search.outlined(each) if search else Detection.of(each, None, Sight(pyramid)) for each in plain]

    return tracker.update(
        [(origins.get(each), _track(each, origins.get(each), pyramid)) for each in choose(detections, outlined)]
    )


def _followed(track: Track, pyramid: Pyramid, verifier: Verifier | None, tracker: Tracker) -> Detection | None:
    """The same object in this frame, checked if it is due; None if it is lost."""
    corners, likeness = track.look.found_in(pyramid, track.corners + track.step)
    if likeness < CHANGED and not track.is_resting:  # it may have been put down
        corners, likeness = max(
            (corners, likeness),
            track.look.found_in(pyramid, track.corners + track.step / 3),
            key=lambda found: found[1],
        )
    before = track.detection
    if likeness < LOST and not before.named:
        return None
    corners = corners if likeness >= (CHANGED if track.is_resting else LOST) else track.corners + track.step
    motion = cv2.getPerspectiveTransform(track.corners, corners)
    if likeness > UNCHANGED or (likeness > CHANGED and not (before.explains and tracker.is_due(track))):
        track.age, track.doubted = track.age + 1, False
        track.step = np.subtract(corners, track.corners).mean(axis=0)
        track.corners, track.detection = corners, before.moved(motion, pyramid.size)
        return track.detection
    if not (verifier and before.explains):
        return None
    moved = before.moved(motion, pyramid.size)
    lying_on_it = [
        hull
        for other in tracker.tracks
        if other is not track
        and not other.misses
        and other.detection.explains
        and shared_area(hull := other.detection.found.hull, moved.found.hull)
        if (track.is_resting and other.number > track.number)
        or any(overlap(hull, cover) > 0.6 for cover in before.covers)
    ]
    moved = replace(moved, covers=tuple(lying_on_it))
    again = verifier.checked(moved, pyramid, resting=track.is_resting, doubted=track.doubted)
    if again is moved:  # partly hidden for now
        track.doubted = True
        return before
    # Where it was not surely followed, another name must come from a fresh search.
    return (
        again
        if again.explains and (likeness > CHANGED or (again.named and again.template == before.template))
        else None
    )


def _track(detection: Detection, earlier: Track | None, pyramid: Pyramid) -> Track:
    if earlier and earlier.detection is detection:
        return earlier
    found = detection.found
    corners = box_around(found.outline) if found.corners is None else found.corners
    return Track(0, detection, corners, Look.at(Sight(pyramid, detection.covers), corners))
