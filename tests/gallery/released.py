"""What the galleries in `releases/` were enrolled from. Each is named after the commit whose own code made it.

To add one, run `python -m tests.gallery.released FOLDER`, and that commit's `cardcam enroll COMMIT.cardcam FOLDER`.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from cardcam import demo_card
from tests.gallery.samples import save
from tests.scenes import MIDDLE, shot, thing

PHOTOGRAPHED = {"4S": 7, "5S": -6, "6S": 5, "6C": 0, "6H": 8}  # with the pixels by which the short sides bulge
SCANNED = "QD"
THING = "token"


def bulged(picture, sag):
    """As through a wide lens, around a card that is 120 pixels wide."""
    y, x = np.indices(picture.shape[:2], np.float32)
    across, down = (x - MIDDLE[0]) / 60, (y - MIDDLE[1]) / 84
    return cv2.remap(picture, x, y - sag * down * np.maximum(1 - across**2, -1), cv2.INTER_LINEAR)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for name, sag in PHOTOGRAPHED.items():
        save(folder / f"{name}.png", bulged(shot(demo_card(name), noise=0, width=120), sag))
    save(folder / f"{SCANNED}.jpg", demo_card(SCANNED, 150))
    save(folder / f"{THING}.png", cv2.medianBlur(thing(1, scale=0.45), 5))
