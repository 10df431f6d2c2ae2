"""Which pictures a file, folder or zip holds, and which class each is filed under."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cardcam.enrolling.zips import Zips
from cardcam.errors import CardcamError, unopenable
from cardcam.sources.stills import STILL_SUFFIXES, files_in, is_clutter, natural_order

_SAMPLES = "-samples"  # Teachable Machine's download of the class Cat is Cat-samples.zip


@dataclass(frozen=True)
class LabelledPicture:
    label: str
    origin: str
    """Where it is, for messages."""
    content: Callable[[], Path | bytes]
    """For `read_picture`."""
    loose: bool = False
    """Whether it is in no class's folder or zip, so that its own stem is the label."""


def labelled_pictures(paths: Iterable[Path], zips: Zips, skip: Callable[[str], None]) -> list[LabelledPicture]:
    """List pictures without decoding any. Close `zips` once they are read."""
    pictures: list[LabelledPicture] = []

    def take(path: Path, label: str | None) -> None:
        try:
            if path.is_dir():
                files = files_in(path, STILL_SUFFIXES | {".zip"}, skip)
                if not files:
                    raise CardcamError(f"There are no pictures in {path}; choose a folder of JPEG, PNG or HEIC files.")
                for file in files:
                    take(file, None if file.parent == path else file.parent.name)
            elif path.suffix.lower() == ".zip":
                pictures.extend(_zipped_pictures(path, zips))
            else:
                pictures.append(LabelledPicture(label or path.stem, str(path), lambda: path, loose=not label))
        except CardcamError as error:
            skip(str(error))
        except OSError as error:
            skip(str(unopenable(path, error)))

    for path in paths:
        take(path, None)
    return pictures


def _zipped_pictures(path: Path, zips: Zips) -> list[LabelledPicture]:
    members = {
        member: entry
        for member, entry in zips.members(path).items()
        if member.suffix.lower() in STILL_SUFFIXES and not any(map(is_clutter, member.parts))
    }
    if not members:
        raise CardcamError(f"There are no pictures in {path}; choose a zip of JPEG, PNG or HEIC files.")
    # Zipping one folder puts every picture in that folder; only several folders are several classes.
    several = len({member.parent for member in members}) > 1
    own_label = path.stem.removesuffix(_SAMPLES) or path.stem
    return [
        LabelledPicture(
            member.parent.name if several and member.parent.name else own_label,
            f"{member} in {path}",
            partial(zips.unpack, path, members[member], f"{member} in {path}"),
        )
        for member in sorted(members, key=natural_order)
    ]
