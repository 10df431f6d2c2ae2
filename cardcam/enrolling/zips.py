"""Reading zips within limits. Nothing is ever unpacked to disk."""

import io
import shutil
import sys
import zipfile
from pathlib import Path, PurePosixPath

from cardcam.errors import CardcamError

MAX_ZIP_ENTRIES = 50_000  # an exported gallery of 10,000 classes, with a few snapshots each
MAX_ZIP_BYTES = 16 * 2**30  # unpacked, in all
MAX_ZIP_PICTURE_BYTES = 256 * 2**20  # unpacked; a 48-megapixel bitmap takes 144 MB
_MAX_DIRECTORY_BYTES = 32 * 2**20  # room for long names in every entry
_ENTRY_MARK = b"PK\x01\x02"
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # flags of an entry
_MADE_ON_WINDOWS = (0, 10, 11, 14)  # FAT, NTFS by two conventions, and VFAT
_DOS_CODE_PAGE = "oem" if sys.platform == "win32" else "cp437"


class Zips:
    """Keeps the zip that was used last open, and no other: a folder may hold more than a process may open."""

    def __init__(self) -> None:
        self._open: tuple[Path, io.FileIO, zipfile.ZipFile] | None = None

    def members(self, path: Path) -> dict[PurePosixPath, zipfile.ZipInfo]:
        """The files in a zip."""
        entries = self._archive(path).infolist()
        if sum(entry.file_size for entry in entries) > MAX_ZIP_BYTES:
            raise _too_much(path)
        return {_member_path(entry): entry for entry in entries if not entry.filename.endswith("/")}

    def unpack(self, path: Path, entry: zipfile.ZipInfo, origin: str) -> bytes:
        if entry.file_size > MAX_ZIP_PICTURE_BYTES:
            raise CardcamError(f"{origin} is larger than {MAX_ZIP_PICTURE_BYTES // 2**20} MB; save a smaller copy.")
        # Only these two are unpacked piece by piece, so that an entry cannot outgrow the size it declares.
        if entry.flag_bits & _ENCRYPTED or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise CardcamError(f"{origin} is encrypted or packed in a rare way; unpack the zip and use the folder.")
        content = io.BytesIO()
        try:
            with self._archive(path).open(entry) as member:
                shutil.copyfileobj(member, content)
        except Exception as error:  # zipfile passes on zlib's errors, and several of Python's own.
            raise CardcamError(f"{origin} is damaged; download or pack the zip again.") from error
        return content.getvalue()

    def close(self) -> None:
        if self._open:
            self._open[1].close()
        self._open = None

    def _archive(self, path: Path) -> zipfile.ZipFile:
        if not self._open or self._open[0] != path:
            self.close()
            file = _ModestReads(path)
            try:
                self._open = path, file, zipfile.ZipFile(file)
            except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
                raise CardcamError(f"{path} is damaged or not a zip; download or pack it again.") from error
            finally:
                if not self._open:
                    file.close()
        return self._open[2]


class _ModestReads(io.FileIO):
    """zipfile reads a zip's whole directory at once, and takes seconds to parse a million entries."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > _MAX_DIRECTORY_BYTES:
            raise _too_much(self.name)
        data = super().read(size)
        if data.count(_ENTRY_MARK) > MAX_ZIP_ENTRIES:
            raise _too_much(self.name)
        return data


def _too_much(path: object) -> CardcamError:
    limit = f"{MAX_ZIP_ENTRIES:,} files or {MAX_ZIP_BYTES // 2**30} GB"
    return CardcamError(f"{path} holds more than {limit}; unpack it and use the folder.")


def _member_path(entry: zipfile.ZipInfo) -> PurePosixPath:
    name = entry.filename
    # Some Windows programs add the name in UTF-8, which zipfile prefers from Python 3.12 on.
    replaced = name.replace("\\", "/") != entry.orig_filename.replace("\\", "/")
    # macOS and Linux write UTF-8 without the flag; Explorer writes a code page.
    if not (entry.flag_bits & _UTF8_NAME or replaced):
        encoding = _DOS_CODE_PAGE if entry.create_system in _MADE_ON_WINDOWS else "utf-8"
        name = name.encode("cp437", "replace").decode(encoding, "surrogateescape")
    return PurePosixPath(name.replace("\\", "/"))
