"""Drawings on a transparent ground, and pictures of them on plain grounds."""

import cv2
import numpy as np

from cardcam.imaging.light import to_light, to_picture
from cardcam.sources.demo import art

INK, WHITE = (0, 0, 0, 255), (255, 255, 255, 255)
RED, BLUE, YELLOW = (40, 40, 210, 255), (200, 110, 30, 255), (30, 190, 240, 255)
GROUNDS = {"light": (228, 232, 235), "dark": (78, 74, 72), "green": (90, 160, 60)}


def _sheet(width=300, height=220):
    return np.zeros((height, width, 4), np.uint8)


def _lines(sheet, color, thickness, *lines):
    return cv2.polylines(sheet, [np.array(line) for line in lines], False, color, thickness)


def bicycle(color=INK):
    """Lines that all touch."""
    sheet = _sheet()
    for hub in ((65, 150), (235, 150)):
        cv2.circle(sheet, hub, 52, color, 6)
    frame = [(65, 150), (140, 150), (210, 75), (115, 75), (65, 150)]
    return _lines(sheet, color, 6, frame, [(140, 150), (108, 50), (85, 50)], [(235, 150), (200, 35), (228, 28)])


def sailboat(color=INK):
    """Lines in four parts."""
    hull, sail = [(40, 150), (260, 150), (220, 185), (75, 185), (40, 150)], [(160, 135), (160, 12), (245, 135)]
    jib, water = [(143, 135), (143, 45), (75, 135), (143, 135)], [(20 + 26 * i, 200 + 10 * (i % 2)) for i in range(11)]
    return _lines(_sheet(), color, 6, hull, [*sail, sail[0]], jib, water)


def logo():
    """Three colored shapes, well apart."""
    sheet = cv2.circle(_sheet(), (70, 70), 52, RED, -1)
    cv2.fillPoly(sheet, [np.array([(155, 120), (285, 120), (235, 12)])], BLUE)
    return cv2.rectangle(sheet, (50, 155), (250, 200), YELLOW, -1)


def word(text, color=INK):
    letters = cv2.putText(np.zeros((130, 330), np.uint8), text, (12, 100), cv2.FONT_HERSHEY_SIMPLEX, 3.4, 255, 12)
    return (letters > 127)[..., None] * np.array(color, np.uint8)


def framed(name):
    """A playing card's print in black, within a line."""
    face = cv2.cvtColor(art.card(name, 250), cv2.COLOR_BGR2GRAY)
    sheet = _sheet(*face.shape[::-1])
    sheet[12:-12, 12:-12, 3] = 255 * (face[12:-12, 12:-12] < 110)
    return cv2.rectangle(sheet, (3, 3), (246, len(face) - 4), INK, 3)


def shown_on(ground, drawing, angle=0, scale=0.8, seed=0):
    """As a camera sees it in print: a little soft and noisy, and with no ink quite black."""
    height, width = drawing.shape[:2]
    pose = cv2.getRotationMatrix2D((width / 2, height / 2), angle, scale)
    pose[:, 2] += (330 - width / 2, 235 - height / 2)
    cover = drawing[..., 3:] / np.float32(255)
    layer = cv2.warpAffine(np.dstack([(0.012 + 0.85 * to_light(drawing[..., :3])) * cover, cover]), pose, (640, 480))
    light = layer[..., :3] + (1 - layer[..., 3:]) * to_light(np.array([[ground]], np.uint8))
    codes = to_picture(cv2.GaussianBlur(light, (0, 0), 0.8)) + np.random.default_rng(seed).normal(0, 2, light.shape)
    return np.clip(codes, 0, 255).astype(np.uint8)
