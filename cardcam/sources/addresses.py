"""Stream addresses, and what may be shown of them. Cameras put secrets in every part of a URL but the host."""

import re
from itertools import takewhile

STREAM_SCHEMES = ("http", "https", "rtsp", "rtsps", "rtmp", "rtmps", "rtp", "srt", "tcp", "udp")

_URL = re.compile(r"\s*([a-z][a-z0-9+.-]+)://(.*)", re.IGNORECASE | re.DOTALL)
_HOST = re.compile(r"(\[[0-9a-f:.]+\]|[\w.-]+)(:\d{1,5})?(?=[/?#]|$)", re.IGNORECASE)
# Folders such as /video, /stream1, /Channels/101 or /h264.sdp. A token or key does not read as words and a number.
_PLAIN_FOLDER = re.compile(r"([A-Z]?[a-z]{1,12}([._-][a-z]{1,8})?)?\d{0,3}(\.[a-z0-9]{2,5})?")
_HIDDEN = "…"


def scheme_of(spec: str) -> str | None:
    """The lowercase scheme of a URL; None for anything else."""
    url = _URL.fullmatch(spec)
    return url[1].lower() if url else None


def public_name(spec: str) -> str:
    """A source as results, logs and settings may hold it: a URL loses its login, query and token-like folders.

    The answer equals `spec` only if nothing was hidden, and only then can it be opened again.
    """
    url = _URL.fullmatch(spec)
    if not url:
        return re.sub(r"^[^/\\:]{2,}:.*@.*", _HIDDEN, spec)  # an address typed without its scheme, but no C:
    login, _, address = url[2].strip().rpartition("@")
    host = _HOST.match(address)
    if not host or re.search("[/?#]", login):  # no telling where the password ends
        return f"{url[1]}://{_HIDDEN}"
    path, *query = re.split("[?#]", address[host.end() :], maxsplit=1)
    folders = path.split("/")
    # The path of an RTMP address is the stream's key.
    plain = [""] if url[1].lower().startswith("rtmp") else list(takewhile(_PLAIN_FOLDER.fullmatch, folders))
    hidden = f"/{_HIDDEN}" if plain != folders else f"?{_HIDDEN}" if query else ""
    return f"{url[1]}://{host[0]}{'/'.join(plain)}{hidden}"
