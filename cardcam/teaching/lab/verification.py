"""What the verifier saw, as pictures."""

from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.errors import CardcamError
from cardcam.imaging.arrays import Picture
from cardcam.imaging.light import to_picture
from cardcam.imaging.view import SIDE
from cardcam.progress import Progress
from cardcam.recognition.result import Verdict
from cardcam.teaching.lab.rivals import view_of
from cardcam.teaching.lab.trial import Trial

SHOWN_SIDE = 2 * SIDE  # pixels


@dataclass(frozen=True, eq=False)
class Verification:
    """The pictures stand as the snapshot does, in the object's true proportions."""

    verdict: Verdict
    nearest: str
    snapshot: Picture
    kernel: Picture
    expected: Picture
    seen: Picture
    residual: Picture


def verification(trial: Trial, progress: Progress) -> Verification:
    recognized = trial.verified(progress)
    if recognized is None:
        raise CardcamError("The object cannot be found in so poor a picture. Ease the sliders.")
    verdict, evidence = recognized.verdict, recognized.verdict.evidence
    if evidence is None or verdict.snapshot is None or recognized.nearest is None:
        raise CardcamError("No class resembles this object enough to be checked. Ease the sliders, or enroll it.")
    snapshot = view_of(verdict.snapshot)

    def stretched(square: Picture) -> Picture:
        return cv2.resize(square, (round(SHOWN_SIDE * snapshot.aspect), SHOWN_SIDE), interpolation=cv2.INTER_CUBIC)

    differs = stretched(np.asarray(255 * evidence.differs, np.uint8))
    return Verification(
        verdict,
        recognized.nearest,
        snapshot.picture(),
        stretched(to_picture(evidence.kernel / evidence.kernel.max())),
        stretched(evidence.expected),
        stretched(evidence.seen),
        cv2.applyColorMap(differs, cv2.COLORMAP_INFERNO),
    )
