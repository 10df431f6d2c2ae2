"""Which pictures a file, folder or zip holds, and which class each is filed under."""

import zipfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from cardcam.errors import CardcamError, reason
from cardcam.sources.stills import STILL_SUFFIXES, files_in, is_clutter, natural_order

MAX_ZIP_ENTRIES = 50_000  # an exported gallery of 10,000 classes, with a few snapshots each
MAX_ZIP_BYTES = 16 * 2**30  # unpacked, in all
MAX_ZIP_PICTURE_BYTES = 256 * 2**20  # unpacked; a 48-megapixel bitmap takes 144 MB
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


def labelled_pictures(
    paths: Iterable[Path], open_zips: ExitStack, skip: Callable[[str], None]
) -> list[LabelledPicture]:
    """List pictures without decoding any. Their zips stay open as long as `open_zips` does."""
    pictures: list[LabelledPicture] = []

    def take(path: Path, label: str | None) -> None:
        try:
            if path.is_dir():
                files = files_in(path, STILL_SUFFIXES | {".zip"})
                if not files:
                    raise CardcamError(f"There are no pictures in {path}; choose a folder of JPEG, PNG or HEIC files.")
                for file in files:
                    take(file, None if file.parent == path else file.parent.name)
            elif path.suffix.lower() == ".zip":
                pictures.extend(_zipped_pictures(path, open_zips))
            else:
                pictures.append(LabelledPicture(label or path.stem, str(path), lambda: path, loose=not label))
        except CardcamError as error:
            skip(str(error))
        except OSError as error:
            skip(f"{path} cannot be opened ({reason(error)}); check the name and permissions.")

    for path in paths:
        take(path, None)
    return pictures


def _zipped_pictures(path: Path, open_zips: ExitStack) -> list[LabelledPicture]:
    try:
        archive = open_zips.enter_context(zipfile.ZipFile(path))
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise CardcamError(f"{path} is damaged or not a zip; download or pack it again.") from error
    entries = archive.infolist()
    if len(entries) > MAX_ZIP_ENTRIES or sum(entry.file_size for entry in entries) > MAX_ZIP_BYTES:
        limit = f"{MAX_ZIP_ENTRIES:,} files or {MAX_ZIP_BYTES // 2**30} GB"
        raise CardcamError(f"{path} holds more than {limit}; unpack it and enroll the folder.")
    members = {
        member: entry
        for entry in entries
        if (member := _member_path(entry)).suffix.lower() in STILL_SUFFIXES
        and not (entry.is_dir() or any(map(is_clutter, member.parts)))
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
            partial(_unpack, archive, members[member], f"{member} in {path}"),
        )
        for member in sorted(members, key=natural_order)
    ]


def _member_path(entry: zipfile.ZipInfo) -> PurePosixPath:
    name = entry.filename
    if not entry.flag_bits & 0x800:  # macOS and Linux write UTF-8 names without setting the flag that says so.
        name = name.encode("cp437", "replace").decode(errors="surrogateescape")
    return PurePosixPath(name.replace("\\", "/"))


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, origin: str) -> bytes:
    if entry.file_size > MAX_ZIP_PICTURE_BYTES:
        raise CardcamError(f"{origin} is larger than {MAX_ZIP_PICTURE_BYTES // 2**20} MB; save a smaller copy.")
    # Only these two are unpacked piece by piece, so that an entry cannot outgrow the size it declares.
    if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise CardcamError(f"{origin} is encrypted or packed in an unusual way; unpack the zip and enroll the folder.")
    try:
        with archive.open(entry) as member:
            return member.read(entry.file_size)
    except Exception as error:  # zipfile passes on zlib's errors, and several of Python's own.
        raise CardcamError(f"{origin} is damaged; download or pack the zip again.") from error
