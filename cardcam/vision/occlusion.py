"""What hides part of a flattened card: a thumb on its face, or an arm or a neighbor in its margin."""

import math

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Light
from cardcam.imaging.view import BEYOND_EDGE, CARD, MARGIN, SIDE

FOREIGN = 0.045  # in the square root of light, about 11 codes: more than a cloth's texture
MIN_FINGER = 0.06 * CARD  # pixels wide
MAX_DEPTH = round(0.55 * CARD)  # pixels that a thumb reaches in
LEAST_TINT = 0.12  # a finger differs from the card's edge by at least this share of its light
SAME_HUE = 0.06  # in each channel's share of the light

_SLANTS = np.tan(np.radians(np.linspace(-54, 54, 13))).astype(np.float32)
_DEPTHS = np.arange(MAX_DEPTH, dtype=np.float32)


def surroundings(light: Light, spill: tuple[float, float]) -> Light:
    """The light just past the blur's spill, 4 × SIDE × 3: along the top of each quarter turn of the view."""
    across, down = (max(MARGIN - 3 - math.ceil(1.15 * reach), 1) for reach in spill)
    return _tops(cv2.blur(light, (3, 3)), across, down)


def edge_light(light: Light, spill: tuple[float, float]) -> Light:
    """The light just within the card's edges, laid out like `surroundings`."""
    return _tops(light, *(MARGIN + 2 + round(0.7 * reach) for reach in spill))


def _tops(light: Light, column: int, row: int) -> Light:
    return np.array([light[row], light[:, -1 - column], light[-1 - row, ::-1], light[::-1, column]])


def hidden_parts(light: Light, spill: tuple[float, float], around: Light, background: Floats, paper: Floats) -> Floats:
    """SIDE × SIDE, 1 where something other than the card and its background is seen."""
    differs = np.abs(np.sqrt(around) - np.sqrt(background)).max(axis=2)
    foreign = differs > FOREIGN + 0.06 * math.sqrt(paper.max())
    faint = (differs > FOREIGN) & (BEYOND_EDGE < 0)
    hidden = np.zeros((SIDE, SIDE), np.uint8)
    for turns in np.flatnonzero(faint.sum(axis=1) >= MIN_FINGER).tolist():
        along, across = spill[turns % 2], spill[1 - turns % 2]
        marks = np.zeros_like(hidden)
        widened = cv2.dilate(foreign[turns, None].astype(np.uint8), np.ones((1, 2 * round(along) + 5), np.uint8))
        marks[: MARGIN + 1] = widened
        runs = np.flatnonzero(np.diff(faint[turns], prepend=False, append=False)).reshape(-1, 2)
        for start, stop in runs[runs[:, 1] - runs[:, 0] >= MIN_FINGER].tolist():
            _mark_finger(marks, np.rot90(light, turns), around[turns], paper, slice(start, stop), (along, across))
        hidden |= np.rot90(marks, -turns)
    return hidden.astype(np.float32)


def _mark_finger(
    marks: Floats, light: Light, around: Light, paper: Floats, run: slice, spill: tuple[float, float]
) -> None:
    """If what lies above the top edge at `run` goes on over the card, cover it with the best-fitting finger shape.

    Growing a region by color instead would leak into every pip that the finger touches.
    """
    skin = np.median(around[run], axis=0)
    hue_gap = float(np.abs(_hue(skin) - _hue(paper)).max())
    # The blurred fringe of a neighboring card has the paper's own hue, which skin never has.
    if hue_gap < SAME_HUE and (max(spill) > 2 or np.linalg.norm(skin - paper) < LEAST_TINT * np.linalg.norm(paper)):
        return
    face = light[MARGIN : MARGIN + MAX_DEPTH]
    skinlike = _likeness(face, paper, skin)
    if hue_gap >= SAME_HUE:  # a nail and a finger's shaded side differ in brightness, but hardly in hue
        brightness = cv2.transform(face, np.ones((1, 3))) / (skin.sum() + 1e-4)
        by_hue = _likeness(_hue(face), _hue(paper), _hue(skin)) * ((brightness > 0.4) & (brightness < 2.2))
        skinlike = np.maximum(skinlike, by_hue)
    skinlike *= BEYOND_EDGE < 0

    entry = 2 + round(0.7 * spill[1])
    near = slice(max(run.start - 6, MARGIN), min(run.stop + 6, SIDE - MARGIN))
    covered = (
        np.flatnonzero(skinlike[entry : entry + 2, near].min(axis=0) > 0.45 - 0.04 * min(max(spill), 4)) + near.start
    )
    if len(covered) < MIN_FINGER:
        return
    # A sheen beside a shaded corner looks much the same, but there the card's edge still shows.
    if np.median(light[MARGIN + entry, covered].sum(axis=1)) > max(2.5 * skin.sum(), skin.sum() + 0.3 * paper.sum()):
        return
    middle, half_width = float(np.median(covered)), len(covered) / 2
    strips = cv2.blur(skinlike, (max(round(1.4 * half_width), 1), 1))
    columns = middle + _SLANTS[:, None] * (_DEPTHS - entry)
    along_each = strips[np.arange(MAX_DEPTH), np.clip(columns, 0, SIDE - 1).astype(int)]
    # Blurred pips look like skin too, so the deeper a finger reaches, the surer its color must be.
    needed = 0.48 - 0.03 * min(max(spill), 4) + 0.25 * (_DEPTHS / MAX_DEPTH) ** 2
    gains = np.cumsum(along_each - needed, axis=1)
    slant, depth = np.unravel_index(
        (gains - gains[:, entry, None])[:, entry:].argmax(), (len(_SLANTS), MAX_DEPTH - entry)
    )
    lean = float(_SLANTS[slant])
    radius = half_width / math.hypot(1, lean) + 3.5 + 0.75 * max(spill)
    tip = float(entry + depth - 0.6 * half_width)
    ends = [(round(middle + lean * (y - entry)), round(MARGIN + y)) for y in (min(-2, tip), tip)]
    cv2.line(marks, ends[0], ends[1], 1, round(2 * float(radius)))


def _hue(light: Light) -> Light:
    """Each channel's share of the light."""
    return np.asarray(light / (light @ np.ones((3, 3), np.float32) + 1e-4))


def _likeness(colors: Light, paper: Floats, skin: Floats) -> Floats:
    """1 at `skin`, falling to 0 at `paper`, aside from the line between them, and far beyond `skin`."""
    toward_skin, shift = skin - paper, colors - paper
    span = float(toward_skin @ toward_skin) + 1e-9
    share = shift @ (toward_skin / span)
    aside = np.sqrt(np.maximum(np.einsum("yxc,yxc->yx", shift, shift) / span - share**2, 0))
    return np.asarray(np.clip(np.minimum(share, 2.6 - 1.3 * share) - 1.6 * aside, 0, 1))
