"""A model hub on 127.0.0.1 that serves one file, well or badly."""

import hashlib
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cardcam.things import download


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.content = b"weights " * 400_000
        self.status = 200
        self.cut_short = False
        self.requests = []

    def offer(self, path):
        """Serve this file as the model."""
        self.content = path.read_bytes()
        download.SHA256 = hashlib.sha256(self.content).hexdigest()  # `serving` puts the real one back

    def go_offline(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.headers)
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", download.REVISION)
        self.send_header("ETag", f'"{download.SHA256}"')
        self.send_header("Content-Length", str(len(self.server.content)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        with suppress(ConnectionError):
            self.wfile.write(self.server.content[:1000] if self.server.cut_short else self.server.content)

    def log_message(self, *_):
        pass


@contextmanager
def serving(cache, monkeypatch):
    from huggingface_hub import constants

    hub = Hub()
    threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{hub.server_port}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(download, "SHA256", hashlib.sha256(hub.content).hexdigest())
    try:
        yield hub
    finally:
        hub.go_offline()
