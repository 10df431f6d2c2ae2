"""Every snapshot's signatures in a few matrices, and its template on demand."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cardcam.gallery.model import Snapshot
from cardcam.progress import Progress, unwatched
from cardcam.recognition.feature_cache import cached_feature_sets
from cardcam.recognition.method import Sighting
from cardcam.vision.arrays import Floats, Integers
from cardcam.vision.signature import (
    ANGLES,
    PHASE_LENGTH,
    PRINT_LENGTH,
    RING_LENGTH,
    coarse_print,
    likely_blurs,
    print_spectrum,
    ring_correlations,
    ring_signature,
    turned,
    turned_pbtis,
    weighted_pbtis,
)
from cardcam.vision.template import Template, is_colorless, make_template, pack, unpack
from cardcam.vision.view import View

PHASE_SHARE = 0.05  # of the ranking score; more lets the PBTIs' noise outvote the print on symmetric cards
TEMPLATES_IN_MEMORY, PACKED_IN_MEMORY = 12, 200  # 3 MB and 10 MB; a tracked card keeps its own

_SIGNATURE, _TEMPLATE = "verified signature", "verified template"


@dataclass(frozen=True, eq=False)
class Ranking:
    """How alike a view is to each snapshot in each pose; 1 is the same."""

    scores: Floats
    """Snapshots × poses; −1 for a snapshot of the other kind, card or free shape."""
    degrees: Floats
    """How far each pose turns the snapshot, clockwise."""
    blur_shapes: Integers
    """Snapshots × poses: which of the likely blurs did best."""
    phase: Floats
    """Per snapshot: the agreement of the PBTIs alone."""


class Index:
    def __init__(self, snapshots: tuple[Snapshot, ...], progress: Progress, earlier: "Index | None") -> None:
        known = earlier._signatures if earlier else {}
        new = [snapshot for snapshot in snapshots if snapshot.digest not in known]
        computed = cached_feature_sets(new, _SIGNATURE, _features, progress)
        known = known | {snapshot.digest: row for snapshot, row in zip(new, computed, strict=True)}
        self._signatures: dict[str, Floats] = {snapshot.digest: known[snapshot.digest] for snapshot in snapshots}
        rows = np.empty((len(snapshots), len(known[snapshots[0].digest])), np.float32)
        for row, snapshot in zip(rows, snapshots, strict=True):  # stacking at once would hold the GIL throughout
            row[:] = known[snapshot.digest]
        self.is_card = rows[:, 0] > 0
        self._phases = rows[:, 1 : 1 + PHASE_LENGTH]
        self._prints = rows[:, 1 + PHASE_LENGTH : 1 + PHASE_LENGTH + PRINT_LENGTH]
        self._powers = rows[:, 1 + PHASE_LENGTH + PRINT_LENGTH :]
        self._rings = np.ascontiguousarray(self._prints[~self.is_card, :RING_LENGTH])

    def rank(self, view: View, coarse: Floats) -> Ranking:
        """`coarse` is the view's `coarse_print`."""
        phases = self._phases @ turned_pbtis(view.gray).T
        if not view.is_card:
            scores = np.full((len(phases), ANGLES), -1, np.float32)
            scores[~self.is_card] = ring_correlations(self._rings, ring_signature(view))
            return Ranking(scores, np.arange(ANGLES) * 360 / ANGLES, np.zeros(scores.shape, int), phases.max(axis=1))
        # Blurring the view once more equals blurring every snapshot, up to a norm that their powers give.
        prints, blurs = print_spectrum(turned(coarse)), likely_blurs(view.spill)
        agreement = self._prints @ (prints[:, None] * blurs).reshape(12, -1).view(np.float32).T
        norms = np.sqrt(self._powers @ np.square(blurs).reshape(12, -1).T + 1e-9)
        by_blur = (agreement / norms).reshape(-1, 4, 3)
        best = np.maximum(np.maximum(by_blur[..., 0], by_blur[..., 1]), by_blur[..., 2])
        scores = (1 - PHASE_SHARE) * best + PHASE_SHARE * phases
        scores[~self.is_card] = -1
        return Ranking(scores, np.arange(4) * 90.0, by_blur.argmax(axis=2), phases.max(axis=1))


@lru_cache(TEMPLATES_IN_MEMORY)
def template_of(snapshot: Snapshot) -> Template:
    return unpack(_packed_template(snapshot))


@lru_cache(PACKED_IN_MEMORY)
def _packed_template(snapshot: Snapshot) -> Integers:
    return cached_feature_sets([snapshot], _TEMPLATE, _features, unwatched)[0]


def _features(sighting: Sighting) -> dict[str, Floats]:
    view = sighting.view
    spectrum = np.zeros(PRINT_LENGTH // 2, np.complex64)
    if view.is_card:
        spectrum[:] = print_spectrum(coarse_print(view))
    else:
        spectrum[: RING_LENGTH // 2] = ring_signature(view).ravel()
    parts = [np.array([view.is_card]), weighted_pbtis(view.gray), spectrum.view(np.float32), np.abs(spectrum) ** 2]
    template = make_template(view, colorless=is_colorless(sighting.picture))
    return {_SIGNATURE: np.concatenate(parts, dtype=np.float32), _TEMPLATE: pack(template)}
