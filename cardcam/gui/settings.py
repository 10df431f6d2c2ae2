"""What the window remembers between runs."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from cardcam.folders import data_folder


@dataclass(frozen=True)
class Remembered:
    source: str = "demo"
    """Never holds a password."""
    camera: str = ""
    """The last camera that gave a picture, as `camera:N`; empty until one has."""
    gallery: str = ""
    own_gallery: str = ""
    """The last gallery that was not the demo's."""
    recent_galleries: list[str] = field(default_factory=list)
    region: list[float] = field(default_factory=list)
    """Of that camera: left, top, width and height as shares of the picture, or empty for all of it."""
    zones: list[str] = field(default_factory=list)
    """As `--zone` takes them."""
    mirror: bool = False
    speak: bool = False
    chime: bool = True
    kiosk_title: str = ""
    kiosk_invitation: str = ""
    theme: str = "system"
    geometry: str = ""
    side_width: int = 360


class Settings:
    """Written after every change, off the GUI thread. A file that cannot be read or written costs only the memory.

    On Windows, a program that has the file open can keep it from being replaced, or even read.
    """

    def __init__(self) -> None:
        self._path = data_folder() / "settings.json"
        self._draft = self._path.with_suffix(".new")
        self._writer = ThreadPoolExecutor(1, "cardcam settings")
        self._changes: dict[str, Any] = {}
        self.now = Remembered()
        with suppress(OSError):
            self.now = self._read()

    def remember(self, **changes: Any) -> None:
        if changes := {key: value for key, value in changes.items() if value != getattr(self.now, key)}:
            self.now = replace(self.now, **changes)
            self._changes = self._changes | changes
            with suppress(RuntimeError):  # after `close`
                self._writer.submit(self._write, self._changes)

    def close(self) -> None:
        self._writer.shutdown(wait=False)

    def _read(self) -> Remembered:
        """A whole draft is one that could not take the file's place, so it is the newer."""
        for path in (self._draft, self._path):
            with suppress(FileNotFoundError, ValueError, AttributeError):
                saved = json.loads(path.read_bytes())
                usual = asdict(Remembered())
                read = Remembered(**{key: saved[key] for key in usual if type(saved.get(key)) is type(usual[key])})
                read.recent_galleries[:] = map(str, read.recent_galleries)
                return read
        return Remembered()

    def _write(self, changes: dict[str, Any]) -> None:
        """Only this run's changes: what could not be read at the start must not be overwritten with defaults."""
        with suppress(OSError):
            remembered = replace(self._read(), **changes)
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._draft.write_text(json.dumps(asdict(remembered), indent=2), encoding="ascii")
            self._draft.replace(self._path)
