"""Network cameras and other streams."""

from contextlib import suppress
from pathlib import PurePosixPath

import cv2

from cardcam.errors import CardcamError
from cardcam.imaging.arrays import Picture
from cardcam.sources.addresses import STREAM_SCHEMES, public_name, scheme_of
from cardcam.sources.decoder import frame_rate, open_decoder
from cardcam.sources.image_file import read_picture
from cardcam.sources.live import LiveSource
from cardcam.sources.source import Frame, SourceUnavailable

# FFmpeg's own limits end the calls that nobody waits for any longer.
_TIMEOUTS = (cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, 8000, cv2.CAP_PROP_READ_TIMEOUT_MSEC, 5000)
_UNDECODED = -1
_MAX_BAD_FRAMES = 30  # in a row
_RECORDING_SUFFIXES = {".avi", ".m4v", ".mkv", ".mov", ".mp4", ".webm"}


class Stream(LiveSource):
    """`read` gives None when the server ends the stream."""

    def __init__(self, url: str) -> None:
        self.name = public_name(url)
        scheme = scheme_of(url)
        if scheme not in STREAM_SCHEMES:
            raise CardcamError(f"{self.name} is not a stream address; it should begin with http:// or rtsp://.")
        if not url.strip().isprintable():
            raise CardcamError(f"The address {self.name} holds a character that cannot be sent; type it again.")
        self._url = scheme + url.strip()[len(scheme) :]
        super().__init__()

    def read(self) -> Frame | None:
        frame = super().read()
        if frame is None and not self.position:
            raise self._stalled()
        return frame

    def _connect(self) -> cv2.VideoCapture:
        decoder = open_decoder(self._url, cv2.CAP_FFMPEG, self.name, _TIMEOUTS)
        if decoder is None:
            raise SourceUnavailable(f"{self.name} gives no video; check the address, the password and the network.")
        # A recording arrives as fast as the network allows, so it needs pacing. True streams report made-up rates.
        recording = PurePosixPath(self._url.partition("?")[0]).suffix.lower() in _RECORDING_SUFFIXES
        self.fps = frame_rate(decoder) if recording and decoder.get(cv2.CAP_PROP_FRAME_COUNT) > 0 else None
        # OpenCV forces every frame into the first one's size, which distorts or garbles it once a phone is turned.
        if decoder.get(cv2.CAP_PROP_FOURCC) == cv2.VideoWriter.fourcc(*"MJPG"):
            decoder.set(cv2.CAP_PROP_FORMAT, _UNDECODED)
        return decoder

    def _decode(self, decoder: cv2.VideoCapture) -> Picture | None:
        for _ in range(_MAX_BAD_FRAMES):
            data = super()._decode(decoder)
            if data is None or data.ndim == 3:
                return data
            with suppress(CardcamError):  # a frame damaged on its way
                return read_picture(data.tobytes())
        raise SourceUnavailable(f"{self.name} sends damaged or oversized frames; lower its resolution.")

    def _stalled(self) -> SourceUnavailable:
        return SourceUnavailable(f"{self.name} is sending no frames; check the camera and the network.")
