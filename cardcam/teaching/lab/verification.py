"""What the verifier saw, as pictures."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.errors import CardcamError
from cardcam.imaging.arrays import Picture
from cardcam.imaging.light import to_picture
from cardcam.imaging.view import SIDE
from cardcam.progress import Progress
from cardcam.recognition.confidence import NAMING_CONFIDENCE
from cardcam.recognition.result import Verdict
from cardcam.teaching.lab.rivals import view_of
from cardcam.teaching.lab.trial import LOST, Trial

SHOWN_SIDE = 2 * SIDE  # pixels
GHOST = 0.35  # of the view, under the judge's map, which is all black where nothing differs


@dataclass(frozen=True, eq=False)
class Verification:
    """The pictures stand as the snapshot does, in the object's true proportions."""

    verdict: Verdict
    nearest: str
    snapshot: Picture
    kernel: Picture
    expected: Picture
    seen: Picture
    differs: Picture
    """The judge's map of where the print differs, whatever the light."""
    same_print: bool
    """Whether the judge thinks a difference unlikely everywhere."""


def verification(trial: Trial, progress: Progress) -> Verification:
    return pictured(trial, trial.verdict(progress))


def pictured(trial: Trial, verdict: Verdict | None) -> Verification:
    """Raises CardcamError, with the reason, if the judge saw nothing."""
    names = trial.match.rivals.gallery.names
    if verdict is None:
        raise CardcamError(LOST)
    evidence = verdict.evidence
    if evidence is None or verdict.snapshot is None or verdict.nearest is None:
        raise CardcamError("No class resembles this object enough to be checked. Ease the sliders, or enroll it.")
    snapshot = view_of(verdict.snapshot)

    def stretched(square: Picture) -> Picture:
        return cv2.resize(square, (round(SHOWN_SIDE * snapshot.aspect), SHOWN_SIDE), interpolation=cv2.INTER_CUBIC)

    seen = stretched(evidence.seen)
    differs = cv2.applyColorMap(stretched(np.asarray(255 * evidence.differs, np.uint8)), cv2.COLORMAP_INFERNO)
    return Verification(
        verdict,
        names[verdict.nearest],
        snapshot.picture(),
        stretched(to_picture(evidence.kernel / evidence.kernel.max())),
        stretched(evidence.expected),
        seen,
        cv2.addWeighted(differs, 1, seen, GHOST, 0),
        bool(evidence.differs.max() < 0.5),
    )


def decision(verdict: Verdict, name: str) -> str:
    """Why the likeliest class, which has this name, is the answer or is not."""
    confidence = verdict.confidence or 0.0
    sure, needed = f"{min(math.floor(100 * confidence), 99)}%", f"a name needs {NAMING_CONFIDENCE:.0%}"
    if verdict.accepted:
        return f"{name}: {sure} sure, and {needed}."
    if confidence >= NAMING_CONFIDENCE:
        distance = verdict.distances[verdict.nearest or 0]
        return f"Unknown: {name} is likeliest, but at a distance of {distance:.2f}; the limit is {verdict.limit:.2f}."
    if verdict.is_enrolled:
        return f"Unknown: too close to call. {name} is only {sure} likely, and {needed}."
    return f"Unknown: probably no enrolled class. Even {name} is only {sure} likely, and {needed}."
