"""One frame's way: follow what is tracked, propose, rank, fit, judge, choose, and track."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import cv2

from cardcam.finding.survey import coincide, glance, survey
from cardcam.imaging.arrays import Points
from cardcam.imaging.geometry import box_around, overlap, shared_area
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.window import Sight
from cardcam.recognition.choice import choose
from cardcam.recognition.detection import Detection
from cardcam.recognition.following import Followed, Look
from cardcam.recognition.search import STILL, WHOLE_CARD, Effort, Search
from cardcam.recognition.tracking import CHANGED, LOST, Track, Tracker
from cardcam.recognition.verifier import Verifier

LIVE_FAILURES = 2
LEAST_UNCOVERED, MOST_UNCOVERED = 0.12, 0.97  # of its print
SAME_PLACE, ITS_OWN = 0.8, 0.9  # intersections over union


def objects_in(pyramid: Pyramid, verifier: Verifier | None) -> list[Detection]:
    """In a still picture, largest first. Without a verifier, they are only outlined."""
    return _searched(pyramid, verifier, [], [], STILL)


def tracks_in(pyramid: Pyramid, verifier: Verifier | None, tracker: Tracker) -> list[Track]:
    """The same for the next frame of a moving source."""
    followed = tracker.followed(pyramid)
    due, origins = tracker.due(followed), dict[Detection, Track]()
    whole_cards = cache(
        lambda: [each.hull for each in survey(pyramid).objects if each.is_card and each.strength > WHOLE_CARD]
    )
    for track in sorted(followed, key=lambda track: -track.number):  # of two in one place, the newcomer lies on top
        detection = _again(track, followed[track], track in due, pyramid, verifier, tracker, whole_cards)
        if detection is None:
            tracker.reopen(track.detection.found.hull)
        elif detection.is_part or all(overlap(detection.found.hull, each.found.hull) < SAME_PLACE for each in origins):
            origins[detection] = track

    chosen = sorted(origins, key=lambda each: -each.found.area)
    thorough = tracker.wants_thorough_search(pyramid, chosen)
    if thorough or len(origins) < len(followed) or tracker.wants_search(pyramid, chosen):
        failed = [place for _, place in tracker.failed]
        chosen = _searched(pyramid, verifier, chosen, failed, Effort(LIVE_FAILURES, thorough))
        tracker.searched(pyramid, chosen, failed, thorough=thorough)
    elif due:
        chosen = choose(chosen, [each for each in chosen if not each.explains])
    return tracker.update([(origins.get(each), _track(each, origins.get(each), pyramid)) for each in chosen])


def _searched(
    pyramid: Pyramid, verifier: Verifier | None, known: Sequence[Detection], failed: list[Points], effort: Effort
) -> list[Detection]:
    """Places that hold nothing are added to `failed`."""
    if verifier is None:
        return choose(
            [], [Detection.of(each.on_edges(pyramid), None, Sight(pyramid)) for each in survey(pyramid).objects]
        )
    seen, search = glance(pyramid), Search(verifier, pyramid, [each for each in known if each.explains], failed)
    if not search.is_done_with(seen, effort):
        seen = survey(pyramid, glanced=seen)
        search.run(seen, effort)
    detections = [*known, *search.detections]
    explained = [each.claim for each in detections if each.explains]
    plain = [each for each in seen.objects if not any(coincide(each.hull, other) for other in explained)]
    return choose(detections, [search.outlined(each) for each in plain])


def _again(
    track: Track,
    now: Followed,
    due: bool,
    pyramid: Pyramid,
    verifier: Verifier | None,
    tracker: Tracker,
    whole_cards: Callable[[], list[Points]],
) -> Detection | None:
    """The same object in this frame, checked if it is due; None if it is lost."""
    before = track.detection
    if not before.named and now.change > (LOST if before.explains else CHANGED):
        return None
    expected = track.corners if track.is_resting else track.corners + track.step
    corners = now.corners if now.change < (CHANGED if track.is_resting else LOST) else expected
    uncovered = 0.0
    if before.named and track.is_resting and now.change > CHANGED / 3:
        # What lies in front drags the pose along, so it may well not have moved at all.
        share, place = max(
            ((track.look.uncovered_share(pyramid, each), each) for each in (track.corners, now.corners)),
            key=lambda pair: pair[0],
        )
        if share > LEAST_UNCOVERED and due and not (before.is_part or before.covers):
            others = [card for card in whole_cards() if overlap(card, before.found.hull) < ITS_OWN]
            share = track.look.uncovered_share(pyramid, place, others)
        if LEAST_UNCOVERED < share < MOST_UNCOVERED:
            uncovered, corners = share, place
    moved = before.moved(cv2.getPerspectiveTransform(track.corners, corners), pyramid.size)
    moved = replace(moved, uncovered=uncovered or 1.0)
    covers = () if before.is_part or not due else _lying_on(track, moved, tracker)
    if verifier and due and before.explains and (not uncovered or len(covers) > len(before.covers)):
        again = verifier.checked(replace(moved, covers=covers), pyramid, resting=track.is_resting)
        if again.named and again.template == before.template:
            return again
        if not uncovered:  # where it was not surely followed, another name must come from a fresh search
            return again if again.explains and now.change < CHANGED else None
        moved = replace(moved, covers=covers)
    track.move(corners, moved)
    return moved


def _lying_on(track: Track, moved: Detection, tracker: Tracker) -> tuple[Points, ...]:
    return tuple(
        hull
        for other in tracker.tracks
        if other is not track
        and not other.misses
        and other.detection.explains
        and shared_area(hull := other.detection.found.hull, moved.found.hull)
        if (track.is_resting and other.number > track.number and not other.detection.is_part)
        or any(overlap(hull, cover) > 0.6 for cover in moved.covers)
    )


def _track(detection: Detection, earlier: Track | None, pyramid: Pyramid) -> Track:
    if earlier and earlier.detection is detection:
        return earlier
    found = detection.found
    corners = box_around(found.outline) if found.corners is None else found.corners
    if detection.best and detection.is_part:  # the rest of it is hidden, and may move
        corners = detection.best.fit.pose.corners
    return Track(0, detection, corners, Look.at(Sight(pyramid, detection.covers), corners, piece=detection.is_part))
