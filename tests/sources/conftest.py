import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest

from cardcam.sources import capture, live
from cardcam.sources.recording import Recorder

PATIENCE = 30  # seconds; only a failing test waits this long


@pytest.fixture
def until():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.005)

    return wait


@pytest.fixture
def start_capture(monkeypatch):
    """Makes captures that remember their `frames` and `statuses`, and stops them afterwards."""
    monkeypatch.setattr(capture, "RETRY_SECONDS", (0.02,))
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
    """Writes a video whose frame n has the gray level 8 n, below a band of noise that makes every frame large."""

    def make(name="clip.mp4", frames=24, fps=100):
        recorder = Recorder(tmp_path / name, fps)
        for index in range(frames):
            picture = np.full((64, 96, 3), 8 * index, np.uint8)
            picture[:32] = np.random.default_rng(index).integers(0, 256, (32, 96, 3))
            recorder.write(picture)
        recorder.close()
        return recorder.path

    return make


class NetworkCamera(ThreadingHTTPServer):
    """Serves MJPEG on 127.0.0.1. Its `mode` is "on", "off", "stalled" (in mid-stream) or "mute" (never answers)."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Viewer)
        self.mode, self.size, self.limit, self.login = "on", (96, 64), None, None
        self.requests = []
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}/video"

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
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        sent = 0
        while camera.mode != "off" and sent != camera.limit:
            if camera.mode == "on":
                jpeg = cv2.imencode(".jpg", np.full((*camera.size[::-1], 3), 8 * sent % 256, np.uint8))[1].tobytes()
                self.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg))
                self.wfile.write(jpeg + b"\r\n")
                sent += 1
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
