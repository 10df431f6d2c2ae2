"""From what the user typed to a source."""

import os
from numbers import Integral
from pathlib import Path

from cardcam.errors import CardcamError
from cardcam.imaging.given import described
from cardcam.sources.addresses import public_name, scheme_of
from cardcam.sources.camera import Camera
from cardcam.sources.demo.source import DEMO_SPECS, Demo
from cardcam.sources.image_file import is_picture
from cardcam.sources.source import Source
from cardcam.sources.stills import STILL_SUFFIXES, Stills
from cardcam.sources.video_format import VIDEO_SUFFIXES

CAMERA_PREFIX = "camera:"


def open_source(spec: str | int | os.PathLike[str], *, endless: bool = False) -> Source:
    """Open an image, a folder of images, a video, a stream URL, `camera:N`, `demo` or `demo:pictures`.

    This may block for seconds. The demo ends after one round of its scenes, unless `endless`.
    """
    spec = _as_text(spec)
    if spec in DEMO_SPECS:
        return Demo(spec, endless=endless)
    if spec.startswith(CAMERA_PREFIX) and spec == public_name(spec):
        number = spec.removeprefix(CAMERA_PREFIX)
        if not (number.isdecimal() and len(number) < 5):
            raise CardcamError(f"{spec} names no camera; write camera:N, with a number that `cardcam cameras` lists.")
        return Camera(int(number))
    if scheme_of(spec):
        from cardcam.sources.stream import Stream  # FFmpeg loads only for those who need it

        return Stream(spec)
    path = Path(spec)
    if not (spec and (os.path.isfile(spec) or os.path.isdir(spec))):  # noqa: PTH112, PTH113 (Path's may raise)
        raise CardcamError(f"There is no file or folder called {public_name(spec)}; check the name.")
    if path.is_dir() or _is_still(path):
        return Stills(path)
    from cardcam.sources.video import Video

    return Video(path)


def _as_text(spec: object) -> str:
    """A number is a camera, as in OpenCV."""
    if isinstance(spec, Integral):
        return f"{CAMERA_PREFIX}{spec}"
    if isinstance(spec, str | os.PathLike):
        return os.fspath(spec)
    raise CardcamError(f"The source is {described(spec)}; give a file, a folder, a camera's number, a URL or 'demo'.")


def _is_still(path: Path) -> bool:
    """FFmpeg would play a picture with an odd suffix too, but ignore its orientation and color profile."""
    if (suffix := path.suffix.lower()) in STILL_SUFFIXES | VIDEO_SUFFIXES:
        return suffix in STILL_SUFFIXES
    return is_picture(path)
