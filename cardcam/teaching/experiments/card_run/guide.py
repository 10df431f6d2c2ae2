"""Watches the frames, says what to change, and knows when a shot is right."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cardcam.enrolling.quality import SHARP_EDGE, SHARP_EDGE_PIXELS, edge_widths
from cardcam.imaging.arrays import Picture, Points
from cardcam.imaging.blur import convolve, disc_kernel, line_kernel
from cardcam.imaging.degrade import resized
from cardcam.imaging.found import FoundObject
from cardcam.imaging.light import to_gray, to_light, to_picture
from cardcam.teaching.experiments.card_run.folder import CardRun
from cardcam.teaching.experiments.card_run.shots import SHOT_SIDE, Kind, Pose, Shot, Slot, Square
from cardcam.teaching.experiments.card_run.staging import blur_for

WANTED_BLUR: dict[Kind, tuple[float, float]] = {
    "sharp": (0, SHARP_EDGE),
    "motion": (0.12, 0.42),
    "defocus": (0.09, 0.24),
}
"""As `quality.edge_width` measures it, in card widths: past reading, but not spilling out of the square."""
HOLD_SECONDS = 0.3  # that a still card must stay right, and that the table must stay empty between two cards
PAUSE_SECONDS = 0.4  # between shots, so that each is a different blur
READY_SECONDS = 2.0  # to read the prompt, at the start and before a retake

_ONE_DIRECTION = 0.6  # least blurred edge over most blurred: below it is a smear, above it a defocus
_DARK_CLOTH = 0.3  # of the card's light


@dataclass(frozen=True)
class _Tolerance:
    shift: float
    """Of the square's side. PBTIs ignore a shift, as long as the blur stays inside."""
    angle: float
    size: float
    """PBTIs do not ignore size: with up to 2% of error the demo's cards are all named, and with 4% only 90%."""


_FIRST = _Tolerance(shift=0.05, angle=6, size=0.15)  # the first shot only has to fit; it then becomes the outline
_SHARP = _Tolerance(shift=0.07, angle=2, size=0.025)
_BLURRED = _Tolerance(shift=0.09, angle=3, size=0.025)
# In blur widths, how far a blurred card's outline may stray. A white border, or one that burns out, pushes it outward.
_INWARD_DOUBT, _OUTWARD_DOUBT = 0.1, 0.4


@dataclass(frozen=True, eq=False)
class Sight:
    """What the guide makes of one frame."""

    picture: Picture
    advice: str
    outline: Points | None = None
    """Of the card in the square, if there is one."""
    blur: float | None = None
    placed: bool = False
    """Whether the card lies on the ghost outline."""
    ready: bool = False
    """Whether this frame is the shot."""


class Guide:
    def __init__(self, run: CardRun) -> None:
        self.run = run
        self.simulated: set[Kind] = set()
        """The kinds of blur that are computed on a sharp photograph, for a camera that cannot make them."""
        # A resumed run may find the last card still lying there.
        self._on_table = next((slot.card for slot in reversed(run.slots) if slot in run.shots), None)
        self._pause = READY_SECONDS
        self._started: float | None = None
        self._state, self._since = "", 0.0

    @property
    def slot(self) -> Slot:
        """The shot that is wanted now. The run must not be complete."""
        assert self.run.next_slot
        return self.run.next_slot

    @property
    def ghost(self) -> Pose:
        """Where the card goes: as in its own sharp shot, or else as the first card lay."""
        model = self._model()
        return model.pose if model else Pose()

    @property
    def shown_kind(self) -> Kind:
        """What the camera should see."""
        return "sharp" if self.slot.kind in self.simulated else self.slot.kind

    @property
    def awaits_swap(self) -> bool:
        """Whether the last card must leave first, so that it is never shot under the next one's name."""
        return self._on_table not in (None, self.slot.card)

    def look(self, picture: Picture, objects: Sequence[FoundObject], seconds: float) -> Sight:
        """Judge the frame that was taken at this time."""
        self._started = seconds if self._started is None else self._started
        square = Square.of(picture.shape)
        middle = self.ghost.corners(square).mean(axis=0).tolist()
        found = next((each for each in objects if each.contains(*middle)), None)
        if found is None:
            if self._lasted("empty", seconds) >= HOLD_SECONDS:
                self._on_table = None
            return Sight(
                picture, f"Lay the card on the outline{'' if self.slot.kind == 'sharp' else ', the same way up'}."
            )

        widths = edge_widths(picture, found)
        misplaced = self._misplacement(Pose.of(found.outline, square), max(widths)) or _surroundings(
            square.cut(picture)
        )
        if self.awaits_swap:
            misplaced = "Take the last card away."
        problem = misplaced or self._blur_problem(min(widths), max(widths), found.width)
        held = self._lasted("wrong" if problem else "right", seconds)
        steady = self.shown_kind == "motion" or held >= HOLD_SECONDS  # a smear is gone in a moment
        ready = not problem and steady and seconds - self._started >= self._pause
        advice = problem or ("Keep moving…" if self.shown_kind == "motion" else "Hold it there…")
        return Sight(picture, advice, found.outline, max(widths), not misplaced, ready)

    def shoot(self, sight: Sight) -> CardRun:
        """Save this frame as the shot that is wanted, on any thread. Pass what it returns to `follow`."""
        square, slot = Square.of(sight.picture.shape), self.slot
        pose = self.ghost if sight.outline is None else Pose.of(sight.outline, square)
        light = resized(to_light(square.cut(sight.picture)), min(1, SHOT_SIDE / square.side))[0]
        if slot.kind in self.simulated:
            blur = blur_for(slot, np.random.default_rng([slot.card, slot.take]))
            pixels = blur.size * pose.width * len(light)
            light = convolve(light, line_kernel(pixels, blur.angle) if slot.kind == "motion" else disc_kernel(pixels))
        return self.run.with_shot(slot, Shot(pose, self.run.demo or slot.kind in self.simulated), to_picture(light))

    def follow(self, run: CardRun) -> None:
        """Go on with the run as it is after a shot, or after one was dropped for a retake."""
        taken = run.shots.keys() - self.run.shots.keys()
        if taken:
            self._on_table = taken.pop().card
            self._pause = PAUSE_SECONDS
        else:
            self._pause = READY_SECONDS
        self.run, self._started, self._state = run, None, ""

    def _model(self) -> Shot | None:
        sharp = (Slot(card) for card in (self.slot.card, *range(len(self.run.cards))))
        return next((self.run.shots[slot] for slot in sharp if slot in self.run.shots), None)

    def _lasted(self, state: str, seconds: float) -> float:
        if state != self._state:
            self._state, self._since = state, seconds
        return seconds - self._since

    def _misplacement(self, pose: Pose, blur: float) -> str | None:
        ghost = self.ghost
        allowed = _FIRST if self._model() is None else _SHARP if self.shown_kind == "sharp" else _BLURRED
        growth, turn = pose.size / ghost.size - 1, abs((pose.angle - ghost.angle + 90) % 180 - 90)
        if math.dist((pose.x, pose.y), (ghost.x, ghost.y)) > allowed.shift:
            return "Move the card onto the outline."
        if turn > allowed.angle:
            return f"Turn the card to match the outline: it is {turn:.0f}° off."
        doubt = 0 if self.shown_kind == "sharp" else blur * (_OUTWARD_DOUBT if growth > 0 else _INWARD_DOUBT)
        if abs(growth) > allowed.size + doubt:
            remedy = "Move the camera away" if growth > 0 else "Bring the camera closer"
            return f"{remedy}: the card is {abs(growth):.0%} too {'large' if growth > 0 else 'small'}."
        return None

    def _blur_problem(self, least: float, most: float, card_pixels: float) -> str | None:
        kind = self.shown_kind
        low, high = WANTED_BLUR[kind]
        if kind == "sharp":
            return "Hold still, or refocus." if most > max(high, SHARP_EDGE_PIXELS / card_pixels) else None
        smeared = least < _ONE_DIRECTION * most
        if kind == "motion":
            if most < low:
                return "Pan the camera up and down, or slide the cloth, faster. Dim light makes it easier."
            return "A little slower." if most > high else None if smeared else "Move straight along the card, in focus."
        if most < low:
            return "More out of focus."
        return "Hold still." if smeared else "A little less out of focus." if most > high else None


def _surroundings(square: Picture) -> str | None:
    """The paper's invariants take in the whole square, so all of it but the card must be dark."""
    gray = to_gray(to_light(np.ascontiguousarray(square[::8, ::8])))
    rim = np.concatenate([gray[0], gray[-1], gray[:, 0], gray[:, -1]])
    bright = np.percentile(rim, 95) > _DARK_CLOTH * np.percentile(gray, 90)
    return "Fill the rest of the square with something dark, and keep hands out of it." if bright else None
