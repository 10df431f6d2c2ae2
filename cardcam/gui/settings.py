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
    mirror: bool = False
    theme: str = "system"
    geometry: str = ""
    side_width: int = 360


class Settings:
    """Written after every change, off the GUI thread. A file that cannot be read or written costs only the memory."""

    def __init__(self) -> None:
        self._path = data_folder() / "settings.json"
        self._writer = ThreadPoolExecutor(1, "cardcam settings")
        self.now = Remembered()
        with suppress(OSError, ValueError, AttributeError):
            saved = json.loads(self._path.read_bytes())
            fit = {key: saved[key] for key, usual in asdict(self.now).items() if type(saved.get(key)) is type(usual)}
            self.now = Remembered(**fit)
            self.now.recent_galleries[:] = map(str, self.now.recent_galleries)

    def remember(self, **changes: Any) -> None:
        if (changed := replace(self.now, **changes)) != self.now:
            self.now = changed
            with suppress(RuntimeError):  # after `close`
                self._writer.submit(self._write, changed)

    def close(self) -> None:
        self._writer.shutdown(wait=False)

    def _write(self, remembered: Remembered) -> None:
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            draft = self._path.with_suffix(".new")
            draft.write_text(json.dumps(asdict(remembered), indent=2), encoding="ascii")
            draft.replace(self._path)
