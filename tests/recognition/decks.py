"""Recognizers that several test files share."""

from functools import cache

import cv2
import numpy as np

from cardcam.recognition.recognizer import Recognizer
from cardcam.sources.demo import art
from tests.scenes import BLACK, gallery_of, shot

HAND = ("4S", "5S", "6S", "6C", "6H", "6D", "AS", "QH", "QD", "KC")
POSE = {"angle": 205, "tilt": (18, -12), "width": 150}


def knowing(arts, background=BLACK):
    return Recognizer(gallery_of({name: shot(face, background, width=220) for name, face in arts.items()}))


@cache
def deck(*names):
    return knowing({name: art.card(name) for name in names or HAND})


def labels(recognizer, picture, tracker=None):
    return sorted(seen.label for seen in recognizer.recognize(picture, tracker).objects if seen.label)


def seen_as(recognizer, picture):
    """Every object's label, so that an unknown one must at least be found."""
    return [seen.label for seen in recognizer.recognize(picture).objects]


def edged(face):
    """The renderer casts no shadows, so a hairline stands for a card's edge."""
    return cv2.rectangle(face.copy(), (0, 0), np.subtract(face.shape[1::-1], 1).tolist(), (150, 150, 150), 4)


def oval(color):
    return cv2.ellipse(np.full((350, 250, 3), 240, np.uint8), (125, 175), (80, 35), 0, 0, 360, color, -1, cv2.LINE_AA)
