"""Video files."""

import time
from io import SEEK_END, BufferedReader
from pathlib import Path

import cv2

from cardcam.errors import CardcamError, unopenable
from cardcam.sources.decoder import frame_rate, open_decoder
from cardcam.sources.source import Frame, Source

_MAX_BAD_FRAMES = 300  # in a row; a decoder recovers at the next key frame, at most about 10 s on
_MAX_BOXES = 100_000  # a fragmented MP4 has two for every second or so
_TS_PACKETS = ((0, 188), (4, 192))  # bytes before the sync byte, and in all: plain, and from a camcorder


class Video(Source):
    """Frames come upright, whichever way the phone was held."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self._path = path
        try:
            self._file = path.open("rb")  # OpenCV cannot open every name that the system allows
        except OSError as error:
            raise unopenable(path, error) from error
        try:
            self._cut_off = _is_cut_off(self._file)
            self._file.seek(0)
            decoder = open_decoder(self._file, cv2.CAP_FFMPEG, str(path))
            if decoder is None:
                raise self._unreadable()
        except BaseException:
            self._file.close()
            raise
        self._decoder = decoder
        self.fps = frame_rate(decoder)
        count = round(decoder.get(cv2.CAP_PROP_FRAME_COUNT))
        self.length = count if count > 0 else None

    def read(self) -> Frame | None:
        for failures in range(_MAX_BAD_FRAMES):
            decoded, picture = self._decoder.read()
            if decoded:
                if failures:
                    self.warning = f"{self._path} is damaged, so some frames were skipped; copy it again."
                self.position += 1
                self.length = self.length and max(self.length, self.position)
                return Frame(picture, str(self._path), self.position - 1, time.perf_counter(), moving=True)
        if not self.position:
            raise self._unreadable()
        self.length = self.length and min(self.length, self.position)
        if self._cut_off:
            self.warning = f"{self._path} is cut off after frame {self.position - 1}; copy it again to see the rest."
        return None

    def seek(self, position: int) -> None:
        if position != self.position:
            self._decoder.set(cv2.CAP_PROP_POS_FRAMES, position)
            self.position = position

    def close(self) -> None:
        self._decoder.release()
        self._file.close()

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
