import base64
import signal
import sys
import threading
from contextlib import contextmanager
from itertools import chain, islice
from subprocess import PIPE, STDOUT, Popen

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardcam.errors import CardcamError
from cardcam.sources import live, video_format
from cardcam.sources.addresses import public_name
from cardcam.sources.demo.source import READY_GALLERIES
from cardcam.sources.opening import open_source
from cardcam.sources.reconnecting import spells
from cardcam.sources.source import SourceUnavailable
from tests.sources.videos import number, write_video


def test_a_stream_gives_every_frame_in_order_until_it_ends(network_camera):
    network_camera.limit = 12
    with open_source(network_camera.url) as stream:
        frames = list(stream)
    assert [frame.index for frame in frames] == list(range(12))
    assert [number(frame) for frame in frames] == list(range(12))
    assert {frame.source for frame in frames} == {f"http://{network_camera.address}/…"}


def test_capture_drops_the_frame_when_a_stream_goes_off_and_reconnects(network_camera, start_capture, until):
    capture = start_capture(network_camera.url)
    until(lambda: capture.newest)
    network_camera.mode = "off"
    until(lambda: "gives no video" in (capture.status.message or ""))
    assert (capture.status.phase, capture.newest) == ("retrying", None)
    network_camera.mode = "on"
    until(lambda: capture.newest)
    indices = [frame.index for frame in capture.frames]
    assert indices == sorted(set(indices))


def test_capture_waits_for_a_stream_that_is_not_on_yet(network_camera, start_capture, until):
    network_camera.mode = "off"
    capture = start_capture(network_camera.url)
    until(lambda: capture.status.phase == "retrying")
    network_camera.mode = "on"
    until(lambda: capture.status.phase == "playing")


def test_a_stall_is_reported_and_outlasted(network_camera, start_capture, until, quick_stalls):
    capture = start_capture(network_camera.url)
    until(lambda: capture.newest)
    network_camera.mode = "stalled"
    until(lambda: capture.status.phase == "retrying")
    assert "sending no frames" in capture.status.message
    assert capture.newest is None
    network_camera.mode = "on"
    until(lambda: capture.newest)


def test_a_stream_that_drops_is_named_once_for_each_outage_and_read_on(network_camera):
    network_camera.limit, told = 5, []
    with open_source(network_camera.url) as stream:
        seen = [[(frame.index, number(frame)) for frame in spell] for spell in islice(spells(stream, told.append), 3)]
    assert seen == [[(5 * spell + n, n) for n in range(5)] for spell in range(3)]
    assert told == [f"{stream.name} has ended the stream; check that it is still on. Retrying…"] * 2


def test_a_long_outage_is_named_once(network_camera):
    told = []
    with open_source(network_camera.url) as stream:
        stream.read()
        network_camera.mode = "off"
        for spell in spells(stream, told.append):
            if any(True for _ in spell if network_camera.mode == "on"):
                break
            if len(network_camera.requests) > 3:
                network_camera.mode = "on"
    assert len(told) == 1


def test_a_pause_is_outlasted_on_the_same_connection_and_costs_no_frame(network_camera, quick_stalls):
    told, numbers = [], []

    def resume(sentence):
        told.append(sentence)
        network_camera.mode = "on"

    with open_source(network_camera.url) as stream:
        for frame in chain.from_iterable(spells(stream, resume)):
            numbers.append(number(frame))
            if told:
                break
            network_camera.mode = "stalled"
    assert numbers == list(range(len(numbers)))
    assert (len(network_camera.requests), ["sending no frames" in each for each in told]) == (1, [True])


def test_a_frozen_stream_gets_one_notice_while_it_lasts(network_camera, monkeypatch, start_capture, until):
    monkeypatch.setattr(live, "FROZEN_SECONDS", 0)
    told = []
    with open_source(network_camera.url) as stream:
        frames = next(spells(stream, told.append))
        assert len(list(islice(frames, 10))) == 10 and not told
        network_camera.mode = "frozen"
        until(lambda: next(frames) and told)
        assert len(list(islice(frames, 10))) == 10
    assert ["same picture" in each for each in told] == [True]
    capture = start_capture(network_camera.url)
    until(lambda: "same picture" in (capture.status.message or ""))
    assert capture.status.phase == "playing"
    network_camera.mode = "on"
    until(lambda: capture.status.message is None)


@pytest.mark.parametrize("share", [1, 0.5])
@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv"])
def test_a_video_on_a_server_plays_once_and_says_if_it_broke_off(network_camera, tmp_path, name, share):
    content = write_video(tmp_path / name, options={"movflags": "faststart"} if "mp4" in name else {}).read_bytes()
    network_camera.files["/clip"], network_camera.limit = content, round(share * len(content))
    with open_source(f"http://{network_camera.address}/clip") as stream:
        frames = list(chain.from_iterable(spells(stream, pytest.fail)))
    assert (stream.fps, len(frames) == 60, stream.warning is None) == (25, share == 1, share == 1)
    assert [frame.seconds - frames[0].seconds for frame in frames[:10]] == pytest.approx([n / 25 for n in range(10)])


def test_a_stream_may_change_size(network_camera, start_capture, until):
    capture = start_capture(network_camera.url)
    until(lambda: capture.newest)
    network_camera.size = (160, 48)
    until(lambda: capture.frames[-1].picture.shape == (48, 160, 3))


def test_a_stream_that_grows_past_the_pixel_limit_is_refused(network_camera, monkeypatch):
    monkeypatch.setattr(video_format, "MAX_VIDEO_PIXELS", 100 * 100)
    with open_source(network_camera.url) as stream, pytest.raises(CardcamError, match="megapixels"):
        network_camera.size = (200, 200)
        for _ in range(1000):
            stream.read()


def test_a_paused_stream_resumes_with_a_fresh_frame(network_camera, start_capture, until):
    capture = start_capture(network_camera.url)
    until(lambda: capture.newest)
    capture.pause()
    held, shown = capture.newest, len(capture.frames)
    until(lambda: capture.source.position > held.index + 10)
    assert capture.newest is held
    capture.play()
    until(lambda: len(capture.frames) > shown)
    assert capture.frames[shown].index >= held.index + 10


def test_a_hanging_open_gives_up(network_camera, monkeypatch):
    monkeypatch.setattr(live, "OPEN_SECONDS", 0.2)
    network_camera.mode = "mute"
    with pytest.raises(SourceUnavailable, match="sending no frames"):
        open_source(network_camera.url)


def test_a_hanging_open_holds_up_no_other_source(network_camera, start_capture, until, make_video):
    path = make_video()
    network_camera.mode = "mute"
    hanging = start_capture(network_camera.url)
    until(lambda: network_camera.requests)
    with open_source(str(path)) as video:
        assert video.read()
    assert hanging.status.phase == "opening"
    network_camera.mode = "off"


@contextmanager
def _python(code, *arguments):
    command = [sys.executable, "-c", f"import sys, cardcam\n{code}", *arguments]
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=STDOUT, text=True) as run:
        try:
            yield run
        finally:
            run.kill()


def test_a_program_does_not_abort_when_a_hanging_open_returns_as_it_ends(network_camera, until):
    network_camera.mode = "mute"
    code = """
import threading
from cardcam.sources.capture import Capture
(held := threading.Lock()).acquire()
class SlowShutdown:
    def __del__(self, wait=held.acquire):  # on Windows, time.sleep no longer works by then
        wait(timeout=1)
capture, slow = Capture(sys.argv[1]), SlowShutdown()
input()
"""
    with _python(code, network_camera.url) as run:
        until(lambda: network_camera.requests)
        threading.Timer(1, setattr, (network_camera, "mode", "off")).start()
        assert run.communicate("\n", timeout=120)[0] == ""
    assert run.returncode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
@pytest.mark.parametrize(("command", "status"), [(["recognize"], 130), (["gui", "--source"], 0)])
def test_ctrl_c_does_not_wait_for_a_hanging_open(network_camera, until, cardcam_home, command, status):
    network_camera.mode = "mute"
    code = """
import signal, threading, time, cardcam.cli, cardcam.folders, cardcam.sources.stream as stream
signal.signal(signal.SIGINT, signal.default_int_handler)
stream.TIMEOUTS = (30, 30)
def announce():
    while "gui" in sys.argv and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        time.sleep(0.01)
    cardcam.folders.data_folder().with_name("ready").touch()
threading.Thread(target=announce, daemon=True).start()
cardcam.cli.main(sys.argv[1:])
"""
    with _python(code, command[0], READY_GALLERIES["demo:pictures"], *command[1:], network_camera.url) as run:
        until(lambda: network_camera.requests and (cardcam_home / "ready").exists())
        run.send_signal(signal.SIGINT)
        assert "Traceback" not in run.communicate(timeout=10)[0]
    assert run.returncode == status


def test_secrets_reach_the_camera_but_no_name_error_or_log(network_camera):
    network_camera.login, network_camera.limit = base64.b64encode(b"ann:s3cret").decode(), 3
    code = """
import logging, traceback
logging.basicConfig(level=logging.WARNING)
for url in sys.argv[1:]:
    try:
        with cardcam.open_source(url) as source:
            print("opened", source.name, [frame.source for frame in source])
    except cardcam.CardcamError as error:
        print("refused", error, repr(traceback.format_exc()))
"""
    at = network_camera.address
    urls = [f"http://ann:s3cret@{at}/video?token=s3cret", f"http://ann:wrong-s3cret@{at}/video?token=s3cret"]
    with _python(code, *urls, f"htp://ann:s3cret@{at}/video", f"ann:s3cret@{at}/video") as run:
        output = run.communicate(timeout=120)[0]
    assert [line.split()[0] for line in output.splitlines()] == ["opened", "refused", "refused", "refused"]
    assert "s3cret" not in output
    assert "/video?token=s3cret" in network_camera.requests


@pytest.mark.parametrize(
    ("spec", "shown"),
    [
        ("rtsp://admin:pw@cam.test:554", "rtsp://cam.test:554"),
        ("http://cam.test:8080/admin/hunter2/video", "http://cam.test:8080/…"),
        ("http://cam.test?user=a&pwd=b", "http://cam.test/…"),
        ("rtsp://cam.test/user=admin&password=x&channel=1", "rtsp://cam.test/…"),
        ("rtsps://cam.test:7441/5nPr7RCmueGTKMP7?srtp", "rtsps://cam.test:7441/…"),
        ("rtmp://cam.test/live/mykey", "rtmp://cam.test/…"),
        ("http://cam.test/x?user=a@b.test&pwd=c", "http://…"),
        ("admin:pw@cam.test/video", "…"),
    ],
)
def test_public_names_hide_secrets(spec, shown):
    assert public_name(spec) == shown


@pytest.mark.parametrize(
    "spec",
    [
        "demo:pictures",
        "camera:0",
        "a/b@2x.png",
        r"C:\me@home\a.mp4",
        "http://[::1]:8080/",
        "rtsp://cam.test",
    ],
)
def test_a_source_without_secrets_keeps_its_name(spec):
    assert public_name(spec) == spec


@given(st.text("@:/?#%& a1", max_size=5), st.text("@:/?#%& a1", max_size=5))
def test_no_password_shows_whatever_it_is_made_of(before, after):
    password = f"{before}secret{after}"
    for url in (
        f"rtsp://me:{password}@cam.test/live",
        f"http://cam.test/live?pw={password}",
        f"http://cam.test/me/{password}/live",
        f"me:{password}@cam.test",
    ):
        assert "secret" not in public_name(url)
