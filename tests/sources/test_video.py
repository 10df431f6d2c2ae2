import os
import struct
import sys
from itertools import accumulate

import numpy as np
import pytest

from cardcam.errors import CardcamError
from cardcam.sources import video_format
from cardcam.sources.image_file import write_picture
from cardcam.sources.opening import open_source
from tests.sources.videos import number, replay, write_video

KINDS = [".mp4", ".mkv", ".webm", ".avi", ".ts", ".m2ts", ".flv", ".mpg", ".wmv"]
UNEVEN = list(accumulate([0] + [1] * 24 + [4] * 20 + [40] + [1] * 14))  # as a phone slows down in dim light


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """The content of a video of 60 frames, by suffix."""
    folder = tmp_path_factory.mktemp("videos")
    options = {".mp4": {"movflags": "faststart"}}
    return {kind: write_video(folder / f"clip{kind}", options=options.get(kind)).read_bytes() for kind in KINDS}


@pytest.fixture
def saved(tmp_path):
    def save(kind, content):
        (path := tmp_path / f"clip{kind}").write_bytes(content)
        return path

    return save


@pytest.mark.parametrize("kind", KINDS)
def test_a_whole_video_gives_every_frame_and_no_warning(whole, saved, kind):
    frames, warning = replay(saved(kind, whole[kind]))
    assert [number(frame) for frame in frames] == [frame.index for frame in frames] == list(range(60))
    assert warning is None


@pytest.mark.parametrize("kind", [".mp4", ".mkv", ".avi", ".ts", ".flv"])
def test_an_uneven_rate_and_a_longer_sound_track_are_no_damage(tmp_path, kind):
    frames, warning = replay(write_video(tmp_path / f"clip{kind}", UNEVEN, sound=9))
    assert ([number(frame) for frame in frames], warning) == (list(range(60)), None)


@pytest.mark.parametrize("kind", [*KINDS, ".mjpeg", ".h264"])
def test_seeking_is_exact_at_an_uneven_rate(tmp_path, kind):
    with open_source(str(write_video(tmp_path / f"clip{kind}", UNEVEN))) as video:
        for position in (47, 46, 45, 44, 3, 59, 0, 24, 23, 25, 38):
            video.seek(position)
            frame = video.read()
            assert (frame.index, number(frame)) == (position, position)
        assert ([number(frame) for frame in video], video.warning) == (list(range(39, 60)), None)


def test_seeking_is_exact_in_an_avi_whose_frames_are_stored_out_of_order(tmp_path):
    with open_source(str(write_video(tmp_path / "clip.avi", codec="libx264"))) as video:
        for position in range(58, 0, -3):
            video.seek(position)
            assert number(video.read()) == position


def test_a_title_in_an_old_code_page_does_not_cost_the_video(whole, saved):
    assert b"Lavf" in whole[".avi"]
    assert len(replay(saved(".avi", whole[".avi"].replace(b"Lavf", b"K\xf6ln")))[0]) == 60


def test_a_trimmed_clip_starts_and_seeks_where_it_was_trimmed(tmp_path):
    with open_source(str(write_video(tmp_path / "clip.mp4", range(-5, 55)))) as video:
        video.seek(30)
        assert (number(video.read()), video.length) == (35, 55)
        video.seek(0)
        assert ([number(frame) for frame in video], video.warning) == (list(range(5, 60)), None)


def test_frames_keep_their_own_size_when_it_changes(tmp_path, saved):
    parts = [
        write_video(tmp_path / "a.ts", range(30)),
        write_video(tmp_path / "b.ts", range(30), size=(48, 80), first=30),
    ]
    with open_source(str(saved(".ts", b"".join(part.read_bytes() for part in parts)))) as video:
        assert [frame.picture.shape[:2] for frame in video] == [(64, 96)] * 30 + [(80, 48)] * 30
        video.seek(40)  # the time stamps start over, so only counting finds it
        assert number(video.read()) == 40


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("place", ["middle", "end"])
def test_a_video_with_a_stretch_of_zeros_says_so(whole, saved, kind, place, capfd):
    content = bytearray(whole[kind])
    start, stop = (len(content) * share // 12 for share in ((4, 7) if place == "middle" else (5, 12)))
    content[start:stop] = bytes(stop - start)
    frames, warning = replay(saved(kind, content))
    assert 10 < len(frames) < 60
    assert "damaged" in warning or (place == "end" and "cut off" in warning)
    assert place == "end" or number(frames[-1]) == 59
    assert capfd.readouterr().err == ""


def test_stepping_back_through_a_damaged_video_retraces_its_frames(whole, saved):
    content = bytearray(whole[".mp4"])
    content[len(content) // 3 : len(content) // 2] = bytes(len(content) // 2 - len(content) // 3)
    with open_source(str(saved(".mp4", content))) as video:
        numbers = [number(frame) for frame in video]
        for position in range(len(numbers) - 1, len(numbers) - 12, -1):
            video.seek(position)
            assert number(video.read()) == numbers[position] > position


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("block", [1, 4096])
def test_a_cut_off_video_gives_the_frames_it_has_and_says_so(whole, saved, kind, block):
    frames, warning = replay(saved(kind, whole[kind][: len(whole[kind]) * 2 // 3 // block * block - (block == 1)]))
    assert 20 < len(frames) < 55
    assert "cut off" in warning or (kind == ".m2ts" and "damaged" in warning)  # cut between two of its packets


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_that_is_not_text_records_and_plays(make_video):
    assert len(replay(make_video(os.fsdecode(b"caf\xe9.mp4")))[0]) == 24


@pytest.mark.parametrize(("cos", "sin", "turns"), [(0, 1, -1), (-1, 0, 2), (0, -1, 1)])
def test_a_phone_video_is_turned_upright(make_video, cos, sin, turns):
    path = make_video()
    stored = replay(path)[0][0].picture
    data = bytearray(path.read_bytes())
    matrix = data.rindex(b"tkhd") + 44
    data[matrix : matrix + 20] = struct.pack(">5i", cos << 16, sin << 16, 0, -sin << 16, cos << 16)
    path.write_bytes(data)
    assert np.array_equal(replay(path)[0][0].picture, np.rot90(stored, turns))


def test_an_mp4_that_lost_its_index_is_called_cut_off(tmp_path):
    path = write_video(tmp_path / "clip.mp4")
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


def test_a_list_of_files_posing_as_a_video_opens_none_of_them(make_video, saved):
    listed = make_video("private.mp4").name
    with pytest.raises(CardcamError, match="not a picture or video"):
        replay(saved(".mp4", f"ffconcat version 1.0\nfile {listed}\n".encode()))


def test_a_video_past_the_pixel_limit_is_refused(make_video, monkeypatch):
    path = make_video()
    monkeypatch.setattr(video_format, "MAX_VIDEO_PIXELS", 96 * 64 - 1)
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
