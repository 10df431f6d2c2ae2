"""Fit a template to a frame: its pose, the blur and the light, each in turn."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Points
from cardcam.imaging.fft import rfft2
from cardcam.imaging.geometry import is_plausible
from cardcam.matching.alignment import FIRM, RIGID, SUPPLE, aligned, correlation, detail
from cardcam.matching.blur_search import Spectra, softer_by
from cardcam.matching.kernel import BLURRED, SHARP, Kernel
from cardcam.matching.lighting import Lighting, within_range
from cardcam.matching.pose import ROUGH, SIDE, Pose
from cardcam.matching.template import Template
from cardcam.matching.window import MEAN, Sight, Window, everywhere, resized

LOST, PIECE_LOST = 0.35, 0.58  # agreements after the first alignment, below which no more is tried
TRUSTED = 0.7  # a fit that agrees more lends its pose and blur to its rivals
CLOSE, EXCELLENT = 0.9, 0.965
OFF_CENTER = 0.05  # of the face: a pose that has moved by more gets a new window
FREE_GAIN = 0.9  # a free kernel can mimic a twin's print, so it must leave less than this of what a simple one does
BURNT_OUT = 0.98
SOFTEST = 4.0  # pixels


@dataclass(frozen=True, eq=False)
class Fit:
    """A template laid on a window. The pictures are planes of linear light: gray at ROUGH pixels, or else in color."""

    window: Window
    template: Template
    pose: Pose
    kernel: Kernel
    lighting: Lighting
    seen: Floats
    sharp: Floats
    """The template in the window."""
    layer: Floats
    """The same, blurred."""
    visible: Floats
    softened: float = 0.0
    """Pixels by which the view was blurred, because the snapshot is the softer picture."""

    @property
    def side(self) -> int:
        return len(self.visible)

    @property
    def cover(self) -> Floats:
        return np.asarray(self.layer[-1])

    @cached_property
    def expected(self) -> Floats:
        return within_range(self.lighting.shown(self.layer))

    @cached_property
    def trust(self) -> Floats:
        return resized(self.lighting.trust, self.side) * self.visible

    @cached_property
    def inside(self) -> Floats:
        """Where the two are compared: on the object, and not on what covers it. A card's edge tells nothing."""
        reach = self.side // 16 + 1
        core = 2 * self.cover if self.template.solid else 3 * cv2.blur(self.cover, (reach, reach)) - 2
        return np.asarray(within_range(core) * (0.2 * self.visible + 0.8 * self.trust))

    def details_at(self, softness: float) -> tuple[Floats, Floats]:
        """Of the view, and of the expected picture. What is finer than the blur is only noise."""
        softness = max(softness, 0.7 + 0.12 * self.kernel.spread * self.side)
        seen, expected = np.sqrt(self.seen[0]), np.sqrt(self.expected[0])
        if self.visible is not everywhere(self.side):
            seen = expected + (seen - expected) * self.visible
        return detail(seen, softness), detail(expected, softness)

    @cached_property
    def details(self) -> tuple[Floats, Floats]:
        return self.details_at(0)

    @cached_property
    def agreement(self) -> float:
        """Of a rough fit."""
        return correlation(*self.details, self.inside)


def rough_fit(sight: Sight, template: Template, corners: Points) -> Fit:
    """A pose that is still off looks like more blur, and a blurred template pulls from farther away. So taking turns
    goes from coarse to fine by itself."""
    fit = _placed(sight, template, corners)
    # A long blur's ramps would pass for shading, or for something in front, so neither is believed yet.
    light = fit.lighting
    even = replace(light, gain=np.sort(light.gain[:, 16:-16:4, 16:-16:4], None)[32], trust=np.ones_like(light.trust))
    kernel = _spectra(replace(fit, lighting=even)).simple(fit.pose.window)
    if kernel.spread > BLURRED:
        fit = _with_simple_blur(_compared(fit.window, template, fit.pose, kernel, sharp=fit.sharp))
    elif kernel.spread > SHARP:
        fit = _with_blur(fit, kernel)
    if fit.kernel.spread >= SHARP:
        return _from_coarse_to_fine(fit)
    quick = _aligned(fit, 1.0, 8, _stiffness(template))  # most sharp cards need no more than this
    if quick.agreement > EXCELLENT:
        return quick
    # A soft view reaches farther, but it may also lead to a neighbor's edge.
    if quick.agreement < CLOSE and (slow := _from_coarse_to_fine(fit)).agreement > quick.agreement:
        return slow
    return _aligned(quick, 0, 4, _stiffness(template))


def _from_coarse_to_fine(fit: Fit) -> Fit:
    fit = _aligned(fit, 1.6, 6, RIGID)
    if not fit.kernel.is_none:
        fit = _with_simple_blur(fit)
    if fit.agreement < (PIECE_LOST if fit.template.part else LOST):
        return fit
    if fit.agreement < CLOSE:
        fit = _aligned(fit, 1.0, 4, RIGID)
        fit = max(_with_simple_blur(fit), _with_blur_of_detail(fit), key=lambda each: each.agreement)
    return _aligned(fit, 0, 4, _stiffness(fit.template))


def sharp_fit(sight: Sight, template: Template, corners: Points) -> Fit:
    """A rough fit for a pose from keypoints or marks. They die under blur, so what does not fit here is not blur."""
    fit = _aligned(_placed(sight, template, corners), 1.2, 4, RIGID)
    stiffness = FIRM if template.part else SUPPLE
    if fit.agreement < CLOSE:
        fit = _aligned(fit, 1.0, 4, stiffness)
    return _aligned(fit, 0, 4, stiffness)


def rival_fit(lead: Fit, template: Template, corners: Points) -> Fit:
    """A rough fit that starts from another's pose and blur. `corners` are in the coordinates of that one's face."""
    fit = _compared(lead.window, template, lead.pose.for_corners(corners), lead.kernel, lead.lighting.trust)
    return _aligned(fit, 0 if fit.agreement > CLOSE else 1.0, 4, _stiffness(template))


def finished(rough: Fit) -> Fit:
    """With a blur of its own, which may be of any shape."""
    stiffness = _stiffness(rough.template)
    if rough.kernel.spread < SHARP:
        return rough if rough.agreement > CLOSE else _aligned(rough, 0, 3, stiffness)
    spectra = _spectra(rough)
    simple = spectra.simple(rough.pose.window)
    if simple.spread > SHARP:
        free = spectra.free(simple if rough.kernel.free is None else rough.kernel)
        if spectra.unexplained(free) < FREE_GAIN * spectra.unexplained(simple):
            fit = _aligned(_with_blur(rough, free), 0, 3, stiffness)
            fit = _aligned(_with_blur(fit, _spectra(fit).free(free)), 0, 3, stiffness)
            fit = _with_blur(fit, _spectra(fit).free(fit.kernel))
            if 1 - fit.agreement < 1.2 * (1 - rough.agreement):  # or else pose and kernel have run away together
                return fit
    return _aligned(_with_blur(rough, simple), 0, 3, stiffness)


def fine_fit(rough: Fit) -> Fit:
    """In color, at full size."""
    kernel, seen, sharp = rough.kernel, rough.window.color, rough.template.drawn(rough.pose, SIDE)
    if rough.template.colorless:
        seen = np.repeat(_gray(seen)[None], 3, axis=0)
    softness, layer = 0.0, sharp
    if kernel.is_disc and kernel.spread < 1.3 * SHARP:
        # Either picture may be the softer one, and a small fitted blur may only be hiding a twin's other print.
        softness = _softer_by(_gray(seen), _gray(sharp[:3]), rough.inside)
        seen, layer = _softened(seen, -softness), _softened(sharp, softness)
        kernel = Kernel(kernel.window, 2 * max(softness, 0) * _pixel(kernel.window))
    else:
        layer = kernel.applied(sharp)
    lighting = Lighting.fitted(seen, layer, _unclipped(rough.window, rough.visible, kernel), rough.lighting.trust)
    visible = everywhere(SIDE) if rough.visible is everywhere(ROUGH) else resized(rough.visible, SIDE)
    return Fit(
        rough.window, rough.template, rough.pose, kernel, lighting, seen, sharp, layer, visible, max(-softness, 0)
    )


def _stiffness(template: Template) -> float:
    """Resistance to bending. Bent freely, a solid thing's outline or a piece's letter could become any other."""
    return FIRM if template.solid or template.part else SUPPLE


def _placed(sight: Sight, template: Template, corners: Points) -> Fit:
    pose = Pose.at(corners)
    return _compared(Window(sight, pose.window), template, pose, Kernel(pose.window))


def _compared(
    window: Window,
    template: Template,
    pose: Pose,
    kernel: Kernel,
    trust: Floats | None = None,
    sharp: Floats | None = None,
) -> Fit:
    """With this very pose and blur; only the light is fitted."""
    sharp = template.drawn(pose, ROUGH) if sharp is None else sharp
    layer, visible = kernel.applied(sharp), window.visible
    if (thumb := template.thumb(pose)) is not None:
        visible = visible * within_range(1 - 2 * kernel.applied(thumb))
    lighting = Lighting.fitted(window.gray, layer, _unclipped(window, visible, kernel), trust)
    return Fit(window, template, pose, kernel, lighting, window.gray, sharp, layer, visible)


def _unclipped(window: Window, visible: Floats, kernel: Kernel) -> Floats:
    """Paper that is burnt out hides how bright it is. Under blur, the ramps into the ink still tell."""
    if kernel.spread < BLURRED or window.gray.max() < BURNT_OUT:
        return visible
    return visible * np.where(
        cv2.dilate(window.gray[0], np.ones((3, 3), np.uint8)) < BURNT_OUT, np.float32(1), np.float32(1e-4)
    )


def _aligned(fit: Fit, softness: float, steps: int, stiffness: float) -> Fit:
    # The surroundings count for little, and only as far as they are plain.
    weights = fit.trust * np.minimum(0.1 + fit.cover * fit.cover, 1)
    details = fit.details_at(softness) if softness else fit.details
    pose = replace(fit.pose, bend=aligned(*details, weights, steps, stiffness, fit.pose.bend)[0])
    if stiffness == RIGID and cv2.norm(pose.bend, cv2.NORM_INF) > OFF_CENTER:
        if not is_plausible(pose.corners):
            return fit
        pose = Pose.at(pose.corners)
        return _compared(Window(fit.window.sight, pose.window), fit.template, pose, fit.kernel.moved_to(pose.window))
    return _compared(fit.window, fit.template, pose, fit.kernel, fit.lighting.trust)


def _with_blur(fit: Fit, kernel: Kernel) -> Fit:
    return replace(fit, kernel=kernel, layer=kernel.applied(fit.sharp))


def _with_simple_blur(fit: Fit) -> Fit:
    return _with_blur(fit, _spectra(fit).simple(fit.pose.window))


def _with_blur_of_detail(fit: Fit) -> Fit:
    """Less exact than in linear light, but a shadow's edge or a wrong contrast does not mislead it."""
    sharp = np.sqrt(within_range(fit.lighting.shown(fit.sharp))[0])
    pair = np.array([detail(each, 0.5) for each in (sharp, np.sqrt(fit.seen[0]))]) * (fit.cover * fit.visible)
    return _with_blur(fit, Spectra(*rfft2(pair)).simple(fit.pose.window))


def _spectra(fit: Fit) -> Spectra:
    """What cannot be trusted is filled in from the last estimate, which leaves that estimate as it is."""
    weights = fit.trust * np.minimum(0.3 + 2 * fit.cover, 1)
    sharp, left = rfft2(np.concatenate([fit.lighting.shown(fit.sharp), weights * (fit.seen - fit.expected)]))
    return Spectra(sharp, left + (sharp if fit.kernel.is_none else sharp * fit.kernel.transfer(ROUGH)))


def _softer_by(seen: Floats, expected: Floats, weights: Floats) -> float:
    pair, weights = np.sqrt([seen, expected]), resized(cv2.blur(weights * weights, (3, 3)), SIDE)
    for plane in pair:
        plane -= float(np.vdot(plane, weights)) / (cv2.sumElems(weights)[0] + 1e-6)
    return min(max(softer_by(pair * weights), -SOFTEST), SOFTEST)


def _softened(planes: Floats, softness: float) -> Floats:
    if softness < 0.35:
        return planes
    softer, reach = np.empty_like(planes), 2 * round(2.5 * softness) + 1
    for plane, target in zip(planes, softer, strict=True):
        cv2.GaussianBlur(plane, (reach, reach), softness, target)
    return softer


def _gray(planes: Floats) -> Floats:
    return (MEAN @ planes.reshape(3, -1)).reshape(planes.shape[1:])


def _pixel(window: Floats) -> float:
    """A pixel of the full-size window, in the frame's."""
    return float(abs(cv2.determinant(window)) ** 0.5 / 96)
