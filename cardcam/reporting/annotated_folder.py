"""The folder that `--annotate` fills."""

import hashlib
import os
import re
import uuid
from pathlib import Path

from cardcam.enrolling.file_names import FileNames
from cardcam.recognition.result import Result
from cardcam.reporting.annotate import annotate
from cardcam.reporting.labels import Labeller
from cardcam.reporting.outputs import start_of, write_signed_picture
from cardcam.sources.demo.source import DEMO_SPECS
from cardcam.sources.source import Frame

_SIGNATURE = re.compile(rb"cardcam annotation of [0-9a-f]{64}")


class AnnotatedFolder:
    """Saves b.jpg as b-annotated.jpg, and a video's frames as clip-annotated/000000.jpg.

    A name that holds anything but an earlier result for the same source gets a number.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._names = FileNames()
        self._labeller = Labeller()
        self._places: dict[tuple[str, int], tuple[Path, bytes]] = {}
        self._earlier: dict[bytes, Path] = {}  # what was passed on the way to a free name, by signature

    def save(self, frame: Frame, result: Result) -> None:
        key = frame.source, _page(frame)
        if key not in self._places:
            signature = _signature(frame)
            self._places[key] = self._place_for(frame, signature), signature
        place, signature = self._places[key]
        labeller = self._labeller if frame.moving else None
        write_signed_picture(_file_in(place, frame), annotate(frame.picture, result, labeller), signature)

    def _place_for(self, frame: Frame, signature: bytes) -> Path:
        """A still's file, or a moving source's folder."""
        while signature not in self._earlier:
            name = self._names.take(Path(frame.source).stem or "source")
            place = self._folder / f"{name}-annotated{'' if frame.moving else '.jpg'}"
            if not os.path.lexists(place):
                return place
            if signed := _SIGNATURE.search(start_of(_file_in(place, frame))):
                self._earlier[signed[0]] = place
        return self._earlier[signature]


def _page(frame: Frame) -> int:
    """Each page of a file of stills is a picture of its own."""
    return 0 if frame.moving else frame.index


def _file_in(place: Path, frame: Frame) -> Path:
    return place / f"{frame.index:06}.jpg" if frame.moving else place


def _signature(first: Frame) -> bytes:
    """The path is not enough: a memory card reuses its file names, and a camera never shows the same twice."""
    try:
        origin = f"{os.path.realpath(first.source)} {Path(first.source).stat().st_size}"
    except OSError:
        origin = first.source if first.source in DEMO_SPECS else uuid.uuid4().hex
    digest = hashlib.sha256(os.fsencode(f"{origin} {_page(first)}"))
    digest.update(first.picture.tobytes())
    return f"cardcam annotation of {digest.hexdigest()}".encode()
