"""A gallery that a release made still names what it named."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from cardcam import GalleryFile, Recognizer, demo_card
from cardcam.imaging.geometry import corners_of
from tests.gallery.released import PHOTOGRAPHED, SCANNED, THING
from tests.scenes import FELT, shot, thing

RELEASES = ["cf64d61", "8c61cf9", "c80c4e8", "7a82cdc"]
CARD = np.array([[50, 40], [250, 40], [250, 320], [50, 320]], np.float32)


def bowed_outline(corners, bows):
    """As 8c61cf9 stored a card: six points a side. `bows` are in pixels, outward."""
    along = np.arange(6)[:, None, None] / 6
    sides = np.roll(corners, -1, axis=0) - corners
    outward = sides[:, ::-1] * (1, -1) / np.linalg.norm(sides, axis=1, keepdims=True)
    points = corners + along * sides + 4 * along * (1 - along) * outward * np.array(bows)[:, None]
    return points.swapaxes(0, 1).reshape(-1, 2).astype(np.float32)


@pytest.mark.parametrize("release", RELEASES)
def test_a_released_gallery_names_its_cards_and_its_thing(release, tmp_path):
    with GalleryFile(shutil.copy(Path(__file__).with_name("releases") / f"{release}.cardcam", tmp_path)) as file:
        recognizer = Recognizer(file.gallery)
        solid = [each.name for each in file.gallery.classes if each.snapshots[0].solid]
    assert solid == [THING] or release != "7a82cdc"  # which named it in a room too, as only the model does now
    shown = {name: shot(demo_card(name), FELT, angle=205, tilt=(18, -12)) for name in (*PHOTOGRAPHED, SCANNED)}
    shown |= {THING: thing(1, angle=40, scale=0.7), None: shot(demo_card("KC"), FELT)}
    if release == "8c61cf9":  # which could not enroll a scan
        del shown[SCANNED]
    named = {name: [each.label for each in recognizer.recognize(picture).objects] for name, picture in shown.items()}
    assert named == {name: [name] for name in shown}


@pytest.mark.parametrize("bows", [(0, 0, 0, 0), (14, 0, 14, 0), (15, 20, 15, 20), (-14, 3, 14, -20)])
def test_a_card_with_bowed_sides_keeps_its_own_corners(bows):
    assert np.array_equal(corners_of(np.roll(bowed_outline(CARD, bows), 3, axis=0)), CARD)


def test_a_barrel_is_no_card():
    assert corners_of(bowed_outline(CARD, (0, 45, 0, 45))) is None
