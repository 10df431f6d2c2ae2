"""Read a tally of version 1: a folder with one JSON file, and a picture for each unknown object that waits."""

import hashlib
import json
from pathlib import Path
from typing import Any

from cardcam.errors import CardcamError, reason
from cardcam.gallery.attachments import Attachment
from cardcam.gallery.model import is_class_name
from cardcam.tally.entries import Entry, Seen
from cardcam.tally.recordings import video_recording
from cardcam.tally.tally import FIRST_LIST, Records, joined


def read_version_1(folder: Path) -> Records | None:
    """None if there is none. A damaged one is set aside, and raises once."""
    file = folder / "tally.json"
    try:
        content = file.read_bytes()
        return _records(folder, json.loads(content), hashlib.sha256(content).hexdigest()[:24])
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise CardcamError(f"The tally in {folder} cannot be read ({reason(error)}); check its permissions.") from error
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
        kept = file.replace(folder.with_name(f"{folder.name}-damaged.json"))
        raise CardcamError(f"The saved tally is damaged, so a new one starts; the old one is {kept}.") from error


def _records(folder: Path, saved: dict[str, Any], prefix: str) -> Records:
    entries: list[Entry] = []
    for label, digest, count in saved["counts"]:
        if not is_class_name(label):
            raise ValueError("not a name")
        if int(count) > 0:
            entries.append(
                Entry(FIRST_LIST, len(entries), label, str(digest), int(count), id=f"{prefix}{len(entries)}")
            )
    for digest, outline in saved["waiting"]:
        if (path := folder / f"{int(digest, 16):064x}.png").exists():  # a lost picture costs only its own object
            seen = Seen(
                "", 0, (0, 0), tuple((float(x), float(y)) for x, y in outline), Attachment.of(path.read_bytes())
            )
            entries.append(Entry(FIRST_LIST, len(entries), None, seen=seen, id=f"{prefix}{len(entries)}"))
    # It knew a video by its path alone. That is taken to be the video that is there now.
    watched = {
        (FIRST_LIST, video_recording(name)): joined((int(first), int(last)) for first, last in spans)
        for name, spans in saved["watched"].items()
    }
    return Records({}, {entry.id: entry for entry in entries}, watched)
