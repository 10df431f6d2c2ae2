"""Hold and turn: collect the different sides of a thing from the frames in which it is turned."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from cardcam.enrolling.outlining import Region, window_of
from cardcam.errors import CardcamError
from cardcam.gallery.model import Snapshot, take_snapshot
from cardcam.imaging.arrays import Picture
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import overlap
from cardcam.progress import Progress, unwatched
from cardcam.sources.source import Frame
from cardcam.sources.stills import STILL_SUFFIXES
from cardcam.sources.video_format import VIDEO_SUFFIXES
from cardcam.things.download import weights_path
from cardcam.things.sides import Sides
from cardcam.things.subject import thing_in

TURNING_SECONDS = 10  # before a camera
LOOK_EVERY = 0.33  # seconds
MOST_LOOKS = 90  # at a long clip, they are farther apart
MOST_SIDES = 12
SAME_THING = 0.25  # intersection over union, from one look to the next
_SHARPNESS_WIDTH = 320  # pixels


@dataclass
class _Thing:
    """What has been outlined in about one place, look after look."""

    place: FoundObject
    looks: int = 0
    kept: list[Snapshot] = field(default_factory=list)
    sides: Sides = field(default_factory=lambda: Sides(()))


def collect_sides(
    frames: Iterable[Frame], region: Region | None = None, look_every: float = LOOK_EVERY
) -> Iterator[tuple[Snapshot, ...]]:
    """After each look, the sides so far of the thing that is being turned. Raises ModelMissing.

    Now and then something else in the room is outlined instead. That shows only one side, and so is left out.
    """
    things: list[_Thing] = []
    for _, moment in groupby(frames, lambda frame: frame.seconds // look_every):
        picture = max((_cut(frame.picture, region) for frame in moment), key=_sharpness)
        if found := thing_in(picture):
            thing = max(things, key=lambda each: overlap(each.place.hull, found.hull), default=None)
            if thing is None or overlap(thing.place.hull, found.hull) < SAME_THING:
                things.append(thing := _Thing(found))
            thing.place, thing.looks = found, thing.looks + 1
            if len(thing.kept) < MOST_SIDES and thing.sides.add(snapshot := take_snapshot(picture, found)):
                thing.kept.append(snapshot)
        if things:
            yield tuple(max(things, key=lambda each: (len(each.kept), each.looks)).kept)


def clips_among(paths: Sequence[Path]) -> list[Path]:
    """The videos, but not those that a phone saves beside a photograph of the same name."""
    photographs = {path.with_suffix("") for path in paths if path.suffix.lower() in STILL_SUFFIXES}
    videos = [path for path in paths if path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir()]
    return [path for path in videos if path.with_suffix("") not in photographs]


def sides_in_clip(path: Path, progress: Progress = unwatched) -> tuple[Snapshot, ...]:
    """The sides of the thing that is turned in a video file."""
    from cardcam.sources.video import Video  # FFmpeg loads only for those who need it

    def frames(video: Video) -> Iterator[Frame]:
        for frame in video:
            progress(frame.index, video.length or 0)
            yield frame

    with Video(path) as video:
        weights_path(progress)
        seconds = (video.length or 0) / (video.fps or 1)
        collected = [(), *collect_sides(frames(video), look_every=max(LOOK_EVERY, seconds / MOST_LOOKS))]
    if not collected[-1]:
        raise CardcamError(f"{path} shows no thing; film it from nearer, and turn it slowly.")
    return collected[-1]


def new_sides(snapshots: Iterable[Snapshot], enrolled: Sequence[Snapshot]) -> list[Snapshot]:
    """Those that add something to what a class has already."""
    return list(filter(Sides(enrolled).add, snapshots) if enrolled else snapshots)


def _cut(picture: Picture, region: Region | None) -> Picture:
    left, top, width, height = window_of(region, (picture.shape[1], picture.shape[0]))
    return np.ascontiguousarray(picture[top : top + height, left : left + width])


def _sharpness(picture: Picture) -> float:
    step = max(picture.shape[1] // _SHARPNESS_WIDTH, 1)
    return float(cv2.Laplacian(np.ascontiguousarray(picture[::step, ::step, 1]), cv2.CV_32F).var())
