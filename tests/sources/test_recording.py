import subprocess
import sys

import av
import numpy as np
import pytest

from cardcam.errors import CardcamError
from cardcam.sources.opening import open_source
from cardcam.sources.recording import Recorder
from tests.sources.videos import number, replay


@pytest.mark.parametrize("name", ["clip.mp4", "Dáma ♥ 红桃 100%d.MP4"])
def test_a_recording_replays_frame_for_frame(make_video, name):
    frames, warning = replay(make_video(name))
    assert [number(frame) for frame in frames] == [frame.index for frame in frames] == list(range(24))
    assert warning is None


def test_a_recording_is_in_the_format_that_browsers_play_and_keeps_its_colors(tmp_path):
    colors = np.array([[[30, 30, 200], [30, 200, 30], [200, 30, 30], [0, 0, 0], [255, 255, 255]]], np.uint8)
    recorder = Recorder(tmp_path / "clip.mp4")
    recorder.write(colors.repeat(32, 0).repeat(32, 1))
    recorder.close()
    with av.open(recorder.path) as file:
        codec = file.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
    assert replay(recorder.path)[0][0].picture[16, 16::32] == pytest.approx(colors[0].astype(int), abs=4)


def test_a_recording_that_is_killed_plays_up_to_its_last_second(tmp_path, request):
    code = """
import sys, time, pathlib
from cardcam.sources.recording import Recorder
from tests.sources.videos import numbered
recorder = Recorder(pathlib.Path(sys.argv[1]), 30)
for index in range(100):
    recorder.write(numbered(index))
while recorder.frames < 100:
    time.sleep(0.01)
print("recording", flush=True)
input()
"""
    command = [sys.executable, "-c", code, tmp_path / "clip.mp4"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=request.config.rootpath) as run:
        assert run.stdout.readline().strip() == b"recording"
        run.kill()
    numbers = [number(frame) for frame in replay(tmp_path / "clip.mp4")[0]]
    assert numbers == list(range(len(numbers)))
    assert len(numbers) >= 90


def test_a_recording_keeps_real_time_but_cuts_long_pauses_short(tmp_path):
    recorder, gaps = Recorder(tmp_path / "clip.mp4"), [0.016, 0.034, 0.2, 0.5, 60, 0.034]
    for captured in 100 + np.cumsum([0, *gaps]):
        recorder.write(np.zeros((64, 96, 3), np.uint8), captured)
    recorder.close()
    with open_source(str(recorder.path)) as video:
        assert [video.frame_seconds for _ in video][:-1] == pytest.approx(np.minimum(gaps, 1), abs=0.002)


def test_a_recording_fits_in_frames_of_another_size(tmp_path):
    recorder = Recorder(tmp_path / "clip.mp4")
    recorder.write(np.full((63, 127, 3), 200, np.uint8))
    recorder.write(np.full((300, 300, 3), 200, np.uint8))
    recorder.close()
    first, second = (frame.picture > 100 for frame in replay(recorder.path)[0])
    assert first.shape == second.shape == (64, 128, 3)
    assert second[:, 34:94].all()
    assert not second[:, :30].any()


def test_a_recording_that_fails_says_so(tmp_path):
    with pytest.raises(CardcamError, match="cannot be written"):
        Recorder(tmp_path / "missing" / "clip.mp4")
    with pytest.raises(CardcamError, match="nothing was recorded"):
        Recorder(tmp_path / "empty.mp4").close()
    assert not (tmp_path / "empty.mp4").exists()
    recorder = Recorder(tmp_path / "clip.mp4")
    recorder.path.unlink()
    recorder.path.mkdir()
    for _ in range(50):  # more than the queue holds
        recorder.write(np.zeros((64, 96, 3), np.uint8))
    with pytest.raises(CardcamError, match="could not be written"):
        recorder.close()
