"""What is left after a template has been aligned to a target."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Light, Mask
from cardcam.imaging.fft import irfft2, rfft2
from cardcam.imaging.view import HALF, SIDE, in_color
from cardcam.vision.alignment import Alignment
from cardcam.vision.color import compare_broadly, perceived, without_tint
from cardcam.vision.detail import compare_detail, fine_structure, missing_mark, sharpness
from cardcam.vision.fields import halved
from cardcam.vision.kernel_fit import extent
from cardcam.vision.signature import OPPONENT
from cardcam.vision.template import PRINTED, lightness
from cardcam.vision.tone import BurntAlignment

CLIPPED = 0.85  # linear light; cameras flatten everything above about this
SHADOW_WINDOW = 9  # half-size pixels; wider than a pip
RIM_SHARE = 0.05
A_MARK_MORE = 0.45  # on the scale of `Residual.missing`

_INNER = np.s_[11:-11, 11:-11]  # of a half-size view, clear of the card's edges
_PRINTED_AREA = float(PRINTED.sum())


@dataclass(frozen=True, eq=False)
class Residual:
    """The first seven are mismatches, each as a share of the print's own strength."""

    detail: float
    """In the fine structure of all the print: tells a club from a spade."""
    patch: float
    """In the fine structure of the worst small patch: tells cards that differ in one mark."""
    missing: float
    """Near 1 if some mark of the snapshot is simply not there, which lower contrast must not explain away."""
    tone: float
    """In broad areas of lightness: tells solid from striped."""
    color: float
    color_patch: float
    rim: float
    """For a free shape, the mismatch in fine structure along its outline alone; `detail` is then that within it."""
    cast: tuple[float, float]
    """The light's change from the snapshot, as log ratios: amber against blue, and green against magenta."""
    contrast: float
    """Of the print, against the snapshot's."""
    sharpness: float
    """The share of fine detail that survives the blur."""
    density: float
    """The share of the card that the print covers: about 0.15 for pips, and 0.45 for a court card."""
    compared: float
    """The share of the card that is visible in both."""
    seen: Light
    """HALF × HALF, with the lighting divided out."""
    expected: Light
    patches: Floats
    """HALF × HALF: the map whose largest value is `patch`."""
    left: Floats
    """SIDE × SIDE: the fine structure that was not explained."""


def measure(alignment: Alignment) -> Residual:
    target, template, printed = alignment.target, alignment.template, alignment.printed
    sharp = alignment.sharp_layers(SIDE)
    blank, ink = irfft2(rfft2(sharp) * alignment.transfer, SIDE)
    gray = alignment.on_black(alignment.seen, blank)
    gain, contrast = alignment.lit(gray, blank, ink, nodes=8)
    expected = blank - contrast * ink
    marks = contrast * ink if target.is_card else -expected  # a free shape's outline is part of its print
    unlit = gray / gain
    unlit /= _cast_shadows(unlit, expected, printed)
    fine, left = fine_structure(np.array([marks, (expected - unlit) * printed]), alignment.transfer)

    small_gain, small_gray, small_printed, small_blank = map(halved, (gain, gray, printed, blank))
    glare = _glare(small_gray, small_blank, small_printed, float(OPPONENT[0] @ target.white))
    missing = missing_mark(halved(ink) * small_printed, (small_blank - small_gray / small_gain) * small_printed, glare)

    seen, known = _in_color(alignment, small_blank, small_gain, halved(contrast))
    detail, patches = compare_detail(fine, fine + left, printed, contrast)
    rim = 0.0
    if not target.is_card:
        within = _within_outline(sharp[0], 3 + max(extent(alignment.kernel, beyond=0)))
        rim = compare_detail(fine, fine + left, printed * (1 - within), contrast)[0]
        # A plain surface has no detail of its own to be measured against, so the outline's still counts a little.
        detail = compare_detail(fine, fine + left, printed * (within + RIM_SHARE * (1 - within)), contrast)[0]
    bare = perceived(in_color(small_blank)) if target.is_card else 0
    tone, color, color_patch = compare_broadly(
        bare - perceived(known), bare - perceived(seen), small_printed, max(target.spill)
    )
    blue, green, red = np.log(target.white / template.white).tolist()
    if target.colorless or template.colorless:
        blue = green = red = color = color_patch = 0.0

    visible_ink, visible_area = ink * printed, float(printed.sum())
    return Residual(
        detail=detail,
        patch=float(patches.max()),
        missing=missing,
        tone=tone,
        color=color,
        color_patch=color_patch,
        rim=rim,
        cast=(red - blue, green - (red + blue) / 2),
        contrast=float(np.vdot(contrast * ink, visible_ink)) / (float(np.vdot(ink, visible_ink)) + 1e-9),
        sharpness=sharpness(alignment.transfer),
        density=float(np.vdot(np.abs(sharp[1]) > 0.25, printed)) / (visible_area + 1),
        compared=visible_area / (_PRINTED_AREA if target.is_card else SIDE**2),
        seen=seen,
        expected=known,
        patches=patches,
        left=left,
    )


def resemblance(first: Residual, second: Residual) -> float:
    """How alike two fitted templates look: above 0.95 for twins such as 6♣ and 6♠, and 0 if one has a mark more."""
    a, b = (lightness(fit.expected - cv2.blur(fit.expected, (9, 9)))[_INNER] for fit in (first, second))
    if max(missing_mark(a, b), missing_mark(b, a)) > A_MARK_MORE:
        return 0.0
    return float(np.vdot(a, b)) / (math.sqrt(float(np.vdot(a, a)) * float(np.vdot(b, b))) + 1e-12)


def siding(first: Residual, second: Residual) -> float:
    """Where two fitted templates differ in fine structure, whom the view follows: 1 the first, −1 the second."""
    apart = second.left - first.left
    return float(np.vdot(first.left + second.left, apart)) / (float(np.vdot(apart, apart)) + 1e-12)


def _within_outline(shape: Floats, depth: float) -> Floats:
    """1 more than `depth` pixels inside a free shape's outline."""
    mask = (shape > 0.06).astype(np.uint8)
    cv2.drawContours(mask, cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], -1, 1, cv2.FILLED)
    return np.clip((cv2.distanceTransform(mask, cv2.DIST_L2, 3) - depth) / 2, 0, 1)


def _cast_shadows(seen: Floats, expected: Floats, printed: Floats) -> Floats:
    """The gain that a smooth field misses: the edge of a shadow. A median keeps such a step and drops any mark."""
    excess = halved((seen - expected) * expected) / (halved(expected * expected) + 0.05)
    steps = cv2.medianBlur(np.clip(128 + 400 * excess, 0, 255).astype(np.uint8), SHADOW_WINDOW)
    return np.asarray(1 + cv2.resize((steps - np.float32(127.5)) / 400, (SIDE, SIDE)))


def _glare(gray: Floats, blank: Floats, printed: Floats, white: float) -> Mask:
    """Where the picture is clipped, and brighter than the rest of the paper. Only there may a mark vanish."""
    face = np.sort(gray[(printed > 0.5) & (blank > 0.95)])
    paper = float(face[len(face) * 6 // 10]) if len(face) else math.inf
    return np.asarray(cv2.dilate(gray, np.ones((5, 5), np.uint8)) > max(CLIPPED / white, 1.06 * paper))


def _in_color(alignment: Alignment, blank: Floats, gain: Floats, contrast: Floats) -> tuple[Light, Light]:
    """The target and the fitted template at half size, as the fit to their lightness says they are lit."""
    sharp = halved(cv2.remap(alignment.color, *alignment.places(SIDE), cv2.INTER_LINEAR)).transpose(2, 0, 1)
    known = irfft2(rfft2(sharp) * alignment.transfer_at(HALF), HALF)
    # More contrast than the snapshot's would push a dark color below black, where every hue is alike.
    expected = np.ascontiguousarray((blank + np.minimum(contrast, 1) * (known - blank)).transpose(1, 2, 0))
    seen = (halved(alignment.target.color) + cv2.transform(blank, alignment.target.table[:, None])) / in_color(gain)
    if isinstance(alignment, BurntAlignment):
        seen = np.where(halved(alignment.target.color) > 0.93, np.maximum(seen, expected), seen)
    return without_tint(seen, expected, halved(alignment.weight)), expected
