"""Fit a template to a frame: its pose, the blur and the light, each in turn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Points
from cardcam.imaging.fft import rfft2
from cardcam.imaging.geometry import filled, from_unit_square, mapped
from cardcam.imaging.light import to_light
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching import kernel as kernels
from cardcam.matching.alignment import aligned, detail
from cardcam.matching.lighting import Lighting, resized
from cardcam.matching.pose import FACE, MARGIN, ROUGH, SIDE, Pose
from cardcam.matching.template import Template

SOFTNESS_STEP = 0.45  # pixels, between the slight blurs that are tried
_MEAN = np.full((1, 3), 1 / 3, np.float32)  # a gray in which yellow on white still shows


@dataclass(frozen=True, eq=False)
class Sight:
    """A frame, less what is known to lie in front."""

    pyramid: Pyramid
    covers: Sequence[Points] = ()

    def planes(self, places: Points, channels: int) -> Floats:
        light = to_light(self.pyramid.sample(places))
        return cv2.transform(light, _MEAN)[None] if channels == 1 else np.stack(cv2.split(light))

    def visible(self, pose: Pose, places: Points) -> Floats:
        visible, side = self.pyramid.within(places), len(places)
        if self.covers:
            to_face = np.linalg.inv(from_unit_square(pose.corners))
            for cover in self.covers:
                hidden = filled((mapped(cover, to_face) * FACE + MARGIN) * side / SIDE - 0.5, places.shape)
                visible[cv2.dilate(hidden, np.ones((3, 3), np.uint8), iterations=side // ROUGH) > 0] = 0
        return visible


@dataclass(frozen=True, eq=False)
class Fit:
    """A template beside the frame. The pictures are planes of linear light, and stand as the template does."""

    template: Template
    pose: Pose
    kernel: Floats
    lighting: Lighting
    seen: Floats
    layer: Floats
    """The blurred template."""
    visible: Floats
    softened: float = 0.0
    """Pixels by which the view was blurred, because the snapshot is the softer picture."""

    @property
    def side(self) -> int:
        return len(self.kernel)

    @property
    def cover(self) -> Floats:
        return np.asarray(self.layer[-1])

    @cached_property
    def expected(self) -> Floats:
        return np.clip(self.lighting.shown(self.layer), 0, 1)

    @cached_property
    def trust(self) -> Floats:
        return resized(self.lighting.trust, self.side) * self.visible

    @cached_property
    def inside(self) -> Floats:
        """Where the two are compared: on the object, and not on what covers it. A card's edge tells nothing."""
        reach = self.side // 16 + 1
        core = 2 * self.cover if self.template.solid else 3 * cv2.blur(self.cover, (reach, reach)) - 2
        return np.asarray(np.clip(core, 0, 1) * (0.2 * self.visible + 0.8 * self.trust))

    @cached_property
    def details(self) -> tuple[Floats, Floats]:
        """Of the view, and of the expected picture."""
        expected = _root_gray(self.expected)
        softness = 0.7 + 0.12 * kernels.spread(self.kernel) * self.side  # what is finer than the blur is only noise
        seen = expected + (_root_gray(self.seen) - expected) * self.visible
        return detail(seen, softness), detail(expected, softness)

    @cached_property
    def agreement(self) -> float:
        return correlation(*self.details, self.inside)


def correlation(first: Floats, second: Floats, weights: Floats) -> float:
    weighted = weights * first
    energy = float(np.vdot(weighted, first)) * float(np.vdot(weights * second, second))
    return float(np.vdot(weighted, second) / (energy + 1e-9) ** 0.5)


def rough_fit(sight: Sight, template: Template, pose: Pose, kernel: Floats | None = None) -> Fit:
    """In gray, at half size. A `kernel` from an earlier fit of this object saves rounds.

    A pose that is still off looks like more blur, and a blurred template pulls from farther away. So taking turns
    goes from coarse to fine by itself.
    """
    fit = compared(sight, template, pose, kernels.no_blur(ROUGH) if kernel is None else kernel)
    if kernel is None:
        # A long blur's ramps would pass for shading, or for something in front, so neither is believed yet.
        light = fit.lighting
        even = replace(light, gain=np.median(light.gain[:, 16:-16:4, 16:-16:4]), trust=np.ones_like(light.trust))
        fit = compared(sight, template, pose, kernels.simple(*_sharp_and_seen(replace(fit, lighting=even))))
        fit = _aligned(sight, _with_simple_blur(fit), 1.6, 5, bending=False)
        fit = _with_simple_blur(fit)
    fit = _aligned(sight, fit, 1.0, 4, bending=False)
    return _aligned(sight, _with_simple_blur(fit), 0.7, 3, bending=True)


def sharp_fit(sight: Sight, template: Template, pose: Pose) -> Fit:
    """A rough fit for a pose from keypoints. They die under blur, so what does not fit here is not blur."""
    fit = compared(sight, template, pose, kernels.no_blur(ROUGH))
    for softness, bending in ((1.2, False), (1.0, True), (0.7, True)):
        fit = _aligned(sight, fit, softness, 4, bending=bending)
    return fit


def fine_fit(sight: Sight, rough: Fit) -> Fit:
    """In color, at full size."""
    spread = kernels.spread(rough.kernel) / kernels.SHARP
    if spread > 2:
        return _blurred_fit(sight, rough)
    fit = compared(sight, rough.template, rough.pose, kernels.gaussian(SOFTNESS_STEP), rough.lighting.trust)
    fit = _with_slight_blur(_aligned(sight, fit, 0.9, 2, bending=True, channels=3))
    if spread < 1.2:
        return fit
    # A small blur may only be hiding a twin's other print, so it must explain clearly more.
    blurred = _blurred_fit(sight, rough)
    return blurred if 1 - blurred.agreement < 0.65 * (1 - fit.agreement) else fit


def _blurred_fit(sight: Sight, rough: Fit) -> Fit:
    rough = _with_free_blur(_aligned(sight, _with_free_blur(rough), 0.7, 3, bending=True))
    fit = compared(sight, rough.template, rough.pose, kernels.doubled(rough.kernel), rough.lighting.trust)
    return compared(sight, fit.template, fit.pose, _with_free_blur(fit).kernel, fit.lighting.trust, 3)


def compared(
    sight: Sight, template: Template, pose: Pose, kernel: Floats, trust: Floats | None = None, channels: int = 1
) -> Fit:
    """With this very pose and blur; only the light is fitted."""
    places = pose.places(len(kernel))
    seen, visible = sight.planes(places, channels), sight.visible(pose, places)
    if template.colorless:
        seen[:] = seen.mean(axis=0)
    layer = kernels.blurred(template.layers[len(kernel), channels][1], kernel)
    return Fit(template, pose, kernel, Lighting.fitted(seen, layer, visible, trust), seen, layer, visible)


def _root_gray(planes: Floats) -> Floats:
    return np.asarray(np.sqrt(planes[0] if len(planes) == 1 else planes.sum(axis=0) / 3))


def _aligned(sight: Sight, fit: Fit, softness: float, steps: int, *, bending: bool, channels: int = 1) -> Fit:
    expected = _root_gray(fit.expected)

    def look(pose: Pose) -> Floats:
        seen = fit.seen if pose is fit.pose else sight.planes(pose.places(fit.side), 1)
        return detail(expected + (_root_gray(seen) - expected) * fit.visible, softness)

    # The surroundings count for little, and only as far as they are plain.
    weights = fit.trust * np.minimum(0.1 + fit.cover * fit.cover, 1)
    pose = aligned(fit.pose, look, detail(expected, softness), weights, steps, bending=bending)
    return compared(sight, fit.template, pose, fit.kernel, fit.lighting.trust, channels)


def _with_blur(fit: Fit, kernel: Floats) -> Fit:
    return replace(fit, kernel=kernel, layer=kernels.blurred(fit.template.layers[fit.side, len(fit.seen)][1], kernel))


def _sharp_and_seen(fit: Fit) -> tuple[Floats, Floats]:
    """What cannot be trusted is filled in from the last estimate, which leaves that estimate as it is."""
    sharp = fit.lighting.shown(fit.template.layers[fit.side, 1][0])[0]
    weights = fit.trust * np.minimum(0.3 + 2 * fit.cover, 1)
    return sharp, kernels.blurred(rfft2(sharp), fit.kernel) + weights * (fit.seen - fit.expected)[0]


def _with_simple_blur(fit: Fit) -> Fit:
    return _with_blur(fit, kernels.simple(*_sharp_and_seen(fit)))


def _with_free_blur(fit: Fit) -> Fit:
    return _with_blur(fit, kernels.refined(fit.kernel, *_sharp_and_seen(fit)))


def _with_slight_blur(fit: Fit) -> Fit:
    """Either picture may be the softer one. The sharper is blurred until their finest detail is equally strong."""
    seen, expected = (_root_gray(planes) for planes in (fit.seen, fit.expected))
    fineness = [_fineness(each, fit.inside) for each in (seen, expected)]
    sharper, steps = (seen, expected)[fineness[1] > fineness[0]], 0
    while steps < 8 and _fineness(cv2.GaussianBlur(sharper, (0, 0), (steps + 0.8) * SOFTNESS_STEP), fit.inside) > min(
        fineness
    ):
        steps += 1
    if not steps:
        return fit
    softness = (steps + 0.3) * SOFTNESS_STEP
    if sharper is expected:
        return _with_blur(fit, kernels.gaussian(math.hypot(softness, SOFTNESS_STEP)))
    return replace(
        fit, seen=np.stack([cv2.GaussianBlur(plane, (0, 0), softness) for plane in fit.seen]), softened=softness
    )


def _fineness(picture: Floats, weights: Floats) -> float:
    """Fine detail's share of the energy."""
    smooth = cv2.GaussianBlur(picture, (3, 3), 0)
    fine, coarse = smooth - cv2.blur(smooth, (3, 3)), smooth - cv2.blur(smooth, (13, 13))
    return float(np.vdot(fine * fine, weights) / (np.vdot(coarse * coarse, weights) + 1e-12))
