import os

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, TiffImagePlugin

from cardcam.errors import CardcamError
from cardcam.sources.image_file import read_picture
from cardcam.sources.reconnecting import spells
from cardcam.sources.stills import Stills, files_in
from tests.gallery.samples import card_photo, save


def test_a_folder_plays_in_natural_order_and_goes_on_after_a_bad_file(tmp_path):
    for name in ["10.png", "2.png", "more/1.png", ".cache/1.png"]:
        save(tmp_path / name, card_photo(0))
    (tmp_path / "3.jpg").write_bytes(b"broken")
    (tmp_path / "Thumbs.db").write_bytes(b"clutter")
    with Stills(tmp_path) as stills:
        first = stills.read()
        with pytest.raises(CardcamError, match=r"3\.jpg"):
            stills.read()
        frames = [first, *stills]
    assert [frame.source for frame in frames] == [str(tmp_path / name) for name in ["2.png", "10.png", "more/1.png"]]
    assert {(frame.index, frame.moving) for frame in frames} == {(0, False)}


@pytest.mark.parametrize("name", ["scan.tif", "burst.heic"])
def test_every_page_of_a_file_is_a_frame(tmp_path, name):
    pillow_heif.register_heif_opener()
    first, *later = (Image.new("RGB", (64, 16 * page)) for page in (1, 2, 3))
    first.save(tmp_path / name, save_all=True, append_images=later)
    save(tmp_path / "z.png", card_photo(0))
    for given, length in ((tmp_path / name, 3), (tmp_path, 4)):
        with Stills(given) as stills:
            assert [(frame.index, len(frame.picture)) for frame in stills][:3] == [(0, 16), (1, 32), (2, 48)]
            stills.seek(1)
            assert (stills.length, len(stills.read().picture)) == (length, 32)


def test_a_scan_is_opened_once_and_no_page_takes_after_another(tmp_path, monkeypatch):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    pages = [
        ("RGB", {"icc_profile": swapped}),
        ("RGB", {"compression": "tiff_lzw"}),
        ("RGB", {"tiffinfo": {0x0112: 6}}),
        ("L", {}),
        ("P", {"compression": "tiff_lzw", "tiffinfo": {0x0112: 3}}),
        ("1", {"compression": "group4"}),
        ("RGBA", {}),
    ]
    with TiffImagePlugin.AppendingTiffWriter(path := tmp_path / "scan.tif", new=True) as scan:
        for seed, (mode, options) in enumerate(pages):
            Image.fromarray(card_photo(seed)).convert(mode).save(scan, "TIFF", **options)
            scan.newFrame()
    alone = [read_picture(path, page=page) for page in range(len(pages))]
    with Stills(path) as stills:
        stills.read()
        monkeypatch.delattr(Image, "open")
        for page in (1, 2, 3, 4, 5, 6, 2, 2, 0, 1):
            stills.seek(page)
            assert np.array_equal(stills.read().picture, alone[page])


def test_a_preview_is_no_page_and_a_lost_page_is_named(tmp_path):
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "scan.tif", new=True) as scan:
        for height, is_preview in ((16, 0), (4, 1), (32, 0), (48, 0)):
            Image.new("L", (64, height)).save(scan, "TIFF", tiffinfo={254: is_preview})
            scan.newFrame()
    os.truncate(tmp_path / "scan.tif", (tmp_path / "scan.tif").stat().st_size - 1000)
    told = []
    assert [len(frame.picture) for frame in next(spells(Stills(tmp_path / "scan.tif"), told.append))] == [16, 32]
    assert [each.startswith("Page 3 of") for each in told] == [True]


def test_a_folder_without_pictures_says_so(tmp_path):
    with pytest.raises(CardcamError, match="no pictures"):
        Stills(tmp_path)


@pytest.mark.skipif(os.name != "posix", reason="Windows needs a privilege for links")
def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    save(tmp_path / "elsewhere" / "a.png", card_photo(0))
    (tmp_path / "deck").mkdir()
    (tmp_path / "deck" / "link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "deck" / "loop").symlink_to(tmp_path / "deck")
    assert files_in(tmp_path / "deck") == [tmp_path / "deck" / "link" / "a.png"]
