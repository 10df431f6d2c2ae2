"""Hand-made results, for what comes after recognition."""

import numpy as np

from cardcam.gallery.model import Gallery, GalleryClass, Snapshot
from cardcam.imaging.found import FoundObject
from cardcam.recognition.events import EventDetector
from cardcam.recognition.result import RecognizedObject, Result, Verdict
from cardcam.sources.source import Frame

CARD = np.array([[-50, -70], [50, -70], [50, 70], [-50, 70]], np.float32)
PICTURE = np.random.default_rng(0).integers(0, 255, (300, 640, 3), np.uint8)


def snapshot(shade):
    return Snapshot.of(np.full((160, 120, 3), shade, np.uint8), CARD + np.array([60, 80]))


def gallery_of(*names):
    return Gallery(tuple(GalleryClass(name, (snapshot(10 + place),)) for place, name in enumerate(names)))


GALLERY = gallery_of("KH", "4S", "9C", "7D")


def card(label, track=1, x=320, *, nearest=None, gallery=GALLERY, covered=False, cut_off=False):
    corners = CARD + np.array([x, 150], np.float32)
    matched = gallery.by_name[label].snapshots[0] if label else None
    verdict = Verdict(np.zeros(len(gallery.classes)), 1, 1, bool(label), matched, confidence=0.99 if label else 0.1)
    covers = (corners + 30,) if covered else ()
    found = FoundObject(corners, corners, cut_off)
    return RecognizedObject(found, None, verdict, label, nearest or label, 0.1, track, covers=covers)


def hand(track=99):
    outline = np.array([[250, 300], [260, 60], [320, 40], [380, 60], [390, 300]], np.float32)
    return RecognizedObject(FoundObject(outline, None, True), None, card(None).verdict, None, "4S", 0.9, track)


class Film:
    """Shows a detector one scene after another, and keeps the events."""

    def __init__(self, rate=30, *, unknowns=False, listener=lambda events, frame, result: None):
        self.rate, self.index, self.source, self.gallery = rate, 0, "a.mp4", GALLERY
        self.detector, self.events, self._listener = EventDetector(unknowns=unknowns), [], listener

    def show(self, seconds, *objects):
        for _ in range(max(round(seconds * self.rate), 1)):
            self._see(Frame(PICTURE, self.source, self.index, 0.0, True, self.index / self.rate), objects)
            self.index += 1

    def slide(self, label, track, start, end, *others):
        """At eight card widths a second."""
        for x in np.linspace(start, end, round(abs(end - start) / 800 * self.rate) + 1):
            self.show(0, card(label, track, x), *others)

    def still(self, name, *objects):
        self._see(Frame(PICTURE, name, 0, 0.0, False), objects)

    @property
    def story(self):
        """Such as "+KH -KH ~KH": it appeared, left and came back."""
        marks = {"appeared": "+", "left": "-", "named": "!"}
        return " ".join(("~" if each.again else marks[each.kind]) + (each.label or "?") for each in self.events)

    def _see(self, frame, objects):
        events = self.detector.update(frame, result := Result(tuple(objects), self.gallery, "verified", 1.0))
        self.events += events
        self._listener(events, frame, result)
