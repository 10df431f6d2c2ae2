"""Bend, blur and light a template until it looks like a target.

The model is  target = gain · (blank − contrast · ink),  where `blank` and `ink` are the template's bare card and its
print, warped and then blurred. Gain is shading; contrast falls under glare. Both are smooth and bounded, the warp is
a small cubic, and the blur is non-negative, so none of them can turn one print into another.
"""

import math
from functools import cache

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Spectrum
from cardcam.imaging.fft import irfft2, rfft2
from cardcam.imaging.view import HALF, SIDE
from cardcam.vision.fields import across_card, gaussian_transfer, halved, local_contrast, local_gain
from cardcam.vision.kernel_fit import extent, first_guess, refine_kernel
from cardcam.vision.signature import OPPONENT
from cardcam.vision.template import Target, Template, warped

TERMS = 4  # of the warp's polynomial along each axis
CONTRAST = (0.2, 1.5)  # of print, against the snapshot's: from washed out by glare to a harder camera
OUTLIER = 0.15  # of white; a larger residual pulls the warp less

_DEGREES = np.add.outer(np.arange(TERMS), np.arange(TERMS)).ravel()
# What each term of the warp costs. Cards bow; other things only shift, turn and scale.
_CARD_STIFFNESS = np.tile(0.001 + 0.005 * _DEGREES**2, 2)
_SOLID_STIFFNESS = np.tile(np.where(_DEGREES < 2, 0.005, 0.3 * _DEGREES**2), 2)
_HALF_ROWS = np.r_[: HALF // 2, SIDE - HALF // 2 : SIDE]


@cache
def _polynomials(side: int) -> tuple[Floats, Floats]:
    """The warp's basis along one axis, and the products of its pairs."""
    basis = np.polynomial.legendre.legvander(np.clip(2 * across_card(side) - 1, -1.1, 1.1), TERMS - 1).T
    basis = np.ascontiguousarray(basis, np.float32)
    return basis, (basis[:, None] * basis).reshape(TERMS**2, side)


class Alignment:
    """One hypothesis, "the target shows this template at this angle", improved step by step."""

    def __init__(self, target: Target, template: Template, degrees: float, blur_shape: int = 0) -> None:
        """`degrees` turns the template clockwise on screen; `blur_shape` is as for `first_guess`."""
        self.kernel: Floats
        self.transfer: Spectrum
        self.target, self.template, self.degrees = target, template, degrees
        self.color, blank = self._turned(template.color), self._turned(template.blank)
        ink = blank - self._turned(template.gray)
        own = template.spill[::-1] if round(degrees / 90) % 2 else template.spill
        excess = [seen**2 - known**2 for seen, known in zip(target.spill, own, strict=True)]
        spill = (math.sqrt(max(excess[0], 0)), math.sqrt(max(excess[1], 0)))
        self._reach = (1.25 * spill[0] + 2, 1.25 * spill[1] + 2)
        self._set_kernel(first_guess(spill if target.is_card else (2, 2), blur_shape))

        # No blur of a soft snapshot gives a sharper view, so such a view is softened to match.
        self.softening = math.sqrt(max(-sum(excess) / 6, 0))
        channel = template.telling_channel
        gray = target.gray if channel is None else cv2.extractChannel(target.color, channel)
        self.seen = cv2.GaussianBlur(gray, (0, 0), self.softening) if self.softening > 0.35 else gray
        self.table = float(OPPONENT[0] @ target.table if channel is None else target.table[channel])
        self.weight, self.printed = target.visible, target.printed
        if template.hidden is not None:
            hidden = irfft2(rfft2(warped(self._turned(template.hidden), target.flat)) * self.transfer, SIDE)
            known = np.clip(1 - 6 * hidden, 0, 1)
            self.weight, self.printed = self.weight * known, self.printed * known

        self._layers = {SIDE: (blank, ink), HALF: (halved(blank), halved(ink))}
        self._weights = {SIDE: (self.weight, self.printed), HALF: (halved(self.weight), halved(self.printed))}
        self._flat = target.flat_planes
        self._contrast: Floats = np.full((HALF, HALF), 0.9, np.float32)
        self._stiffness = _CARD_STIFFNESS if target.is_card else _SOLID_STIFFNESS
        self.warp = np.zeros((2, TERMS, TERMS), np.float32)
        self.last_step = math.inf
        """About how many pixels the last step moved the warp."""
        self.error = math.inf
        """What the last step left unexplained; comparable between hypotheses that took the same steps."""

    def shrink(self, across: float, down: float) -> None:
        """Start with the template's edges this many pixels within the target's."""
        self.warp[0, 0, 1], self.warp[1, 1, 0] = across, down

    def resume(self, earlier: "Alignment") -> None:
        """Start from where the fit to an earlier frame ended."""
        self.kernel, self.transfer, self.warp = earlier.kernel, earlier.transfer, earlier.warp

    def places(self, side: int) -> tuple[Floats, Floats]:
        """Where each pixel of the target lies in the turned template, at a size of SIDE or HALF."""
        basis, _ = _polynomials(side)
        across, down = self._flat[side] + basis.T @ (self.warp * (side / SIDE)) @ basis
        return across, down

    def transfer_at(self, side: int) -> Floats:
        return self.transfer if side == SIDE else self.transfer[_HALF_ROWS, : HALF // 2 + 1]

    def sharp_layers(self, side: int) -> Floats:
        """Blank and ink, warped but not blurred."""
        places = self.places(side)
        return np.array([cv2.remap(layer, *places, cv2.INTER_LINEAR) for layer in self._layers[side]])

    def on_black(self, seen: Floats, blank: Floats) -> Floats:
        """Give back to the card what taking off a light table took from it."""
        return seen + self.table * blank if self.table else seen

    def lit(self, seen: Floats, blank: Floats, ink: Floats, nodes: int = 6) -> tuple[Floats, Floats]:
        """Fit the lighting; gives gain and contrast."""
        side = len(seen)
        weight, printed = self._weights[side]
        contrast = self._contrast if len(self._contrast) == side else cv2.resize(self._contrast, (side, side))
        gain = local_gain(seen, blank - contrast * ink, weight, nodes if self.target.is_card else 2)
        self._contrast = local_contrast(blank - seen / gain, ink, printed, nodes - 2, CONTRAST)
        return gain, self._contrast

    def bend(self, side: int, smoothing: float) -> None:
        """One Gauss-Newton step on the warp. More `smoothing`, in full-size pixels, sees larger misalignments."""
        transfer = self.transfer_at(side) * gaussian_transfer(smoothing, side)
        blank, ink = irfft2(rfft2(self.sharp_layers(side)) * transfer, side)
        seen = cv2.GaussianBlur(self.seen if side == SIDE else halved(self.seen), (0, 0), smoothing * side / SIDE)
        seen = self.on_black(seen, blank)
        gain, contrast = self.lit(seen, blank, ink)
        expected = blank - contrast * ink
        residual = seen / gain - expected
        weight, printed = self._weights[side]
        squared = residual * residual
        self.error = float(np.vdot(printed, squared)) / (float(printed.sum()) + 1)

        pull = (weight + printed) * (0.5 * OUTLIER**2 * (SIDE / side) ** 2) / (OUTLIER**2 + squared)
        if self.table:
            expected -= self.table * blank
        dx = cv2.Sobel(expected, -1, 1, 0, ksize=1, scale=0.5 * side / SIDE)
        dy = cv2.Sobel(expected, -1, 0, 1, ksize=1, scale=0.5 * side / SIDE)
        pull_x, pull_y = pull * dx, pull * dy
        basis, pairs = _polynomials(side)
        xx, xy, yy = (
            (pairs @ product @ pairs.T).reshape(4 * (TERMS,)).transpose(0, 2, 1, 3).reshape(TERMS**2, TERMS**2)
            for product in (pull_x * dx, pull_x * dy, pull_y * dy)
        )
        normal = np.concatenate([np.concatenate([xx, xy], axis=1), np.concatenate([xy, yy], axis=1)])
        slope = np.concatenate([(basis @ (along * residual) @ basis.T).ravel() for along in (pull_x, pull_y)])
        downhill = slope - self._stiffness * self.warp.ravel()
        step = cv2.solve(normal + np.diag(self._stiffness), downhill[:, None])[1]
        self.last_step = float(np.linalg.norm(step)) / 2
        self.warp = self.warp + step.reshape(self.warp.shape).astype(np.float32)

    def deblur(self, rounds: int) -> None:
        """Improve the kernel for the present warp."""
        # Edges understate the blur of a thin border, and a free shape has none, so the kernel may outgrow its room.
        grown = extent(self.kernel, beyond=2 if self.target.is_card else 3)
        self._reach = (max(self._reach[0], grown[0]), max(self._reach[1], grown[1])) if self.target.is_card else grown
        sharp = self.sharp_layers(SIDE)
        blank, ink = irfft2(rfft2(sharp) * self.transfer, SIDE)
        seen = self.on_black(self.seen, blank)
        gain, contrast = self.lit(seen, blank, ink)
        expected = blank - contrast * ink
        blurred = expected + self.weight * (seen / gain - expected)  # the model stands in for what is hidden
        source = sharp[0] - contrast * sharp[1]
        if self.table:
            source, blurred = source - self.table * sharp[0], blurred - self.table * blank
        self._set_kernel(refine_kernel(source, blurred, self.kernel, self._reach, rounds))

    def _set_kernel(self, kernel: Floats) -> None:
        self.kernel, self.transfer = kernel, rfft2(kernel)

    def _turned(self, image: Floats) -> Floats:
        if self.degrees == 0:
            return image
        exact = self.degrees % 90 == 0
        turn = cv2.getRotationMatrix2D(((SIDE - 1) / 2, (SIDE - 1) / 2), -self.degrees, 1)
        return cv2.warpAffine(image, turn, (SIDE, SIDE), flags=cv2.INTER_NEAREST if exact else cv2.INTER_LINEAR)
