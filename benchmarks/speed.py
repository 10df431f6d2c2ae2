"""The recognizer alone: one thread, no window, no tracking."""

import shutil
import tempfile
from pathlib import Path
from random import Random
from statistics import median

import cv2
import numpy as np

from benchmarks import material, memory
from benchmarks.accuracy import label
from benchmarks.figures import Figure, Findings, Plan, timed
from benchmarks.peers import Sift
from cardcam.enrolling.transfer import snapshot_of
from cardcam.gallery.store import GalleryFile
from cardcam.imaging.arrays import Picture
from cardcam.imaging.blur import Blur
from cardcam.recognition.recognizer import Recognizer

_SMEAR = Blur("motion", 0.15)


def one_card(plan: Plan) -> Findings:
    gallery = material.deck_gallery()
    recognizer, sift = Recognizer(gallery), Sift(gallery)
    ours, theirs, right = [], [], 0
    for name, picture in material.frames(material.deck_cards(plan)):
        answer, milliseconds = timed(label, recognizer, picture)
        right += answer == name
        ours.append(milliseconds)
        theirs.append(timed(sift.match, picture)[1])
    speedup = median(theirs) / median(ours)
    blurred = material.frames(material.deck_cards(plan), _SMEAR)
    smeared = median(timed(label, recognizer, picture)[1] for _, picture in blurred)
    return Findings(
        [
            Figure("One card, frame to result", median(ours), "ms", detail=f"{right} of {len(ours)} right"),
            Figure("The same under motion blur of 0.15 widths", smeared, "ms"),
            Figure("Speed over SIFT and FLANN", speedup, "×", at_least=5, detail=f"they take {median(theirs):.0f} ms"),
        ]
    )


def full_hd(plan: Plan) -> Findings:
    recognizer, cards = Recognizer(material.deck_gallery()), material.deck_cards(plan)
    pairs = zip(material.frames(cards), material.frames(cards, scale=1.5), strict=True)
    times = [[timed(label, recognizer, picture)[1] for _, picture in pair] for pair in pairs]
    small, large = map(median, zip(*times, strict=True))
    return Findings([Figure("1920×1080 over 1280×720", large / small, "×", at_most=1.5, detail=f"{large:.1f} ms")])


def clutter(plan: Plan) -> Findings:
    recognizer, rng = Recognizer(material.deck_gallery()), np.random.default_rng(0)
    times = []
    for _, card in material.frames(material.deck_cards(plan)):
        specks = np.full_like(card, 15)
        for center in rng.integers(0, card.shape[1::-1], (1000, 2)).tolist():
            cv2.circle(specks, center, int(rng.integers(1, 7)), (255, 255, 255), cv2.FILLED)
        noise = rng.integers(0, 256, card.shape, np.uint8)
        times.append([timed(recognizer.recognize, picture)[1] for picture in (card, noise, specks)])
    ordinary, *others = map(median, zip(*times, strict=True))
    titles = ("Pure noise over one card", "A thousand specks over one card")
    return Findings([Figure(title, ms / ordinary, "×", at_most=3) for title, ms in zip(titles, others, strict=True)])


def large(plan: Plan) -> Findings:
    count, path = material.large_count(plan), material.large_path(plan)
    recognizer, opening = timed(lambda: Recognizer(GalleryFile(path).gallery))
    deck = Recognizer(material.deck_gallery())
    cards = [material.generated(seed) for seed in Random(0).sample(range(count), plan.size(208, 6))]
    right, wrong, times, deck_times = 0, 0, [], []
    deck_frames = material.frames(material.deck_cards(plan) * 4, _SMEAR)
    for (name, picture), (_, deck_picture) in zip(material.frames(cards, _SMEAR), deck_frames, strict=False):
        answer, milliseconds = timed(label, recognizer, picture)
        right, wrong = right + (answer == name), wrong + (answer not in (name, None))
        times.append(milliseconds)
        deck_times.append(timed(label, deck, deck_picture)[1])
    title, ratio = f"{count:,} classes", median(times) / median(deck_times)
    share, mistakes = 100 * right / len(times), f"{wrong} of {len(times)} wrong"
    return Findings(
        [
            Figure(f"{title}: time over that of 52", ratio, "×", at_most=3, detail=f"{median(times):.1f} ms"),
            Figure(f"{title}: right under motion blur of 0.15 widths", share, "%", at_least=95, detail=mistakes),
            Figure(f"{title}: opening, once cached", opening / 1000, "s", at_most=5),
            Figure(f"{title}: peak memory", memory.peak(), "MB", at_most=1500),
        ]
    )


def enroll(plan: Plan) -> Findings:
    with tempfile.TemporaryDirectory(dir=plan.scratch) as folder:
        deck = Path(shutil.copy(material.DECK, folder))
        return Findings([_enrolling(path, plan.size(9, 2)) for path in (deck, material.large_path(plan))])


def _enrolling(path: Path, repeats: int) -> Figure:
    def add(name: str, picture: Picture, earlier: Recognizer) -> Recognizer:
        file.add(name, snapshot_of(picture))
        return Recognizer(file.gallery, earlier=earlier)

    times = []
    with GalleryFile(path) as file:
        measure = f"Enrolling one more class at {len(file.gallery.classes):,}"
        recognizer = Recognizer(file.gallery)
        for name, picture in material.frames(material.unseen_cards(repeats)):
            recognizer, milliseconds = timed(add, name, picture, recognizer)
            times.append(milliseconds)
        while file.undo():
            pass
    return Figure(measure, median(times), "ms", at_most=100, detail=f"slowest {max(times):.0f} ms")
