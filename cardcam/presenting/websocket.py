"""The sending half of a WebSocket (RFC 6455).

A browser opens only six plain connections to one host, so six pages with event streams would block every picture.
"""

import base64
import hashlib
import struct

_KEY_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
_TEXT = 0x81

HEARTBEAT = b"\x8a\x00"  # a pong, which gets no answer


def handshake(key: str) -> bytes:
    """The answer to a request with this Sec-WebSocket-Key."""
    proof = base64.b64encode(hashlib.sha1((key.strip() + _KEY_SUFFIX).encode()).digest())
    lines = b"HTTP/1.1 101 Switching Protocols", b"Upgrade: websocket", b"Connection: Upgrade"
    return b"\r\n".join([*lines, b"Sec-WebSocket-Accept: " + proof, b"", b""])


def text_frame(text: str) -> bytes:
    """The length takes the shortest of three forms."""
    payload = text.encode()
    if len(payload) < 126:
        return struct.pack("!BB", _TEXT, len(payload)) + payload
    if len(payload) < 2**16:
        return struct.pack("!BBH", _TEXT, 126, len(payload)) + payload
    return struct.pack("!BBQ", _TEXT, 127, len(payload)) + payload
