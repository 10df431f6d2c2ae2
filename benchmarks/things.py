"""Solid things: a still beside one plain pass of their backbone, and a large gallery beside a small one."""

import time
from collections.abc import Callable
from random import Random
from statistics import median
from typing import TypeVar

import cv2
import numpy as np

from benchmarks.figures import Figure, Findings, Plan
from cardcam.gallery.model import Gallery, GalleryClass, take_snapshot
from cardcam.imaging.arrays import Picture, Points
from cardcam.imaging.found import FoundObject
from cardcam.recognition.recognizer import Recognizer
from cardcam.sources.demo import art
from cardcam.sources.demo.table import SIZE
from cardcam.things.search import FRAME_PATCHES, survey_of

T = TypeVar("T")

_FEW = 5
_RADIUS, _HEIGHT, _LID = 110, 300, 30  # pixels of a tin; its lid is seen at a slant
_WALL, _TABLE = (190, 200, 205), (90, 130, 170)


def things(plan: Plan) -> Findings:
    """A drawn tin with a printed label, turned up to 15° from how it was enrolled, anywhere in a frame of 1280×720.

    Times are those of the processor, since the backbone has a thread of its own. A plain pass shows it the whole frame.
    """
    many = plan.size(500, 8)
    classes = tuple(map(_enrolled, range(many)))
    large = Recognizer(Gallery(classes))
    small = Recognizer(Gallery(classes[:_FEW]), earlier=large)
    chance, times, right = Random(0), [], np.zeros(2, int)
    for number in range(plan.size(20, 2)):
        seed, center = number % _FEW, (chance.randrange(300, 980), chance.randrange(300, 480))
        picture = _tin(seed, center, chance.uniform(-15, 15))[0]
        results, stills = zip(*(_spent(each.recognize, picture) for each in (small, large)), strict=True)
        times.append((_spent(survey_of, picture)[1], *stills))
        right += [[each.label for each in result.objects] == [classes[seed].name] for result in results]
    one_pass, among_few, among_many = map(median, zip(*times, strict=True))
    few = f"{among_few:.0f} ms against {one_pass:.0f} for {FRAME_PATCHES} patches; {right[0]} of {len(times)} right"
    more = f"{among_many:.0f} ms; {right[1]} of {len(times)} right"
    return Findings(
        [
            Figure("A solid thing over a pass of the backbone", among_few / one_pass, "×", at_most=3, detail=few),
            Figure(f"{many} things: time over that of {_FEW}", among_many / among_few, "×", at_most=1.25, detail=more),
        ]
    )


def _spent(work: Callable[[Picture], T], picture: Picture) -> tuple[T, float]:
    """The answer, and the milliseconds that all threads spent on it."""
    start = time.process_time()
    return work(picture), 1000 * (time.process_time() - start)


def _enrolled(seed: int) -> GalleryClass:
    picture, outline = _tin(seed, (SIZE[0] // 2, SIZE[1] // 2), 0)
    return GalleryClass(f"Tin {seed}", (take_snapshot(picture, FoundObject.of(outline, solid=True)),))


def _tin(seed: int, center: tuple[int, int], degrees: float) -> tuple[Picture, Points]:
    """On a table before a wall, and its outline."""
    picture = np.full((*SIZE[::-1], 3), _TABLE, np.uint8)
    picture[: SIZE[1] // 3] = _WALL
    rows, columns = np.indices((_HEIGHT + _LID, 2 * _RADIUS), np.float32)
    around = np.arcsin((columns + 0.5) / _RADIUS - 1)
    down = rows - _LID * np.cos(around)
    label = cv2.resize(art.generated_card(seed), (2 * _RADIUS, _HEIGHT), interpolation=cv2.INTER_AREA)
    along = ((around + np.radians(degrees)) / 2.4 + 0.5) * label.shape[1]
    body = cv2.remap(label, along.astype(np.float32), down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    light = 0.4 + 0.6 * np.cos(around + 0.3).clip(0)
    left, top = center[0] - _RADIUS, center[1] - _HEIGHT // 2
    shows = (down >= 0) & (down < _HEIGHT)
    picture[top : top + _HEIGHT + _LID, left : left + 2 * _RADIUS][shows] = (body * light[..., None])[shows]
    for inset, gray in ((0, 215), (5, 160)):
        axes = (_RADIUS - inset, _LID - inset)
        cv2.ellipse(picture, (center[0], top), axes, 0, 0, 360, (gray,) * 3, cv2.FILLED, cv2.LINE_AA)
    ends = [cv2.ellipse2Poly((center[0], y), (_RADIUS, _LID), 0, 0, 360, 10) for y in (top, top + _HEIGHT)]
    return picture, cv2.convexHull(np.concatenate(ends)).reshape(-1, 2).astype(np.float32)
