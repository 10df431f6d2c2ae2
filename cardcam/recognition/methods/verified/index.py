"""Every snapshot's signatures in a few matrices, and its template on demand."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from cardcam.gallery.model import Snapshot
from cardcam.imaging.arrays import Floats, Integers
from cardcam.imaging.view import View
from cardcam.progress import Progress, breathing, unwatched
from cardcam.recognition.feature_cache import cached_feature_sets
from cardcam.recognition.method import Sighting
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

PHASE_SHARE = 0.05  # of the ranking score; more lets the PBTIs' noise outvote the print on symmetric cards
TEMPLATES_IN_MEMORY, PACKED_IN_MEMORY = 12, 200  # 3 MB and 10 MB; a tracked card keeps its own

BLOCK = 256  # signatures; 1 MB
OUT_OF_REACH = 0.25  # of the ranking score; a view that has changed little cannot make up as much

_SIGNATURE, _TEMPLATE = "verified signature", "verified template"
# A signature's parts. A free shape has rings in place of a print.
_IS_CARD, _PHASES = 0, slice(1, 1 + PHASE_LENGTH)
_PRINT, _RINGS = (slice(_PHASES.stop, _PHASES.stop + length) for length in (PRINT_LENGTH, RING_LENGTH))
_POWERS = slice(_PRINT.stop, None)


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

    @cached_property
    def best(self) -> Floats:
        """Per snapshot: the score of its best pose."""
        return np.asarray(np.ascontiguousarray(self.scores.T).max(axis=0))


_Scores = tuple[Floats, Integers, Floats]
"""A ranking's `scores`, `blur_shapes` and `phase`, for some of the snapshots."""


class Index:
    """A signature per row, in blocks. An edit keeps the blocks before it, so enrolling costs the same at any size."""

    def __init__(self, snapshots: tuple[Snapshot, ...], progress: Progress, earlier: "Index | None") -> None:
        kept = dict(earlier._blocks) if earlier else {}
        groups = [snapshots[start : start + BLOCK] for start in range(0, len(snapshots), BLOCK)]
        keys = [tuple(snapshot.digest for snapshot in group) for group in groups]
        outdated = (zip(key, kept[key], strict=True) for key in kept.keys() - set(keys))
        rows = dict(breathing(chain.from_iterable(outdated)))
        changed = (group for key, group in zip(keys, groups, strict=True) if key not in kept)
        new = [snapshot for snapshot in chain.from_iterable(changed) if snapshot.digest not in rows]
        computed = cached_feature_sets(new, _SIGNATURE, _features, progress)
        rows |= {snapshot.digest: row for snapshot, row in zip(new, computed, strict=True)}
        self._blocks: list[tuple[tuple[str, ...], Floats]] = [
            (key, kept[key] if key in kept else np.array([rows[digest] for digest in key])) for key in breathing(keys)
        ]

    def rank(self, view: View, coarse: Floats, earlier: Ranking | None = None) -> Ranking:
        """`coarse` is the view's `coarse_print`.

        Given the ranking of a view that looks much the same, a large gallery scores only the leaders again.
        """
        score = _card_scorer(view, coarse) if view.is_card else _shape_scorer(view)
        poses = 4 if view.is_card else ANGLES
        degrees = np.arange(poses) * 360 / poses
        if earlier and len(self._blocks) > 1 and len(earlier.degrees) == poses:
            leaders = np.flatnonzero(earlier.best > earlier.best.max() - OUT_OF_REACH)
            if len(leaders) <= BLOCK:
                rows = np.array([self._blocks[place // BLOCK][1][place % BLOCK] for place in leaders.tolist()])
                scores, shapes, phase = earlier.scores.copy(), earlier.blur_shapes.copy(), earlier.phase.copy()
                scores[leaders], shapes[leaders], phase[leaders] = score(rows)
                return Ranking(scores, degrees, shapes, phase)
        scores, shapes, phase = map(np.concatenate, zip(*(score(rows) for _, rows in self._blocks), strict=True))
        return Ranking(scores, degrees, shapes, phase)


def _card_scorer(view: View, coarse: Floats) -> Callable[[Floats], _Scores]:
    # Blurring the view once more equals blurring every snapshot, up to a norm that their powers give.
    pbtis, blurs = turned_pbtis(view.gray), likely_blurs(view.spill)
    prints = (print_spectrum(turned(coarse))[:, None] * blurs).reshape(12, -1).view(np.float32)
    powers = np.square(blurs).reshape(12, -1)

    def score(rows: Floats) -> _Scores:
        phases = pbtis @ rows[:, _PHASES].T
        by_blur = (prints @ rows[:, _PRINT].T / np.sqrt(powers @ rows[:, _POWERS].T + 1e-9)).reshape(4, 3, -1)
        scores = np.where(rows[:, _IS_CARD] > 0, (1 - PHASE_SHARE) * by_blur.max(axis=1) + PHASE_SHARE * phases, -1)
        return scores.T, by_blur.argmax(axis=1).T.astype(np.int8), phases.max(axis=0)

    return score


def _shape_scorer(view: View) -> Callable[[Floats], _Scores]:
    pbtis, rings = turned_pbtis(view.gray), ring_signature(view)

    def score(rows: Floats) -> _Scores:
        scores, shapes = np.full((len(rows), ANGLES), -1, np.float32), rows[:, _IS_CARD] == 0
        scores[shapes] = ring_correlations(np.ascontiguousarray(rows[shapes, _RINGS]), rings)
        return scores, np.zeros(scores.shape, np.int8), (pbtis @ rows[:, _PHASES].T).max(axis=0)

    return score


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
