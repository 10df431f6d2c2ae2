"""Recognize every frame of several sources, one after another."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from cardcam.errors import CardcamError
from cardcam.progress import Progress, unwatched
from cardcam.recognition.recognizer import Recognizer
from cardcam.recognition.result import Result
from cardcam.recognition.tracking import Tracker
from cardcam.sources.source import Frame, Source
from cardcam.sources.stills import STILL_SUFFIXES, Stills, files_in

VIDEO_SUFFIXES = {".mp4", ".mov", ".avi", ".mkv", ".webm", ".m4v"}


def open_source(spec: str) -> Source:
    if Path(spec).suffix.lower() in STILL_SUFFIXES:
        return Stills(Path(spec))
    from cardcam.sources import opening

    return opening.open_source(spec)


def recognize_sources(
    recognizer: Recognizer, specs: Iterable[str], skip: Callable[[CardcamError], None], progress: Progress = unwatched
) -> Iterator[tuple[Frame, Result]]:
    """A folder stands for all its pictures and videos. A source that fails goes to `skip`, after the frames it had."""
    sources = [source for spec in specs for source in _unfolded(spec, skip)]
    for done, spec in enumerate(sources):
        progress(done, len(sources))
        try:
            with open_source(spec) as source:
                tracker = Tracker()
                for frame in source:
                    yield frame, recognizer.recognize(frame.picture, tracker if frame.moving else None)
        except CardcamError as error:
            skip(error)


def _unfolded(spec: str, skip: Callable[[CardcamError], None]) -> list[str]:
    if spec == "demo" or not os.path.isdir(spec):  # noqa: PTH112 - Path.is_dir raises on a long URL.
        return [spec]
    try:
        files = files_in(Path(spec), STILL_SUFFIXES | VIDEO_SUFFIXES)
    except CardcamError as error:
        skip(error)
        return []
    if not files:
        skip(CardcamError(f"There are no pictures or videos in {spec}; choose another folder."))
    return [str(file) for file in files]
