"""Fetch an HLS playlist and its parts over TLS. FFmpeg opens parts without the options that say whom to trust."""

import io
import ssl
from contextlib import suppress
from http.client import HTTPException, HTTPResponse
from urllib import request
from urllib.parse import unquote, urlsplit

_FAILURES = (OSError, HTTPException, ValueError)


def is_encrypted_playlist(url: str) -> bool:
    return url.startswith("https:") and url.partition("?")[0].lower().endswith(".m3u8")


class PlaylistFetcher:
    """PyAV's `io_open`. What cannot be fetched is empty, which FFmpeg skips or reports."""

    def __init__(self, context: ssl.SSLContext, timeout: float) -> None:
        self._timeout = timeout
        self._passwords = request.HTTPPasswordMgrWithDefaultRealm()
        self._opener = request.OpenerDirector()  # `build_opener` would let a playlist name local files
        for handler in (
            request.ProxyHandler(),
            request.HTTPHandler(),
            request.HTTPSHandler(context=context),
            request.UnknownHandler(),
            request.HTTPBasicAuthHandler(self._passwords),
            request.HTTPCookieProcessor(),
            request.HTTPRedirectHandler(),
            request.HTTPErrorProcessor(),
            request.HTTPDefaultErrorHandler(),
        ):
            self._opener.add_handler(handler)

    def __call__(self, url: str, flags: int, options: dict[str, str]) -> "_Download":
        return _Download(self._response(url, options))

    def redirected(self, url: str) -> str:
        """Where the playlist really is, since its parts are named from there."""
        with _Download(response := self._response(url, {})):
            return response.url if response else url

    def _response(self, url: str, options: dict[str, str]) -> HTTPResponse | None:
        with suppress(*_FAILURES):
            address = urlsplit(url)
            host = address.netloc.rpartition("@")[2]
            if address.username:
                self._passwords.add_password(None, host, unquote(address.username), unquote(address.password or ""))
            wanted = request.Request(address._replace(netloc=host).geturl())
            if "end_offset" in options:
                wanted.add_header("Range", f"bytes={options['offset']}-{int(options['end_offset']) - 1}")
            return self._opener.open(wanted, timeout=self._timeout)  # type: ignore[no-any-return]
        return None


class _Download(io.RawIOBase):
    """A body that ends where the connection fails."""

    def __init__(self, response: HTTPResponse | None) -> None:
        self._response = response

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1, /) -> bytes:
        with suppress(*_FAILURES):
            return self._response.read1(size) if self._response else b""
        return b""

    def close(self) -> None:
        if self._response:
            self._response.close()
        super().close()
