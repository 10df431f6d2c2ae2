"""From users' text to the name of a file or folder."""

import re
import unicodedata

from cardcam.sources.stills import is_clutter

_NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.+|[. ]$')
_WINDOWS_DEVICE = re.compile(r"^(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[0-9¹²³])(?= *(\.|$))", re.IGNORECASE)
_MAX_FILE_NAME_BYTES = 200  # of 255, leaving room for a number and a suffix


def file_name(text: str) -> str:
    """A name like `text` that every system allows and shows."""
    return FileNames().take(text)


class FileNames:
    """Gives names for one folder, each differing from the earlier ones by more than case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._copies: dict[str, int] = {}

    def take(self, text: str) -> str:
        short = text.encode(errors="replace")[:_MAX_FILE_NAME_BYTES].decode(errors="ignore")
        name = base = _WINDOWS_DEVICE.sub(r"\1_", _NOT_IN_FILE_NAMES.sub("_", short))
        while _folded(name) in self._taken or is_clutter(name):
            copy = self._copies[_folded(base)] = self._copies.get(_folded(base), 1) + 1
            name = f"{base} ({copy})"
        self._taken.add(_folded(name))
        return name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).upper().casefold()
