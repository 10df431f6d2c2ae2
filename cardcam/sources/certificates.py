"""Encrypted streams: what FFmpeg needs to verify a server's certificate, and whether a certificate was at fault."""

import socket
import ssl
import sys
from urllib.parse import urlsplit

import certifi

PORTS = {"https": 443, "rtsps": 322, "rtmps": 443}
"""The encrypted schemes."""
INSECURE = "+insecure"
"""After such a scheme, it accepts any certificate."""

_PROBE_SECONDS = 3.0


def tls_options(*, verify: bool) -> dict[str, str]:
    """FFmpeg's. On Windows it asks the system whom to trust; elsewhere it needs to be given a file."""
    if not verify:
        return {"tls_verify": "0"}
    return {"tls_verify": "1"} | ({} if sys.platform == "win32" else {"ca_file": _authorities()})


def tls_context(*, verify: bool) -> ssl.SSLContext:
    """Python's, which trusts the same servers."""
    context = ssl.create_default_context()
    context.load_verify_locations(_authorities())  # Windows' own store has only those that it has needed so far
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # which Python 3.13 sets, and FFmpeg does not
    if not verify:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def certificate_fault(url: str) -> str | None:
    """Why the server's certificate is refused, if it is. FFmpeg reports that like any other failure."""
    try:
        address = urlsplit(url)
        if address.scheme not in PORTS or not address.hostname:
            return None
        with socket.create_connection((address.hostname, address.port or PORTS[address.scheme]), _PROBE_SECONDS) as raw:
            tls_context(verify=True).wrap_socket(raw, server_hostname=address.hostname).close()
    except ssl.SSLCertVerificationError as error:
        return error.verify_message.rstrip(".")
    except (OSError, ValueError):
        pass
    return None


def _authorities() -> str:
    """The system's file, or the one that SSL_CERT_FILE names. On Windows and a Mac, Python may know of none."""
    return ssl.get_default_verify_paths().cafile or certifi.where()
