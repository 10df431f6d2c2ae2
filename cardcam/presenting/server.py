"""Events over HTTP for this computer alone: a stream, the pictures and sounds that it names, and an overlay page."""

import json
import queue
import re
import select
import socketserver
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Self

from cardcam.errors import CardcamError, reason
from cardcam.folders import RESOURCES
from cardcam.gallery.model import Gallery
from cardcam.presenting import websocket
from cardcam.presenting.media import Media
from cardcam.recognition.events import Event
from cardcam.reporting.records import event_record

HOST = "127.0.0.1"
MAX_BACKLOG = 1000  # events; a client that falls further behind is dropped, and a browser then connects again
MAX_CLIENTS = 32
HEARTBEAT = 10  # seconds; a write reveals a client that has vanished without a word
_POLL = 0.1  # seconds between looks at whether to stop, and whether a client has hung up
_SLOT_SECONDS = 1.0  # a newcomer waits this long for such a client's place
# OBS adds its Custom CSS inline, and that may bring fonts and pictures. Scripts come from here alone.
_POLICY = "default-src 'self'; style-src * 'unsafe-inline'; font-src * data:; img-src * data:"
_FILES = {
    "/": ("overlay.html", "text/html"),
    "/overlay.css": ("overlay.css", "text/css"),
    "/overlay.js": ("overlay.js", "text/javascript"),
}
_ORIGIN = re.compile(r"https?://(\[[0-9a-f:]+\]|[a-z0-9._-]+)(:\d{1,5})?")

_Backlog = queue.SimpleQueue[str | None]


def web_origin(text: str) -> str:
    """As a browser states it."""
    origin = text.strip().lower().rstrip("/")
    if not _ORIGIN.fullmatch(origin):
        raise CardcamError("An origin is the start of one site's address, such as http://localhost:8000; name that.")
    return origin.removesuffix(":443" if origin.startswith("https") else ":80")


class EventServer:
    """Listens from the start. `publish` never waits for a client."""

    def __init__(self, port: int, origins: Iterable[str] = ()) -> None:
        """Port 0 takes any free one. Pages from `origins` may read the events too."""
        allowed = set(map(web_origin, origins))
        try:
            self._listener = _Listener(port, self)
        except OSError as error:
            raise CardcamError(f"Port {port} cannot be used ({reason(error)}); choose another port.") from error
        self.port = self._listener.server_address[1]
        self.url = f"http://{HOST}:{self.port}/"
        self.hosts = {f"{name}:{self.port}".removesuffix(":80") for name in (HOST, "localhost")}
        self.origins = allowed | {f"http://{host}" for host in self.hosts}
        self._present: dict[int, Event] = {}
        self.classes: Callable[[], Gallery] = Gallery
        """Gives the gallery as it is now, on any thread. Nothing that is no longer in it is served."""
        self.media = Media()
        self._clients: set[_Backlog] = set()
        self._streams = 0
        self._closed = False
        self._changed = threading.Condition()
        threading.Thread(target=self._listener.serve_forever, args=(_POLL,), name="cardcam server", daemon=True).start()

    def publish(self, events: Iterable[Event]) -> None:
        """Unknown objects stay private: their pictures come from the camera."""
        with self._changed:
            for event in (each for each in events if each.label is not None):
                self._remember(event)
                message = self._message(event)
                for backlog in list(self._clients):
                    if backlog.qsize() >= MAX_BACKLOG:
                        self._clients.remove(backlog)
                    backlog.put(message if backlog in self._clients else None)

    def close(self, linger: float = 0.0) -> None:
        """Clients get `linger` seconds to read what is left."""
        with self._changed:
            self._closed = True
            for backlog in self._clients:
                backlog.put(None)
            self._changed.wait_for(lambda: not self._streams, linger)
        self._listener.shutdown()
        self._listener.server_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close(linger=1.0)

    def subscribe(self) -> _Backlog | None:
        """It starts with what is in view. None if there is no room."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._streams < MAX_CLIENTS, _SLOT_SECONDS) or self._closed:
                return None
            self._clients.add(backlog := _Backlog())
            self._streams += 1
            for event in self._present.values():
                backlog.put(self._message(replace(event, again=True)))
            return backlog

    def unsubscribe(self, backlog: _Backlog) -> None:
        with self._changed:
            self._clients.discard(backlog)
            self._streams -= 1
            self._changed.notify_all()

    def _remember(self, event: Event) -> None:
        self._present.pop(event.number, None)
        if event.kind == "appeared":
            self._present[event.number] = event

    def _message(self, event: Event) -> str:
        return json.dumps(event_record(event) | self.media.offer(event, self.classes()))


class _Listener(socketserver.ThreadingTCPServer):
    """Unlike HTTPServer, it looks up no host name."""

    allow_reuse_address = sys.platform != "win32"  # there, it would share a port that is in use
    daemon_threads = True
    request_queue_size = MAX_CLIENTS

    def __init__(self, port: int, events: EventServer) -> None:
        self.events = events
        super().__init__((HOST, port), _Request)


class _Request(BaseHTTPRequestHandler):
    server: _Listener
    timeout = HEARTBEAT

    def handle(self) -> None:
        with suppress(OSError):  # the client has gone, or has stopped reading
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Requests are nobody's concern."""

    def do_GET(self) -> None:
        events, path = self.server.events, self.path.partition("?")[0]
        if self.headers.get("Host", "").lower() not in events.hosts:
            self.send_error(HTTPStatus.FORBIDDEN, explain=f"Use the address {events.url}")
        elif not self._is_invited():
            self.send_error(HTTPStatus.FORBIDDEN, explain="Name this page's origin to cardcam, with --allow-origin")
        elif path == "/events":
            self._stream()
        elif path in _FILES:
            name, kind = _FILES[path]
            self._send(f"{kind}; charset=utf-8", (RESOURCES / "overlay" / name).read_bytes())
        elif medium := events.media.get(path, events.classes()):
            self._send(*medium)
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def _is_invited(self) -> bool:
        """Scripts and typed addresses come from no page. An image's request states its page only as the referrer."""
        referrer = "/".join(self.headers.get("Referer", "").split("/")[:3])
        if origin := self.headers.get("Origin") or referrer:
            return origin in self.server.events.origins
        return self.headers.get("Sec-Fetch-Site") not in ("cross-site", "same-site")

    def _send(self, kind: str, body: bytes | None) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", kind)
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Content-Security-Policy", _POLICY)
        if origin := self.headers.get("Origin"):
            self.send_header("Access-Control-Allow-Origin", origin)
        if body is not None:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body or b"")

    def _stream(self) -> None:
        if (backlog := self.server.events.subscribe()) is None:
            self.send_error(HTTPStatus.SERVICE_UNAVAILABLE, explain="Too many clients are reading the events")
            return
        try:
            if key := self.headers.get("Sec-WebSocket-Key"):
                self.wfile.write(websocket.handshake(key))
                self._relay(backlog, websocket.text_frame, websocket.HEARTBEAT)
            else:
                self._send("text/event-stream", None)
                self.wfile.write(b"retry: 1000\n\n")
                self._relay(backlog, lambda message: f"data: {message}\n\n".encode(), b":\n\n")
        finally:
            self.server.events.unsubscribe(backlog)

    def _relay(self, backlog: _Backlog, framed: Callable[[str], bytes], heartbeat: bytes) -> None:
        """Until the server closes or the client hangs up, which is all that a client has to say."""
        due = time.monotonic() + HEARTBEAT
        while not select.select([self.connection], [], [], 0)[0]:
            with suppress(queue.Empty):
                if (message := backlog.get(timeout=_POLL)) is None:
                    return
                self.wfile.write(framed(message))
            if time.monotonic() > due:
                self.wfile.write(heartbeat)
                due = time.monotonic() + HEARTBEAT
