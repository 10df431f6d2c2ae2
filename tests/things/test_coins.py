import cv2
import numpy as np
import pytest

from cardcam import Recognizer, Tracker, snapshot_of
from cardcam.gallery.model import Gallery, GalleryClass

COPPER, BRASS = (70, 115, 185), (75, 165, 200)


def coin(value, degrees=0, radius=150, metal=COPPER):
    """On a dark table, under a lamp at the left."""
    heights = np.zeros((400, 400), np.uint8)
    cv2.circle(heights, (200, 200), 192, 255, 16, cv2.LINE_AA)
    cv2.putText(heights, value, (200 - 55 * len(value), 225), cv2.FONT_HERSHEY_DUPLEX, 5, 255, 10, cv2.LINE_AA)
    cv2.putText(heights, "PENCE", (105, 310), cv2.FONT_HERSHEY_DUPLEX, 2, 255, 3, cv2.LINE_AA)
    place = cv2.getRotationMatrix2D((200, 200), degrees, radius / 200)
    place[:, 2] += (120, 40)
    heights = cv2.warpAffine(cv2.GaussianBlur(heights / 255, (0, 0), 3), place, (640, 480))
    shade = 0.85 + 0.1 * heights + np.gradient(heights, axis=1) * radius / 70
    disc = cv2.circle(np.zeros((480, 640), np.uint8), (320, 240), radius, 255, -1, cv2.LINE_AA)[..., None] / 255
    return np.clip(shade[..., None] * metal * disc + 30 * (1 - disc), 0, 255).astype(np.uint8)


@pytest.fixture
def purse(hub):
    hub.go_offline()
    coins = {"10": coin("10"), "20": coin("20"), "brass 20": coin("20", metal=BRASS)}
    return Recognizer(Gallery(tuple(GalleryClass(name, (snapshot_of(each),)) for name, each in coins.items())))


def test_coins_are_named_at_any_turn_without_the_model(purse):
    for degrees in (70, 180, 250):
        shown = coin("10", degrees, 100), coin("20", degrees, 100), coin("20", degrees, 100, BRASS)
        assert [seen.label for each in shown for seen in purse.recognize(each).objects] == ["10", "20", "brass 20"]
    assert [seen.label for seen in purse.recognize(coin("50", 180, 100)).objects] == [None]


def test_a_turning_coin_keeps_its_name_and_track(purse):
    tracker = Tracker()
    seen = [purse.recognize(coin("20", degrees, 100), tracker).objects for degrees in range(150, 190, 4)]
    assert {(each.label, each.track) for (each,) in seen} == {("20", 1)}
