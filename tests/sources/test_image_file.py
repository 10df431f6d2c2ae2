import io
import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms, ImageFile

from cardcam.errors import CardcamError
from cardcam.sources.image_file import read_picture, write_picture

# Four large blocks, so that every turn and mirror differs and JPEG keeps the colors.
RGB = np.array([[[200, 30, 30], [30, 200, 30]], [[30, 30, 200], [220, 220, 220]]], np.uint8).repeat(32, 0).repeat(48, 1)
BGR = RGB[..., ::-1]


def saved(image, kind, **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def assert_close(picture, expected):
    assert (picture.shape, picture.dtype) == (expected.shape, np.uint8)
    assert np.abs(picture.astype(int) - expected).mean() < 3


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        ("JPEG", "RGB"),
        ("JPEG", "CMYK"),
        ("PNG", "RGBA"),
        ("PNG", "P"),
        ("WEBP", "RGB"),
        ("TIFF", "RGB"),
        ("GIF", "P"),
        ("AVIF", "RGB"),
        ("JPEG2000", "RGB"),
        ("BMP", "RGB"),
    ],
)
def test_every_format_gives_the_same_picture_whatever_its_name(tmp_path, kind, mode):
    path = tmp_path / "Dáma ♥ 红桃.jpg"
    path.write_bytes(saved(Image.fromarray(RGB).convert(mode, palette=Image.Palette.ADAPTIVE), kind))
    assert_close(read_picture(path), BGR)


@pytest.mark.parametrize("kind", ["JPEG", "TIFF", "PNG"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(2, np.fliplr(RGB)), (3, np.rot90(RGB, 2)), (5, RGB.swapaxes(0, 1)), (6, np.rot90(RGB)), (8, np.rot90(RGB, 3))],
)
def test_phone_photos_stand_upright(kind, orientation, stored):
    exif = Image.Exif()
    exif[0x0112] = orientation
    assert_close(read_picture(saved(Image.fromarray(stored), kind, exif=exif)), BGR)


def test_a_phone_s_heic_file_is_read():
    """blocks.heic holds RGB as another program saved it."""
    assert_close(read_picture(Path(__file__).with_name("blocks.heic")), BGR)


def test_broken_metadata_does_not_cost_the_picture():
    assert_close(read_picture(saved(Image.fromarray(RGB), "JPEG", exif=b"Exif\0\0junk", icc_profile=b"junk")), BGR)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".pgm"])
def test_16_bit_gray_keeps_its_levels(suffix):
    content = cv2.imencode(suffix, RGB[..., 0].astype(np.uint16) * 257)[1].tobytes()
    assert np.array_equal(read_picture(content), RGB[..., [0, 0, 0]])


@pytest.mark.parametrize("mode", ["RGBA", "LA"])
def test_transparent_parts_turn_black(mode):
    layer = np.full((4, 3, 4), 200, np.uint8)
    layer[..., 3] = [0, 128, 255]
    assert read_picture(saved(Image.fromarray(layer).convert(mode), "PNG"))[0, :, 0].tolist() == [0, 100, 200]


def test_a_color_profile_is_applied():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    # The same profile with its red and blue primaries swapped. As in Android's P3 profiles, its name says sRGB.
    swapped = srgb.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    assert_close(read_picture(saved(Image.fromarray(BGR), "PNG", icc_profile=swapped)), BGR)
    assert np.array_equal(read_picture(saved(Image.fromarray(RGB), "PNG", icc_profile=srgb)), BGR)


def png_header(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)) + chunk(b"IDAT")
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a picture"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a picture"),
        (saved(Image.fromarray(RGB), "JPEG")[:-100], "cut off"),
        (png_header(12000, 9000), "cut off"),  # 108 megapixels are within the limit
        (png_header(15000, 15000), "more than 128 megapixels"),
        (png_header(100_000, 100_000), "more than 128 megapixels"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused_by_name(tmp_path, content, cause):
    (tmp_path / "bad.png").write_bytes(content)
    with pytest.raises(CardcamError, match=rf"bad\.png .*{cause}"):
        read_picture(tmp_path / "bad.png")


@pytest.mark.parametrize(
    ("owner", "step", "error"),
    [
        (ImageFile.ImageFile, "load", MemoryError()),
        (ImageFile.ImageFile, "load", OSError("out of memory when reading image file")),
        (Image.Image, "tobytes", MemoryError()),
        (cv2, "cvtColor", cv2.error("error: (-4:Insufficient memory) Failed to allocate 324000000 bytes")),
    ],
)
def test_lack_of_memory_is_not_blamed_on_the_picture(monkeypatch, owner, step, error):
    def fail(*_):
        raise error

    content = saved(Image.fromarray(RGB), "JPEG")
    monkeypatch.setattr(owner, step, fail)
    with pytest.raises(CardcamError, match="too little free memory for big"):
        read_picture(content, "big")


def test_a_written_picture_reads_back(tmp_path):
    write_picture(tmp_path / "红桃.png", BGR)
    assert np.array_equal(read_picture(tmp_path / "红桃.png"), BGR)
