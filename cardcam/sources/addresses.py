"""Stream addresses, and what may be shown of them. Cameras put secrets in every part of a URL but the host."""

import re

STREAM_SCHEMES = ("http", "https", "rtsp", "rtsps", "rtmp", "rtmps", "rtp", "srt", "tcp", "udp")

_URL = re.compile(r"\s*([a-z][a-z0-9+.-]+)://(.*)", re.IGNORECASE | re.DOTALL)
_HOST = re.compile(r"(\[[0-9a-f:.]+\]|[\w.-]+)(:\d{1,5})?(?=[/?#]|$)", re.IGNORECASE)
_HIDDEN = "…"


def scheme_of(spec: str) -> str | None:
    """The lowercase scheme of a URL; None for anything else."""
    url = _URL.fullmatch(spec)
    return url[1].lower() if url else None


def public_name(spec: str) -> str:
    """A source as results, logs and settings may hold it: of a URL, only the scheme, host and port.

    The answer equals `spec` only if nothing was hidden, and only then can it be opened again.
    """
    url = _URL.fullmatch(spec)
    if not url:
        return re.sub(r"^[^/\\:]{2,}:.*@.*", _HIDDEN, spec)  # an address typed without its scheme, but no C:
    login, _, address = url[2].strip().rpartition("@")
    host = _HOST.match(address)
    if not host or re.search("[/?#]", login):  # no telling where the password ends
        return f"{url[1]}://{_HIDDEN}"
    rest = address[host.end() :]
    return f"{url[1]}://{host[0]}{rest if rest in ('', '/') else '/' + _HIDDEN}"
