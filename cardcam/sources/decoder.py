"""What videos and streams share: from FFmpeg's packets to upright pictures."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self

import av

from cardcam.imaging.arrays import Picture
from cardcam.sources.video_format import USUAL_FPS, check_size
from cardcam.sources.video_picture import FrameConverter

# FFmpeg also reads playlists, which would let a file posing as a video open other files or addresses.
_FILE_FORMATS = "asf,avi,dv,flv,h264,hevc,ivf,jpeg_pipe,m4v,matroska,mjpeg,mov,mpeg,mpegts,mpegvideo,mpjpeg,mxf,nut,ogg"
_FILE_OPTIONS = {"format_whitelist": f"{_FILE_FORMATS},rm,wtv,yuv4mpegpipe", "protocol_whitelist": "file"}
# Unless told, PyAV 18 refuses a video whose title is not UTF-8.
_ANY_METADATA: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
_PLAUSIBLE_FPS = (0.1, 1000.0)
_MAX_FAILURES = 300  # in a row; a decoder recovers at the next key frame, at most about 10 s on


class NoVideo(Exception):
    """FFmpeg finds nothing that it can play. Its own errors quote the address, password and all."""


class Decoder:
    """One open file or stream. Errors call it `name`."""

    def __init__(
        self,
        url: str,
        name: str,
        options: dict[str, str],
        timeouts: tuple[float, float] | None,
        fetch: Callable[..., Any] | None = None,
    ) -> None:
        """`fetch` opens the address and those that it names, in FFmpeg's place."""
        self.name = name
        self.damaged = False
        """Whether anything had to be skipped so far."""
        self.broken_off = False
        """Whether reading failed for good before the end."""
        # Which options apply shows only on opening: an http address may lead to https.
        warnings.filterwarnings("ignore", "The demuxer did not use")
        try:
            self.container = av.open(
                url, "r", container_options=options, timeout=timeouts, io_open=fetch, **_ANY_METADATA
            )
        except MemoryError:
            raise MemoryError from None
        except av.FFmpegError:
            raise NoVideo from None
        try:
            video = self.container.streams.best("video")
            if not (isinstance(video, av.VideoStream) and video.codec_context):
                raise NoVideo
            check_size(video.codec_context.width, video.codec_context.height, name)
        except BaseException:
            self.container.close()
            raise
        self.video = video
        self._converter = FrameConverter(name, float(video.sample_aspect_ratio or 0))

    @classmethod
    def of_file(cls, path: Path) -> Self:
        return cls(f"file:{path}", str(path), _FILE_OPTIONS, None)

    @property
    def fps(self) -> float:
        fps = float(self.video.average_rate or self.video.guessed_rate or 0)
        return fps if _PLAUSIBLE_FPS[0] <= fps <= _PLAUSIBLE_FPS[1] else USUAL_FPS

    @property
    def is_stamped(self) -> bool:
        """An AVI's stamps follow the order in which frames are stored, which need not be the order shown."""
        return not (self.container.format.name == "avi" and self.video.codec_context.has_b_frames)

    @property
    def stated_seconds(self) -> float:
        """How long it says it is; 0 if it does not say."""
        return (self.container.duration or 0) / av.time_base

    def packets(self) -> Iterator["av.Packet[Any]"]:
        """Those of every track, on past any damage."""
        failures = 0
        while failures < _MAX_FAILURES:
            try:
                for packet in self.container.demux():
                    failures = 0
                    if packet.size:  # an empty one stands for a repeated frame, or for the end
                        yield packet
                return
            except av.InvalidDataError:
                failures += 1
                self.damaged = True
            except MemoryError:
                raise MemoryError from None
            except av.FFmpegError:
                break
        self.broken_off = True

    def frames(self) -> Iterator[av.VideoFrame]:
        """In the order that they are shown, from where the container stands."""
        for packet in self.packets():
            if packet.stream is self.video:
                yield from self.decode(packet)
        yield from self.decode(None)

    def decode(self, packet: "av.Packet[Any] | None") -> list[av.VideoFrame]:
        """The frames that this packet completes, or with None those that are still held back."""
        if packet is not None and packet.is_corrupt:
            self.damaged = True
            if self.video.codec_context.codec.intra_only:  # no later frame needs it, and half a picture misleads
                return []
        try:
            frames = self.video.decode(packet)
        except MemoryError:
            raise MemoryError from None
        except av.FFmpegError:
            self.damaged = True
            return []
        self.damaged |= any(frame.is_corrupt for frame in frames)
        return frames

    def picture(self, frame: av.VideoFrame) -> Picture:
        """At the frame's own size, and upright whichever way the phone was held."""
        return self._converter.picture(frame)

    def close(self) -> None:
        self.container.close()
