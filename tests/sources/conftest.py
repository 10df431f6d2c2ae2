import threading
import time
from contextlib import nullcontext
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import pytest

from cardcam.sources import capture, live, reconnecting, stream
from cardcam.sources.recording import Recorder
from tests.sources.videos import numbered

PATIENCE = 120  # seconds; only a failing test waits this long


@pytest.fixture
def until():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.005)

    return wait


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(reconnecting, "RETRY_SECONDS", (0.02,))


@pytest.fixture(autouse=True)
def no_false_stalls(monkeypatch):
    """A slow computer must not pass for a stalled device. Tests of stalls shorten these again."""
    monkeypatch.setattr(live, "OPEN_SECONDS", PATIENCE)
    monkeypatch.setattr(live, "STALL_SECONDS", PATIENCE)
    monkeypatch.setattr(stream, "TIMEOUTS", (PATIENCE, PATIENCE))


@pytest.fixture
def start_capture():
    """Makes captures that remember their `frames` and `statuses`, and stops them afterwards."""
    started = []

    def start(source):
        frames, statuses = [], []
        started.append(capture.Capture(source, frames.append, statuses.append))
        started[-1].frames, started[-1].statuses = frames, statuses
        return started[-1]

    yield start
    for each in started:
        each.stop()
    assert all(each.join(PATIENCE) for each in started)


@pytest.fixture
def quick_stalls(monkeypatch):
    monkeypatch.setattr(live, "STALL_SECONDS", 0.5)


@pytest.fixture
def make_video(tmp_path):
    """Records numbered frames."""

    def make(name="clip.mp4", frames=24, fps=100):
        recorder = Recorder(tmp_path / name, fps)
        for index in range(frames):
            recorder.write(numbered(index))
        recorder.close()
        return recorder.path

    return make


class NetworkCamera(ThreadingHTTPServer):
    """Serves MJPEG on 127.0.0.1, or the `files` that it is given.

    Its `mode` is "on", "off", "frozen" (on one frame), "stalled" (in mid-stream) or "mute" (never answers). After
    `limit` frames it hangs up in the middle of the next.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Viewer)
        self.mode, self.size, self.limit, self.login = "on", (96, 64), None, None
        self.requests, self.files, self.tls = [], {}, None
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}/video"

    def finish_request(self, request, client_address):
        with self.tls.wrap_socket(request, server_side=True) if self.tls else nullcontext(request) as connection:
            super().finish_request(connection, client_address)

    def handle_error(self, request, client_address):
        """Viewers hang up in mid-frame."""


class _Viewer(BaseHTTPRequestHandler):
    def do_GET(self):
        camera = self.server
        camera.requests.append(self.path)
        while camera.mode == "mute":
            time.sleep(0.01)
        if camera.mode == "off":
            return self.send_error(503)
        if camera.login and self.headers["Authorization"] != f"Basic {camera.login}":
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            return self.end_headers()
        self.send_response(200)
        if self.path in camera.files:
            self.send_header("Content-Length", len(camera.files[self.path]))
            self.end_headers()
            return self.wfile.write(camera.files[self.path][: camera.limit])
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        sent = 0
        while camera.mode != "off":
            if camera.mode != "stalled":
                jpeg = cv2.imencode(".jpg", numbered(sent % 256, camera.size))[1].tobytes()
                self.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg))
                if sent == camera.limit:
                    return self.wfile.write(jpeg[: len(jpeg) // 2])
                self.wfile.write(jpeg + b"\r\n")
                sent += camera.mode != "frozen"
            time.sleep(0.01)
        return None

    def log_message(self, *_):
        pass


@pytest.fixture
def network_camera(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with NetworkCamera() as camera:
        thread = threading.Thread(target=camera.serve_forever, args=(0.01,))
        thread.start()
        yield camera
        camera.mode = "off"
        camera.shutdown()
        thread.join()
