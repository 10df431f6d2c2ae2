"""Video files, decoded by PyAV: OpenCV forces every frame into the size of the first."""

import time
from collections.abc import Iterator
from contextlib import suppress
from io import SEEK_END, BufferedReader
from itertools import chain, dropwhile
from pathlib import Path
from typing import Any

import av
import numpy as np

from cardcam.errors import CardcamError, unopenable
from cardcam.sources.decoder import check_size, plausible_rate
from cardcam.sources.source import Frame, Source

_NO_OTHER_FILES = {"protocol_whitelist": "none"}  # a playlist that poses as a video names files and addresses
# Before PyAV 19, which needs a newer Python than 3.11, a title that is not UTF-8 fails the whole file by default.
_ANY_TITLE: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
_SEEK_LEADS = (0, 1, 10)  # seconds; in a file with no index, the key frame found may be too late
_MAX_BOXES = 100_000  # a fragmented MP4 has two for every second or so
_TS_PACKETS = ((0, 188), (4, 192))  # bytes before the sync byte, and in all: plain, and from a camcorder


class Video(Source):
    """Frames come upright, whichever way the phone was held, and each at its own size."""

    fps: float
    _frames: Iterator[av.VideoFrame]

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self._path = path
        try:
            self._file = path.open("rb")  # FFmpeg would take some names for addresses or patterns
        except OSError as error:
            raise unopenable(path, error) from error
        try:
            self._open()
        except BaseException:
            self._file.close()
            raise

    def read(self) -> Frame | None:
        decoded = next(self._frames, None)
        if decoded is None:
            if not self.position:
                raise self._unreadable()
            self.length = self.length and min(self.length, self.position)
            if self._cut_off:
                self.warning = (
                    f"{self._path} is cut off after frame {self.position - 1}; copy it again to see the rest."
                )
            return None
        check_size(decoded.width, decoded.height, str(self._path))
        upright = np.rot90(decoded.to_ndarray(format="bgr24"), round(decoded.rotation / 90))
        self.position += 1
        self.length = self.length and max(self.length, self.position)
        return Frame(
            np.ascontiguousarray(upright, np.uint8),
            str(self._path),
            self.position - 1,
            time.perf_counter(),
            moving=True,
        )

    def seek(self, position: int) -> None:
        if position == self.position:
            return
        tick = float(self._stream.time_base or 1)
        wanted = (self._stream.start_time or 0) * tick + (position - 0.5) / self.fps
        for lead in _SEEK_LEADS:
            with suppress(av.FFmpegError):
                self._container.seek(round((wanted - lead) / tick), stream=self._stream)
                frames = self._decode()
                first = next(frames, None)
                if first is not None and (first.time or 0) < wanted + 1 / self.fps:
                    frames = chain([first], frames)
                    break
        else:
            self._container.close()
            self._open()
            frames = self._frames
        self._frames = dropwhile(lambda frame: (frame.time or 0) < wanted, frames)
        self.position = position

    def close(self) -> None:
        self._container.close()
        self._file.close()

    def _open(self) -> None:
        self._cut_off = _is_cut_off(self._file)
        self._file.seek(0)
        try:
            self._container = av.open(self._file, "r", options=_NO_OTHER_FILES, **_ANY_TITLE)
            self._stream = self._container.streams.video[0]
        except (av.FFmpegError, OSError, IndexError) as error:
            raise self._unreadable() from error
        codec = self._stream.codec_context
        if codec is None:
            raise self._unreadable()
        check_size(codec.width, codec.height, str(self._path))
        codec.thread_type = "AUTO"
        self.fps = plausible_rate(float(self._stream.average_rate or self._stream.guessed_rate or 0))
        self.length = self.length or round((self._container.duration or 0) / av.time_base * self.fps) or None
        self._frames = self._decode()

    def _decode(self) -> Iterator[av.VideoFrame]:
        damaged = f"{self._path} is damaged, so some frames were skipped; copy it again."
        partial = False
        try:
            for packet in self._container.demux(self._stream):
                partial = packet.is_corrupt if packet.size else partial
                try:
                    yield from self._stream.decode(packet)
                except av.FFmpegError:  # the decoder recovers at the next key frame
                    self.warning = damaged
        except (av.FFmpegError, OSError, IndexError):  # IndexError: damage looked like the start of another stream
            self.warning = damaged
        self._cut_off |= partial

    def _unreadable(self) -> CardcamError:
        if self._cut_off:
            return CardcamError(f"{self._path} is cut off before any frame can be read; copy or record it again.")
        return CardcamError(f"{self._path} is not a picture or video that cardcam can read; save it as JPEG or MP4.")


def _is_cut_off(file: BufferedReader) -> bool:
    """Whether the file is shorter than it says it is.

    Counting frames cannot tell: trimmed clips and those with a varying rate hold fewer than they announce.
    """
    head = file.read(512)
    size = file.seek(0, SEEK_END)
    for lead, packet in _TS_PACKETS:  # a transport stream states no length, but is made of whole packets
        if head[lead::packet] == b"GGG":
            return size % packet != 0
    if head[:4] == b"RIFF":  # AVI
        return size < 8 + int.from_bytes(head[4:8], "little")
    if head[:4] == b"\x1a\x45\xdf\xa3":  # Matroska and WebM, whose segment's size is all ones while recording
        length = head.partition(b"\x18\x53\x80\x67")[2]
        return length[:2] == b"\x01\x00" and size < len(head) - len(length) + 8 + int.from_bytes(length[1:8])
    end = 0
    for _ in range(_MAX_BOXES if head[4:8] == b"ftyp" else 0):  # MP4 and QuickTime: a chain of boxes
        file.seek(end)
        box = file.read(16)
        length_field = int.from_bytes(box[:4])
        step = int.from_bytes(box[8:]) if length_field == 1 else length_field
        if step < 8 or not box[4:8].isalnum():  # the end, or a trailer such as some phones append
            break
        end += step
        if end > size:
            return True
    return False
