"""Video and HEIC files look as they do in a player, however their colors and pixels are stored."""

import io
from fractions import Fraction

import av
import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from cardcam.errors import CardcamError
from cardcam.imaging.light import to_light, to_picture
from cardcam.sources.color_tags import BT2020, DISPLAY_P3, HLG, PQ, as_srgb
from cardcam.sources.image_file import read_picture
from tests.sources.videos import replay

COLORS = np.array([[[40, 40, 190], [60, 160, 50], [30, 30, 30]], [[170, 70, 40], [200, 200, 200], [90, 140, 190]]])
SHOWN = COLORS.astype(np.uint8).repeat(32, 0).repeat(32, 1)
SRGB, BT709 = 13, 1
WHITE = (0.3127, 0.3290)
CHROMATICITIES = {
    BT709: [(0.15, 0.06), (0.30, 0.60), (0.64, 0.33)],
    BT2020: [(0.131, 0.046), (0.170, 0.797), (0.708, 0.292)],
    DISPLAY_P3: [(0.15, 0.06), (0.265, 0.69), (0.68, 0.32)],
}


def to_xyz(primaries):
    *columns, white = (np.array([x / y, 1, (1 - x - y) / y]) for x, y in (*CHROMATICITIES[primaries], WHITE))
    return np.transpose(columns) * np.linalg.solve(np.transpose(columns), white)


def signal(picture, transfer, primaries):
    """Blue, green and red from 0 to 1, as ITU-R BT.2100 codes them."""
    light = to_light(picture) @ np.linalg.solve(to_xyz(primaries), to_xyz(BT709)).T
    if transfer == PQ:
        root = (light * 203 / 10_000) ** (2610 / 16384)
        return ((3424 + 2413 * 32 * root) / (4096 + 2392 * 32 * root)) ** (2523 / 32)
    if transfer == HLG:
        scene = (light * 203 / 1000) ** (1 / 1.2)
        upper = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
        return np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)
    return to_picture(light) / 255


def planes(codes, matrix):
    """Ten bits in the limited range. `matrix` gives luma's weights for blue and red, or is None for YCgCo."""
    blue, green, red = np.moveaxis(codes, 2, 0)
    if matrix is None:
        luma, first, second = (blue + 2 * green + red) / 4, (2 * green - blue - red) / 4, (red - blue) / 2
    else:
        luma = matrix[0] * blue + (1 - sum(matrix)) * green + matrix[1] * red
        first, second = (blue - luma) / (2 - 2 * matrix[0]), (red - luma) / (2 - 2 * matrix[1])
    return np.rint([64 + 876 * luma, 512 + 896 * first, 512 + 896 * second]).astype(np.uint16)


def played(path, stored, *, display=None, **tags):
    with av.open(f"file:{path}", "w") as file:
        video = file.add_stream("libx264", 25, {"qp": "0"})
        frame = av.VideoFrame(stored.shape[2], stored.shape[1], "yuv444p10le")
        video.codec_context.width, video.codec_context.height = frame.width, frame.height
        for plane, values in zip(frame.planes, stored, strict=True):
            np.frombuffer(plane, np.uint16).reshape(plane.height, -1)[:, : plane.width] = values
        for name, value in ({"pix_fmt": "yuv444p10le", "color_range": 1} | tags).items():
            setattr(video.codec_context, name, value)
        if display:
            video.set_display_rotation(**display)
        file.mux(video.encode(frame) + video.encode(None))
    (frame,), _ = replay(path)
    return frame.picture


def assert_shown(picture, within=6):
    assert picture.shape == SHOWN.shape
    assert np.abs(picture[16::32, 16::32] - COLORS).max() <= within


@pytest.mark.parametrize(
    ("transfer", "primaries", "tag", "matrix"),
    [
        (HLG, BT2020, 9, (0.0593, 0.2627)),
        (PQ, BT2020, 9, (0.0593, 0.2627)),
        (SRGB, DISPLAY_P3, 1, (0.0722, 0.2126)),
        (SRGB, BT2020, 12, (0.0593, 0.2627)),
        (SRGB, BT709, 8, None),
    ],
)
def test_a_video_has_its_true_colors(tmp_path, transfer, primaries, tag, matrix):
    stored = planes(signal(SHOWN, transfer, primaries), matrix)
    picture = played(tmp_path / "clip.mp4", stored, color_trc=transfer, color_primaries=primaries, colorspace=tag)
    assert_shown(picture, 9 if transfer == PQ else 6)


def test_untagged_hd_video_is_bt709(tmp_path):
    large = cv2.resize(SHOWN, (96 * 12, 64 * 12), interpolation=cv2.INTER_NEAREST)
    assert_shown(played(tmp_path / "clip.mp4", planes(large / 255, (0.0722, 0.2126)))[::12, ::12], 3)


def test_a_matrix_that_cannot_be_converted_is_named(tmp_path):
    with pytest.raises(CardcamError, match=r"clip\.mp4 codes its colors in a rare way"):
        played(tmp_path / "clip.mp4", planes(SHOWN / 255, None), colorspace=14)


@pytest.mark.parametrize("transfer", [HLG, PQ])
def test_light_beyond_white_paper_keeps_its_detail(transfer):
    paper = round(255 * signal(np.full((1, 1, 3), 255, np.uint8), transfer, BT2020).mean())
    levels = as_srgb(np.uint8([[[code] * 3 for code in range(paper, paper + 41, 20)]]), transfer, BT2020)[0, :, 1]
    assert 220 < levels[0] < levels[1] < levels[2] < 255


@pytest.mark.parametrize(("aspect", "stored"), [(Fraction(2), SHOWN[:, ::2]), (Fraction(1, 2), SHOWN[::2])])
def test_oblong_pixels_are_made_square(tmp_path, aspect, stored):
    assert_shown(played(tmp_path / "clip.mp4", planes(stored / 255, (0.114, 0.299)), sample_aspect_ratio=aspect))


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_display_matrix_turns_and_mirrors(tmp_path, turns, mirrored):
    stored = planes(np.rot90(np.fliplr(SHOWN) if mirrored else SHOWN, -turns) / 255, (0.114, 0.299))
    assert_shown(played(tmp_path / "clip.mp4", stored, display={"degrees": 90 * turns, "hflip": mirrored}))


@pytest.mark.parametrize(("transfer", "primaries"), [(HLG, BT2020), (PQ, BT2020), (SRGB, DISPLAY_P3)])
def test_a_heic_picture_has_its_true_colors(transfer, primaries):
    codes = np.rint(65535 * signal(SHOWN, transfer, primaries)[..., ::-1]).astype(np.uint16)
    pillow_heif.from_bytes("RGB;16", (96, 64), codes.tobytes()).save(
        content := io.BytesIO(), quality=-1, transfer_characteristics=transfer, color_primaries=primaries
    )
    assert_shown(read_picture(content.getvalue()), 12 if transfer == PQ else 9)  # PQ spends only 148 codes below white


def test_an_avif_picture_has_its_true_colors():
    codes = np.rint(255 * signal(SHOWN, HLG, BT2020)[..., ::-1]).astype(np.uint8)
    Image.fromarray(codes).save(content := io.BytesIO(), "AVIF", quality=100, subsampling="4:4:4")
    before, box, after = content.getvalue().partition(b"colrnclx")
    assert_shown(read_picture(before + box + bytes((0, BT2020, 0, HLG)) + after[4:]), 9)
