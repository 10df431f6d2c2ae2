"""From users' text to the name of a file or folder."""

import re
import unicodedata

from cardcam.sources.stills import is_clutter

_NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.+|[. ]$')
_WINDOWS_DEVICE = re.compile(r"^(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[0-9¹²³])(?= *(\.|$))", re.IGNORECASE)
_MAX_FILE_NAME_BYTES = 200  # of 255, leaving room for a number and a suffix


def file_name(text: str, taken: set[str]) -> str:
    """A name like `text` that every system allows and shows, and that differs from earlier ones by more than case."""
    short = text.encode(errors="replace")[:_MAX_FILE_NAME_BYTES].decode(errors="ignore")
    name = base = _WINDOWS_DEVICE.sub(r"\1_", _NOT_IN_FILE_NAMES.sub("_", short))
    copy = 1
    while (key := unicodedata.normalize("NFKC", name).upper().casefold()) in taken or is_clutter(name):
        copy += 1
        name = f"{base} ({copy})"
    taken.add(key)
    return name
