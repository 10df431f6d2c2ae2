import cv2
import numpy as np
import pytest

from cardcam.enrolling.subject import subject_of
from cardcam.errors import CardcamError
from cardcam.sources.demo import art
from tests import scenes


@pytest.mark.parametrize("name", ["AS", "AD", "10H", "JS", "QS", "QH", "QC", "KH", "Edda", "Felix", "Jonas"])
def test_no_part_of_a_card_is_enrolled_from_a_scan_or_a_white_table(name):
    scan = art.card(name)
    for picture in (scan, cv2.copyMakeBorder(scan, 150, 150, 300, 300, cv2.BORDER_REPLICATE)):
        with pytest.raises(CardcamError, match=r"^a\.png shows no object; .*background"):
            subject_of(scenes.noisy(picture, 2), "a.png")


def test_an_outlined_symbol_is_no_dark_bordered_card():
    scan = np.full((560, 400, 3), 230, np.uint8)
    cv2.polylines(scan, [np.array([[50, 280], [200, 210], [350, 280], [200, 350]])], True, (60, 90, 20), 10)
    with pytest.raises(CardcamError, match="shows no object"):
        subject_of(scan)


def test_whole_cards_are_enrolled_in_bright_places():
    mat = cv2.rectangle(np.full((480, 640, 3), scenes.LIGHT_TABLE, np.uint8), (90, 30), (560, 450), (30, 30, 30), -1)
    for picture in (
        scenes.on_background(mat, art.card("QH"), angle=20),
        scenes.held(art.card("QH"), background=mat),
        scenes.held(art.card("QH"), background=scenes.room()),
        scenes.shot(scenes.bordered(art.generated_card(1)), scenes.LIGHT_TABLE, angle=30, tilt=(20, 10)),
    ):
        assert subject_of(picture).width == pytest.approx(170, rel=0.15)
