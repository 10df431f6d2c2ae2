import os
import struct
import sys
import time

import cv2
import numpy as np
import pytest

from cardcam.errors import CardcamError
from cardcam.sources import decoder, recording
from cardcam.sources.image_file import write_picture
from cardcam.sources.opening import open_source
from cardcam.sources.recording import Recorder


def number(frame):
    return round(frame.picture[48:].mean() / 8 + 0.2)  # encoders darken a little


def replay(path):
    with open_source(str(path)) as video:
        return list(video), video.warning


@pytest.mark.parametrize("name", ["clip.mp4", "clip.avi", "Dáma ♥ 红桃 100%d.MP4"])
def test_a_recording_replays_frame_for_frame(make_video, name):
    frames, warning = replay(make_video(name))
    assert [number(frame) for frame in frames] == [frame.index for frame in frames] == list(range(24))
    assert warning is None


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_that_is_not_text_plays_but_is_refused_for_recording(make_video, tmp_path):
    path = make_video().rename(tmp_path / os.fsdecode(b"caf\xe9.mp4"))
    assert len(replay(path)[0]) == 24
    with pytest.raises(CardcamError, match="not valid text"):
        Recorder(path)


@pytest.mark.parametrize(("cos", "sin", "turns"), [(0, 1, -1), (-1, 0, 2), (0, -1, 1)])
def test_a_phone_video_is_turned_upright(make_video, cos, sin, turns):
    path = make_video()
    stored = replay(path)[0][0].picture
    data = bytearray(path.read_bytes())
    matrix = data.rindex(b"tkhd") + 44
    data[matrix : matrix + 20] = struct.pack(">5i", cos << 16, sin << 16, 0, -sin << 16, cos << 16)
    path.write_bytes(data)
    assert np.array_equal(replay(path)[0][0].picture, np.rot90(stored, turns))


@pytest.mark.parametrize("suffix", [".avi", ".mkv"])
def test_a_cut_off_video_gives_the_frames_it_has_and_says_so(make_video, tmp_path, suffix, capfd):
    path = tmp_path / f"cut{suffix}"
    writer = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"MJPG"), 30, (96, 64))
    for frame in replay(make_video())[0]:
        writer.write(frame.picture)
    writer.release()
    assert replay(path)[1] is None
    os.truncate(path, path.stat().st_size * 2 // 3)
    frames, warning = replay(path)
    assert 10 < len(frames) < 20
    assert "cut off" in warning
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", ["cut.ts", "cut.m2ts"])
def test_a_cut_off_transport_stream_says_so(make_video, tmp_path, name):
    path = tmp_path / name
    writer = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"mpg2"), 30, (96, 64))
    for frame in replay(make_video())[0]:
        writer.write(frame.picture)
    writer.release()
    assert replay(path)[1] is None
    os.truncate(path, 4096)
    frames, warning = replay(path)
    assert 0 < len(frames) < 24
    assert "cut off" in warning


def test_an_mp4_that_lost_its_index_is_called_cut_off(make_video):
    path = make_video()
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(CardcamError, match="cut off"):
        replay(path)


@pytest.mark.parametrize("content", [b"", b"some notes\n" * 500])
def test_a_file_that_is_no_video_is_refused(tmp_path, content):
    (tmp_path / "clip.mp4").write_bytes(content)
    with pytest.raises(CardcamError, match=r"clip\.mp4 is not a picture or video"):
        replay(tmp_path / "clip.mp4")


def test_a_playlist_posing_as_a_video_fetches_nothing(tmp_path, network_camera):
    network_camera.mode = "off"
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{network_camera.url}.ts\n#EXT-X-ENDLIST\n"
    (tmp_path / "clip.mp4").write_text(playlist)
    with pytest.raises(CardcamError):
        replay(tmp_path / "clip.mp4")
    assert network_camera.requests == []


def test_a_video_past_the_pixel_limit_is_refused(make_video, monkeypatch):
    path = make_video()
    monkeypatch.setattr(decoder, "MAX_VIDEO_PIXELS", 96 * 64 - 1)
    with pytest.raises(CardcamError, match="megapixels"):
        open_source(str(path))


@pytest.mark.parametrize("spec", ["", "missing.mp4", "camera:x", "camera:-1", "file:///clip.mp4", "a" * 5000, "a\0"])
def test_what_names_no_source_is_refused(spec):
    with pytest.raises(CardcamError):
        open_source(spec)


def test_content_decides_when_the_suffix_does_not(make_video, tmp_path):
    write_picture(tmp_path / "card.png", np.zeros((8, 8, 3), np.uint8))
    assert [frame.moving for frame in replay((tmp_path / "card.png").rename(tmp_path / "download"))[0]] == [False]
    assert len(replay(make_video().rename(tmp_path / "clip.tmp"))[0]) == 24


def test_capture_plays_pauses_steps_and_seeks(make_video, start_capture, until):
    capture = start_capture(str(make_video()))
    until(lambda: capture.status.phase == "ended")
    assert [number(frame) for frame in capture.frames] == list(range(24))
    for move, expected in [(lambda: capture.step(-1), 22), (lambda: capture.seek(5), 5), (capture.step, 6)]:
        move()
        until(lambda expected=expected: capture.newest.index == expected)
        assert (number(capture.newest), capture.position, capture.status.phase) == (expected, expected, "paused")
    capture.seek(999)
    until(lambda: number(capture.newest) == 23)
    capture.play()
    until(lambda: capture.status.phase == "ended")
    shown = len(capture.frames)
    capture.play()
    until(lambda: len(capture.frames) > shown)
    assert number(capture.frames[shown]) == 0


def test_capture_steps_through_a_folder_past_a_bad_file(tmp_path, start_capture, until):
    for name, level in (("a.png", 10), ("c.png", 30)):
        write_picture(tmp_path / name, np.full((8, 8, 3), level, np.uint8))
    (tmp_path / "b.png").write_bytes(b"junk")
    capture = start_capture(str(tmp_path))
    until(lambda: capture.newest)
    assert (capture.status.phase, capture.source.length, capture.newest.moving) == ("paused", 3, False)
    capture.step()
    until(lambda: capture.status.phase == "failed")
    assert "b.png" in capture.status.message
    assert capture.newest is None
    capture.step()
    until(lambda: capture.newest)
    assert capture.newest.picture.max() == 30


def test_capture_reports_a_missing_file_and_ends(start_capture):
    capture = start_capture("missing.mp4")
    assert capture.join(30)
    assert [status.phase for status in capture.statuses] == ["failed"]


@pytest.mark.parametrize("fps", [15, 30, 60])
def test_a_recording_keeps_real_time_at_any_frame_rate(tmp_path, fps):
    recorder = Recorder(tmp_path / "clip.avi")
    for index in range(15):
        recorder.write(np.zeros((64, 96, 3), np.uint8), 100 + index / fps)
    recorder.close()
    assert len(replay(recorder.path)[0]) == pytest.approx(15 * 30 / fps, abs=2)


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
    (tmp_path / "stick").mkdir()
    recorder = Recorder(tmp_path / "stick" / "clip.mp4")
    (tmp_path / "stick").rename(tmp_path / "unplugged")
    recorder.write(np.zeros((64, 96, 3), np.uint8))
    with pytest.raises(CardcamError, match="could not be written"):
        recorder.close()


def test_a_recording_that_is_far_behind_closes_without_catching_up(tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "_CATCH_UP_SECONDS", 0)
    recorder, fitted = Recorder(tmp_path / "clip.avi"), recording._fitted

    def stalled_until_closing(picture, size):
        while recorder._deadline == float("inf"):
            time.sleep(0.001)
        return fitted(picture, size)

    monkeypatch.setattr(recording, "_fitted", stalled_until_closing)
    for second in range(10):
        recorder.write(np.full((64, 96, 3), 20 * second, np.uint8), 100 + second)
    recorder.close()
    assert [round(frame.picture.mean() / 20) for frame in replay(recorder.path)[0]] == list(range(10))
