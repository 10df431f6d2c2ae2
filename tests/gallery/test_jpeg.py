"""Scans stay JPEGs, which takes version 2 of the format."""

import io
import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from cardcam.enrolling.exporting import export_gallery
from cardcam.enrolling.transfer import import_pictures
from cardcam.errors import CardcamError
from cardcam.gallery import contents
from cardcam.gallery.crops import JPEG_START
from cardcam.gallery.model import Snapshot
from cardcam.gallery.store import GalleryFile
from cardcam.sources.demo import art
from cardcam.sources.image_file import read_picture
from tests.gallery.samples import card_photo, digests, encoded, save, snapshot

ORIENTATION, ARTIST = 0x0112, 0x013B
TESTS = Path(__file__).parent


def scan(folder, seed, width=240, **options):
    path = folder / f"card {seed}.jpg"
    Image.fromarray(art.generated_card(seed, width)[..., ::-1]).save(path, quality=85, **options)
    return path


def exif(**tags):
    made = Image.Exif()
    made.update({ARTIST: "secret artist", ORIENTATION: tags.get("orientation", 1)})
    return made


def enroll(file, *paths):
    return import_pictures(file, paths, subject="whole")


def jpeg_of(stored):
    return image if (image := stored.stored.encoded()).startswith(JPEG_START) else None


def version(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def everything(gallery):
    return [
        (entry.name, [(each.digest, each.outline.tolist(), each.load().tobytes()) for each in entry.snapshots])
        for entry in gallery.classes
    ]


@pytest.mark.parametrize("width", [240, 640])
def test_scans_take_little_more_room_than_their_files(file, tmp_path, width):
    empty, paths = file.path.stat().st_size, [scan(tmp_path, seed, width) for seed in range(6)]
    import_pictures(file, paths, "card", subject="whole")
    assert len(file.gallery.snapshots) == 6
    assert file.path.stat().st_size - empty < 1.5 * sum(path.stat().st_size for path in paths)


@pytest.mark.parametrize("progressive", [False, True])
def test_a_scan_keeps_every_pixel_and_nothing_else(file, tmp_path, any_size, progressive):
    path = scan(tmp_path, 0, exif=exif(), comment="secret comment", xmp=b"secret xmp", progressive=progressive)
    path.write_bytes(path.read_bytes() + b"secret video")
    enroll(file, path)
    with GalleryFile(file.path) as again:
        assert np.array_equal(again.gallery.snapshots[0].load(), read_picture(path))
        assert jpeg_of(again.gallery.snapshots[0])
    assert b"secret" not in file.path.read_bytes()
    assert enroll(file, path).known == 1


def test_a_scan_that_its_tag_turns_is_stored_upright(file, tmp_path):
    enroll(file, path := scan(tmp_path, 0, exif=exif(orientation=6)))
    assert cv2.PSNR(file.gallery.snapshots[0].load(), read_picture(path)) > 30
    assert b"secret" not in file.path.read_bytes()


def test_a_photograph_is_cropped_and_not_kept(file, tmp_path):
    import_pictures(file, [save(tmp_path / "a.jpg", card_photo(0))])
    (stored,) = file.gallery.snapshots
    assert jpeg_of(stored) is None
    assert stored.load().shape[1] < 130


def test_a_scan_stays_the_same_through_export_merge_and_undo(file, tmp_path, any_size):
    enroll(file, scan(tmp_path, 0))
    export_gallery(file.gallery, tmp_path / "out")
    for number, source in enumerate([tmp_path / "out", file.path]):
        with GalleryFile(tmp_path / f"{number}.cardcam", create=True) as again:
            import_pictures(again, [source])
            again.remove("card 0")
            again.undo()
            assert everything(again.gallery) == everything(file.gallery)
            assert jpeg_of(again.gallery.snapshots[0])


def test_a_scan_that_version_1_holds_as_png_is_not_enrolled_again(file, tmp_path):
    picture = read_picture(path := scan(tmp_path, 0))
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * picture.shape[1::-1] - 0.5
    file.add("card 0", Snapshot.of(picture, corners))
    assert enroll(file, path).known == 1


@pytest.mark.parametrize("other", [art.generated_card(1, 240), np.zeros((900, 900, 3), np.uint8)], ids=len)
def test_a_jpeg_cannot_pass_under_another_s_digest(file, tmp_path, other):
    enroll(file, scan(tmp_path, 0))
    with closing(sqlite3.connect(file.path)) as database, database:
        database.execute("UPDATE crop SET image = ?, crc32 = ?", (jpeg := encoded(other, ".jpg"), zlib.crc32(jpeg)))
    with GalleryFile(file.path) as again, pytest.raises(CardcamError, match="damaged"):
        again.gallery.snapshots[0].load()


def test_version_1_migrates_whole_with_its_first_jpeg(path, tmp_path, any_size):
    shutil.copy(TESTS / "version-1.cardcam", path)
    with GalleryFile(path) as file, GalleryFile(path) as bystander:
        file.add("png", snapshot(0))
        before = everything(file.gallery)
        assert (version(path), len(before)) == (1, 3)
        enroll(file, scan(tmp_path, 0))
        assert bystander.refresh()
        assert everything(bystander.gallery) == everything(file.gallery)
    with GalleryFile(path) as again:
        assert (version(path), everything(again.gallery)[:-1], again.gallery.names[-1]) == (3, before, "card 0")


def test_a_migration_that_fails_leaves_version_1_as_it_was(path, tmp_path, monkeypatch):
    shutil.copy(TESTS / "version-1.cardcam", path)
    monkeypatch.setattr(contents, "_ADD_SNAPSHOT", "fails after the crop is in")
    with GalleryFile(path) as file, pytest.raises(CardcamError):
        enroll(file, scan(tmp_path, 0))
    assert path.read_bytes() == (TESTS / "version-1.cardcam").read_bytes()


def test_a_version_2_gallery_opens(path):
    with GalleryFile(shutil.copy(TESTS / "version-2.cardcam", path)) as file:
        assert [(name, len(each)) for name, each in digests(file.gallery)] == [("scan", 1), ("photo", 1)]
        jpeg, png = file.gallery.snapshots
        assert Image.open(io.BytesIO(jpeg_of(jpeg))).size == (40, 48)
        assert jpeg.load()[24, 20].tolist() == pytest.approx([10, 20, 200], abs=4)
        assert np.array_equal(png.load(), snapshot(0).load())
