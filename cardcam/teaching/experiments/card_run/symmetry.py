"""Which cards the PBTIs can tell apart: those that a half turn changes."""

from collections.abc import Mapping

import cv2
import numpy as np

from cardcam.gallery.model import Gallery
from cardcam.imaging.view import View
from cardcam.progress import Progress
from cardcam.recognition.feature_cache import cached_features

SYMMETRIC_BELOW = 0.04  # a seven measures about 0.06, and the demo's picture cards 0.1 to 0.25
_FACE = 0.6  # of the view's side: the object, less its edges
_CELLS = 6  # across the face: as fine as 18 PBTIs see


def asymmetry(view: View) -> float:
    """The coarse part of a face that a half turn negates, as a share of its brightness. A lighting ramp is left out."""
    rim = round(len(view.gray) * (1 - _FACE) / 2)
    face = cv2.resize(view.gray[rim:-rim, rim:-rim], (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
    odd = ((face - np.rot90(face, 2)) / 2).ravel()
    ramps = np.indices(face.shape).reshape(2, -1).T - (_CELLS - 1) / 2
    odd -= ramps @ np.linalg.lstsq(ramps, odd)[0]
    return float(odd.std() / max(float(face.mean()), 1e-6))


def asymmetries(gallery: Gallery, progress: Progress) -> dict[str, float]:
    """Of each class's first snapshot, most asymmetric first."""
    firsts = [entry.snapshots[0] for entry in gallery.classes]
    features = cached_features(firsts, "asymmetry", lambda seen: np.array([asymmetry(seen.view)], np.float32), progress)
    by_name = {name: float(value[0]) for name, value in zip(gallery.names, features, strict=True)}
    return dict(sorted(by_name.items(), key=lambda item: -item[1]))


def symmetry_warning(chosen: Mapping[str, float]) -> str | None:
    """Why these cards will be confused, if they will. One symmetric card alone is still unlike the others."""
    symmetric = [name for name, value in chosen.items() if value < SYMMETRIC_BELOW]
    if len(symmetric) < 2:
        return None
    return (
        f"{', '.join(symmetric[:-1])} and {symmetric[-1]} look nearly the same after a half turn. PBTIs ignore any "
        "symmetric blur, and to them such a card is only a blurred point, so they can hardly separate these cards."
    )
