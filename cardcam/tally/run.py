"""The tally of one run of the command line, which is written after every count, since a camera has no end."""

from collections.abc import Collection, Sequence
from pathlib import Path

from cardcam.gallery.model import Gallery
from cardcam.recognition.events import Event
from cardcam.sources.source import Frame
from cardcam.tally.counting import Counting
from cardcam.tally.exports import Format, write_csv
from cardcam.tally.observing import Observation
from cardcam.tally.recordings import has_photo
from cardcam.tally.tally import Tally
from cardcam.wording import counted


class TallyRun:
    def __init__(self, gallery: Gallery, path: Path, kind: Format, named: Collection[str]) -> None:
        """`named` are the sources that the user gave. A video among them counts even if it has a photo."""
        self._tally, self._counting = Tally(gallery), Counting()
        self._path, self._kind, self._named = path, kind, set(map(Path, named))
        self._is_clip: dict[str, bool] = {}
        self._written = False

    def take(self, events: Sequence[Event], frame: Frame) -> None:
        if frame.moving and frame.source not in self._is_clip:
            self._is_clip[frame.source] = Path(frame.source) not in self._named and has_photo(frame.source)
        counted_events = () if self._is_clip.get(frame.source) else events
        observations = [
            Observation(each, None if each.label else each.snapshot, each.alternatives) for each in counted_events
        ]
        if self._counting.take(self._tally, observations) or not self._written:
            self._write()

    def finish(self) -> list[str]:
        """Returns a sentence for whatever the table leaves out or leaves open."""
        self._write()
        sentences = []
        if unknown := len(self._tally.waiting()):
            over = "over " * self._counting.overflowed
            sentences.append(f"The tally leaves out {over}{counted(unknown, 'unknown object')}.")
        if clips := sum(self._is_clip.values()):
            sentences.append(
                f"The tally leaves out {counted(clips, 'video')} with a photo of the same name (Live Photos)."
            )
        if doubtful := sum(line.count for line in self._tally.seen() if line.needs_review):
            sentences.append(
                f"The pictures leave the printing of {counted(doubtful, 'card')} open; the table marks each."
            )
        return sentences

    def _write(self) -> None:
        write_csv(self._path, self._tally.table(), self._kind)
        self._written = True
