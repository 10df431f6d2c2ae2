"""Recognize every frame of several sources, one after another."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from cardcam.errors import CardcamError
from cardcam.progress import Progress, unwatched
from cardcam.recognition.recognizer import Recognizer
from cardcam.recognition.result import Result
from cardcam.recognition.tracker import Tracker
from cardcam.recognition.zones import Zones
from cardcam.sources.demo.source import DEMO_SPECS
from cardcam.sources.opening import open_source
from cardcam.sources.reconnecting import spells
from cardcam.sources.source import Frame
from cardcam.sources.stills import STILL_SUFFIXES, files_in
from cardcam.sources.video_format import VIDEO_SUFFIXES


def recognize_sources(
    recognizer: Recognizer,
    specs: Iterable[str],
    skip: Callable[[str], None],
    progress: Progress = unwatched,
    zones: Zones | None = None,
) -> Iterator[tuple[Frame, Result]]:
    """A folder stands for all its pictures and videos. `skip` is told of a source that fails, after the frames it had.

    A camera or stream that fails is reconnected until it works. Progress counts sources, or the frames of the only one.
    """

    def recognize(frame: Frame, tracker: Tracker) -> Result:
        return recognizer.recognize(frame, tracker if frame.moving else None, zones=zones)

    return results_of(recognize, specs, skip, progress)


def results_of(
    recognize: Callable[[Frame, Tracker], Result], specs: Iterable[str], skip: Callable[[str], None], progress: Progress
) -> Iterator[tuple[Frame, Result]]:
    """`recognize_sources` for a caller that has its own way with a frame, such as a region of interest."""
    sources = [source for spec in specs for source in _unfolded(spec, skip)]
    for done, spec in enumerate(sources):
        try:
            with open_source(spec) as source:
                for frames in spells(source, skip):
                    tracker = Tracker(live=source.live)
                    for frame in frames:
                        progress(*((done, len(sources)) if len(sources) > 1 else (frame.index, source.length or 0)))
                        yield frame, recognize(frame, tracker)
                if source.warning:
                    skip(source.warning)
        except CardcamError as error:
            skip(str(error))


def _unfolded(spec: str, skip: Callable[[str], None]) -> list[str]:
    if spec in DEMO_SPECS or not os.path.isdir(spec):  # noqa: PTH112 - Path.is_dir raises on a long URL.
        return [spec]
    try:
        files = files_in(Path(spec), STILL_SUFFIXES | VIDEO_SUFFIXES, skip)
    except CardcamError as error:
        skip(str(error))
        return []
    if not files:
        skip(f"There are no pictures or videos in {spec}; choose another folder.")
    return [str(file) for file in files]
