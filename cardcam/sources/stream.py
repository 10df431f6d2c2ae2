"""Network cameras and other streams."""

from collections.abc import Iterator
from dataclasses import replace

import av

from cardcam.errors import CardcamError
from cardcam.imaging.arrays import Picture
from cardcam.sources.addresses import STREAM_SCHEMES, public_name, scheme_of
from cardcam.sources.certificates import INSECURE, PORTS, certificate_fault, tls_context, tls_options
from cardcam.sources.decoder import Decoder, NoVideo
from cardcam.sources.live import LiveSource
from cardcam.sources.playlists import PlaylistFetcher, is_encrypted_playlist
from cardcam.sources.source import Frame, SourceUnavailable

TIMEOUTS = (8.0, 10.0)  # seconds to open, and the longest pause that one connection outlasts
_OPTIONS = {
    # No `file`, which a server's playlist could otherwise name.
    "protocol_whitelist": "crypto,http,httpproxy,https,rtmp,rtmps,rtp,srt,srtp,tcp,tls,udp",
    "fpsprobesize": "0",  # measuring the rate would hold back the first frames, and streams set their own pace
    "analyzeduration": "1000000",  # microseconds; RTMP would wait 5 s for a sound track
}
_RTSP_OPTIONS = _OPTIONS | {"rtsp_flags": "prefer_tcp"}  # UDP loses packets on Wi-Fi, and firewalls block it
_FETCHED_OPTIONS = {"http_persistent": "0", "http_multiple": "0"}  # both need connections of FFmpeg's own


class _Reception:
    """One connection to the server."""

    def __init__(self, url: str, name: str, *, verify: bool) -> None:
        options = (_RTSP_OPTIONS if url.startswith("rtsp") else _OPTIONS) | tls_options(verify=verify)
        fetcher = None
        if is_encrypted_playlist(url):
            fetcher = PlaylistFetcher(tls_context(verify=verify), TIMEOUTS[0])
            url, options = fetcher.redirected(url), options | _FETCHED_OPTIONS
        self.decoder = Decoder(url, name, options, TIMEOUTS, fetcher)
        self.frames: Iterator[av.VideoFrame] = self.decoder.frames()
        self.count = 0

    def release(self) -> None:
        self.decoder.close()


class Stream(LiveSource[_Reception]):
    """`read` gives None when the server ends the stream."""

    def __init__(self, url: str) -> None:
        self.name = public_name(url)
        typed = scheme_of(url) or ""
        scheme = typed.removesuffix(INSECURE) if typed.removesuffix(INSECURE) in PORTS else typed
        self._verify = scheme == typed
        if scheme not in STREAM_SCHEMES:
            raise CardcamError(f"{self.name} is not a stream address; it should begin with http:// or rtsp://.")
        if not url.strip().isprintable():
            raise CardcamError(f"The address {self.name} holds a character that cannot be sent; type it again.")
        self._url = scheme + url.strip()[len(typed) :]
        self._played: float | None = None
        super().__init__()

    def read(self) -> Frame | None:
        frame = super().read()
        if frame is None and not self.position:
            raise self._stalled()
        return frame and replace(frame, played=self._played)

    def reconnect(self) -> None:
        # A stream that only pauses goes on where it was, and many cameras serve just one connection.
        if self._awaited is None:
            super().reconnect()

    def _connect(self) -> _Reception:
        if self._verify and (fault := certificate_fault(self._url)):
            remedy = f"if it is your own camera, begin its address with {scheme_of(self._url)}{INSECURE}://"
            raise SourceUnavailable(f"The certificate of {self.name} is refused ({fault}); {remedy}.")
        try:
            reception = _Reception(self._url, self.name, verify=self._verify)
        except NoVideo:
            remedy = "check the address, the password and the network"
            raise SourceUnavailable(f"{self.name} gives no video; {remedy}.") from None
        decoder, container = reception.decoder, reception.decoder.container
        # A file on a server arrives as fast as the network allows, so it needs pacing.
        self.finite = bool(container.size and (decoder.stated_seconds or container.format.name.endswith("_pipe")))
        self.fps = decoder.fps if self.finite else None
        return reception

    def _decode(self, reception: _Reception) -> Picture | None:
        decoder = reception.decoder
        frame = next(reception.frames, None)
        if frame is not None:
            if self.finite or decoder.stated_seconds:  # a recording keeps its own time, however fast it arrives
                self._played = (
                    frame.time if decoder.is_stamped and frame.pts is not None else reception.count / decoder.fps
                )
            reception.count += 1
            return decoder.picture(frame)
        if self.finite and (decoder.broken_off or decoder.damaged):
            self.warning = f"{self.name} did not arrive whole, so frames are missing; download it and try again."
        return None

    def _stalled(self) -> SourceUnavailable:
        return SourceUnavailable(f"{self.name} is sending no frames; check the camera and the network.")
