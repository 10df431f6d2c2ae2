"""What the verifier saw, as pictures."""

from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.gui.explain.lab.rivals import view_of
from cardcam.gui.explain.lab.trial import Trial
from cardcam.progress import Progress
from cardcam.recognition.result import Verdict
from cardcam.vision.arrays import Picture
from cardcam.vision.light import to_picture


@dataclass(frozen=True, eq=False)
class Verification:
    """The pictures stand as the snapshot does, in the object's true proportions and all at one scale."""

    verdict: Verdict
    nearest: str
    snapshot: Picture | None = None
    kernel: Picture | None = None
    expected: Picture | None = None
    seen: Picture | None = None
    residual: Picture | None = None


def verification(trial: Trial, progress: Progress) -> Verification:
    verdict = trial.verdict("verified", progress)
    nearest, evidence = trial.match.rivals.gallery.names[verdict.nearest or 0], verdict.evidence
    view = trial.sighting.view.picture(verdict.turns)
    if evidence is None or verdict.snapshot is None:
        return Verification(verdict, nearest, seen=view)

    def upright(square: Picture) -> Picture:
        return cv2.resize(np.ascontiguousarray(np.rot90(square, verdict.turns)), view.shape[1::-1])

    margin = max(0, len(evidence.seen) - len(evidence.kernel)) // 2
    residual = np.asarray(255 * np.clip(evidence.residual, 0, 1), np.uint8)
    return Verification(
        verdict,
        nearest,
        view_of(verdict.snapshot).picture(),
        upright(to_picture(np.pad(evidence.kernel / evidence.kernel.max(), margin))),
        upright(to_picture(evidence.expected)),
        upright(to_picture(evidence.seen)),
        upright(cv2.applyColorMap(residual, cv2.COLORMAP_INFERNO)),
    )
