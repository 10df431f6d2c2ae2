"""The recognizer alone: one thread, and no window."""

import math
from dataclasses import replace
from random import Random
from statistics import mean, median

import cv2
import numpy as np

from benchmarks import material
from benchmarks.accuracy import label
from benchmarks.figures import Figure, Findings, Plan, timed
from benchmarks.peers import Sift
from cardcam.imaging.arrays import Picture
from cardcam.recognition.recognizer import Recognizer
from cardcam.recognition.tracker import Tracker
from cardcam.sources.demo.kitchen import kitchen_table
from cardcam.sources.demo.table import CLOTH, SIZE, render

_TRACKED_FRAMES = 30
_SHAPE = (*SIZE[::-1], 3)
_DRIFT, _TURN = 4, 0.5  # pixels and degrees a frame: a card in a calm hand


def one_card(plan: Plan) -> Findings:
    """Decoded frame to result, without tracking, for each card of the deck: on the demo's dark cloth, and on its
    bright, cluttered kitchen table, which stands for a room.

    SIFT detection and FLANN matching, without RANSAC, are timed on the same frames, in a pass of their own.
    """
    gallery, cards = material.deck_gallery(), material.deck_cards(plan)
    recognizer, sift, figures = Recognizer(gallery), Sift(gallery), []
    for place, background in (("on a dark table", CLOTH), ("in a room", kitchen_table())):
        # Each gets a pass of its own, so that neither evicts the other's memory.
        names, pictures = zip(*material.frames(cards, background=background), strict=True)
        answers, ours = zip(*(timed(label, recognizer, picture) for picture in pictures), strict=True)
        theirs = [timed(sift.match, picture)[1] for picture in pictures]
        right = sum(answer == name for answer, name in zip(answers, names, strict=True))
        speedup = median(theirs) / median(ours)
        detail = f"{median(ours):.1f} ms against {median(theirs):.0f}; {right} of {len(ours)} right"
        figures.append(Figure(f"One card {place}: speed over SIFT and FLANN", speedup, "×", at_least=12, detail=detail))
    smeared = median(timed(label, recognizer, picture)[1] for _, picture in material.frames(cards, material.SMEAR))
    return Findings([*figures, Figure("One card under motion blur of 0.15 widths", smeared, "ms")])


def tracked(plan: Plan) -> Findings:
    """13 cards each drift 4 pixels and turn 0.5° a frame. The mean of 30 tracked frames, over the first frame."""
    recognizer, chance = Recognizer(material.deck_gallery()), Random(0)
    firsts, laters, right = [], [], []
    for name, picture in material.deck_cards(plan)[::4]:
        card, tracker, times = material.posed(name, picture, chance), Tracker(), []
        for step in range(1 + _TRACKED_FRAMES):
            center = card.center[0] + _DRIFT * step, card.center[1] + 10 * math.sin(step / 5)
            frame = render([replace(card, center=center, angle=card.angle + _TURN * step)], seed=step)
            result, milliseconds = timed(recognizer.recognize, frame, tracker)
            times.append(milliseconds)
            right.append([each.label for each in result.objects] == [name])
        firsts.append(times[0])
        laters.append(mean(times[1:]))  # a median would leave out the frames in which it is checked again
    detail = f"{median(laters):.1f} ms against {median(firsts):.1f}; {mean(right):.0%} right"
    share = median(laters) / median(firsts)
    return Findings([Figure("A tracked card over its first recognition", share, "×", at_most=0.2, detail=detail)])


def full_hd(plan: Plan) -> Findings:
    """The scenes of `one_card` at 1920×1080, in turn with those at 1280×720."""
    recognizer, cards = Recognizer(material.deck_gallery()), material.deck_cards(plan)
    pairs = zip(material.frames(cards), material.frames(cards, scale=1.5), strict=True)
    times = [[timed(label, recognizer, picture)[1] for _, picture in pair] for pair in pairs]
    small, large = map(median, zip(*times, strict=True))
    return Findings([Figure("1920×1080 over 1280×720", large / small, "×", at_most=1.5, detail=f"{large:.1f} ms")])


def clutter(plan: Plan) -> Findings:
    """Two seconds each of noise, a keyboard and a thousand specks, live and drifting. The mean frame, over one card."""
    recognizer, rng, figures = Recognizer(material.deck_gallery()), np.random.default_rng(0), []
    card = median(timed(label, recognizer, picture)[1] for _, picture in material.frames(material.deck_cards(plan)))
    scenes = {
        "Noise": rng.integers(0, 256, _SHAPE, np.uint8),
        "A keyboard": _keyboard(),
        "A thousand specks": _specks(rng),
    }
    for title, scene in scenes.items():
        tracker, frames = Tracker(), (np.roll(scene, _DRIFT * step, axis=1) for step in range(plan.size(60, 5)))
        times = [timed(recognizer.recognize, frame, tracker)[1] for frame in frames]
        detail = f"{mean(times):.0f} ms, and {max(times):.0f} at most"
        figures.append(Figure(f"{title}, live, over one card", mean(times) / card, "×", at_most=3, detail=detail))
    return Findings(figures)


def _specks(rng: np.random.Generator) -> Picture:
    picture = np.full(_SHAPE, 15, np.uint8)
    for center in rng.integers(0, SIZE, (1000, 2)).tolist():
        cv2.circle(picture, center, int(rng.integers(1, 7)), (255, 255, 255), cv2.FILLED)
    return picture


def _keyboard() -> Picture:
    picture = np.full(_SHAPE, 60, np.uint8)
    for row, keys in enumerate(("1234567890-=", "QWERTYUIOP[]", "ASDFGHJKL;'#", "ZXCVBNM,./<>")):
        for column, key in enumerate(keys):
            x, y = 60 + 25 * row + 90 * column, 180 + 90 * row
            cv2.rectangle(picture, (x, y), (x + 78, y + 78), (235, 235, 235), cv2.FILLED)
            cv2.putText(picture, key, (x + 12, y + 36), cv2.FONT_HERSHEY_SIMPLEX, 1, (30, 30, 30), 2)
    return picture
