"""Hold and turn, from frames and from a clip."""

import cv2
import numpy as np
import pytest

from cardcam.cli import main
from cardcam.enrolling.transfer import import_pictures
from cardcam.enrolling.turning import clips_among, collect_sides
from cardcam.gallery.store import GalleryFile
from cardcam.sources.source import Frame
from tests.gallery.samples import save
from tests.mugs import STRIPES, with_mug


def filmed(pictures, seconds_each):
    return [Frame(each, "clip", index, 0, True, index * seconds_each) for index, each in enumerate(pictures)]


def test_only_the_turned_things_sharp_and_different_sides_are_kept(real_model):
    bystander = with_mug(center=(120, 300), color=(40, 40, 190))
    bird, stripes = with_mug(center=(400, 240)), with_mug(center=(400, 240), degrees=STRIPES)
    soft = cv2.blur(bird, (15, 15))
    *_, kept = collect_sides(
        filmed([bystander, bystander, soft, bird, bird, bird, stripes, stripes], 0.5), look_every=1
    )
    assert len(kept) == 2 and all(each.solid for each in kept)
    for side in (each.load() for each in kept):
        middle = side[len(side) // 3 : -len(side) // 3]
        assert np.mean((middle[..., 2] > 120) & (middle[..., :2].max(axis=2) < 60)) < 0.02
        assert cv2.Laplacian(middle, cv2.CV_32F).std() > 10


@pytest.fixture
def clip(tmp_path):
    pictures = [with_mug(degrees=each) for each in (0, STRIPES)]
    writer = cv2.VideoWriter(
        str(path := tmp_path / "clip.avi"), cv2.CAP_OPENCV_MJPEG, cv2.VideoWriter.fourcc(*"MJPG"), 2, (640, 480)
    )
    for picture in pictures:
        writer.write(picture)
    writer.release()
    return path


def test_a_clip_is_enrolled_once_and_its_thing_can_be_evaluated(real_model, clip, tmp_path, capsys):
    for _ in range(2):
        with pytest.raises(SystemExit, match="0"):
            main(["enroll", str(tmp_path / "g.cardcam"), str(clip), "--name", "mug"])
    assert capsys.readouterr().out.splitlines() == [
        "Enrolled 2 snapshots of mug.",
        "Nothing new was enrolled; the gallery already had 2 pictures.",
    ]
    save(tmp_path / "photos" / "mug" / "1.png", with_mug(center=(280, 250), degrees=STRIPES))
    with pytest.raises(SystemExit, match="0"):
        main(["evaluate", str(tmp_path / "g.cardcam"), str(tmp_path / "photos")])
    assert capsys.readouterr().out.split()[:2] == ["right", "100.0%"]


def test_offline_a_clip_is_skipped_with_the_remedy_and_so_is_a_broken_one(hub, clip, tmp_path):
    hub.go_offline()
    (broken := tmp_path / "broken.mp4").write_text("no video")
    with GalleryFile(tmp_path / "g.cardcam", create=True) as file:
        imported = import_pictures(file, [clip, broken])
    assert imported.needs_model and not imported.added
    assert "check the connection" in imported.skipped[0] and "broken.mp4" in imported.skipped[1]


def test_the_video_of_a_live_photo_is_no_clip(tmp_path):
    paths = [tmp_path / name for name in ("IMG_1.HEIC", "IMG_1.MOV", "mug.mov")]
    assert clips_among(paths) == paths[2:]
