"""A tally on disk: one JSON file that is replaced whole, and a picture for each unknown object that waits."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from cardcam.errors import CardcamError, reason
from cardcam.folders import data_folder
from cardcam.gallery.model import Gallery, Snapshot, is_class_name
from cardcam.tally.tally import Tally


class TallyFolder:
    def __init__(self, owner: str) -> None:
        """`owner` tells one gallery from another."""
        self.path = data_folder() / "tallies" / hashlib.sha256(os.fsencode(owner)).hexdigest()[:16]
        self._file = self.path / "tally.json"

    def load(self, gallery: Gallery) -> Tally:
        """Empty if none was saved. A damaged one is set aside, and raises once."""
        tally = Tally(gallery)
        try:
            saved = json.loads(self._file.read_bytes())
            tally.counts = +Counter({(label, str(digest)): int(count) for label, digest, count in saved["counts"]})
            if not all(is_class_name(label) for label, _ in tally.counts):
                raise ValueError("not a name")
            tally.watched = {name: [(int(a), int(b)) for a, b in spans] for name, spans in saved["watched"].items()}
            tally.waiting = [snapshot for entry in saved["waiting"] if (snapshot := self._snapshot(*entry))]
        except FileNotFoundError:
            pass
        except OSError as error:
            raise CardcamError(
                f"The tally in {self.path} cannot be read ({reason(error)}); check its permissions."
            ) from error
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            kept = self._file.replace(self._file.with_name("damaged.json"))
            raise CardcamError(f"The saved tally is damaged, so a new one starts; the old one is {kept}.") from error
        return tally

    def saver(self, tally: Tally) -> Callable[[], None]:
        """A call for any thread, which saves the tally as it is now."""
        waiting = {self._picture_path(each.digest): each for each in tally.waiting}
        saved = {
            "counts": [(*key, count) for key, count in tally.counts.items()],
            "watched": dict(tally.watched),
            "waiting": [(each.digest, each.outline.tolist()) for each in tally.waiting],
        }

        def save() -> None:
            try:
                self.path.mkdir(parents=True, exist_ok=True)
                for path, snapshot in waiting.items():
                    if not path.exists():
                        _write_whole(path, cv2.imencode(".png", snapshot.load())[1].tobytes())
                _write_whole(self._file, json.dumps(saved).encode())
                for path in set(self.path.glob("*.png")) - waiting.keys():
                    path.unlink()
            except OSError as error:
                raise CardcamError(f"The tally cannot be saved in {self.path} ({reason(error)}); export it.") from error

        return save

    def _picture_path(self, digest: str) -> Path:
        return self.path / f"{int(digest, 16):064x}.png"

    def _snapshot(self, digest: str, outline: list[list[float]]) -> Snapshot | None:
        """A lost picture costs only its own object."""
        path = self._picture_path(digest)
        encoded = path.read_bytes() if path.exists() else b""
        crop = cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_COLOR) if encoded else None
        return None if crop is None else Snapshot.of(crop, np.array(outline, np.float32).reshape(-1, 2))


def _write_whole(path: Path, content: bytes) -> None:
    """A crash leaves the old file or the new."""
    draft = path.with_suffix(".new")
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
