"""What happens on the demo's table: a round of scenes, each dealt from the right and swept off to the left."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from cardcam.imaging.arrays import Picture
from cardcam.imaging.blur import Blur
from cardcam.sources.demo import art
from cardcam.sources.demo.hand import holding
from cardcam.sources.demo.kitchen import kitchen_table
from cardcam.sources.demo.table import CLOTH, SHARP, SIZE, PlacedCard, cloth

_X, _Y = SIZE[0] / 2, SIZE[1] / 2
_SWEEP_SECONDS = 0.9
_SHUTTER_SECONDS = 1 / 90  # how much of a sweep each frame smears over
_MIN_BLUR = 0.004  # card widths; less cannot be seen
_DEAL = 11  # seeds the shuffle; this one opens with a court card

Scene = Callable[[Sequence[str], float], list[PlacedCard]]
"""Lays out the named cards at a time in seconds. Later cards lie on top, and what has no name is a hand."""


def _place(
    name: str, x: float, y: float, width: float, angle: float, tilt: tuple[float, float], blur: Blur
) -> PlacedCard:
    return PlacedCard(art.card(name), (x, y), width, angle, tilt, blur if blur.size > _MIN_BLUR else SHARP, name)


def _swell(seconds: float, start: float, end: float) -> float:
    """Rises smoothly from 0 at `start` to 1, stays there a while, and is back at 0 by `end`."""
    share = min(max((seconds - start) / (end - start), 0), 1)
    return min(1.25 * math.sin(math.pi * share) ** 2, 1)


def _ease(seconds: float, start: float, end: float) -> float:
    """Rises smoothly from 0 at `start` to 1 at `end`."""
    return (1 - math.cos(math.pi * min(max((seconds - start) / (end - start), 0), 1))) / 2


def focus_pull(names: Sequence[str], seconds: float) -> list[PlacedCard]:
    """Three cards sway while the focus leaves one after another."""
    cards = []
    for place, name in enumerate(names):
        sway = 0.9 * seconds + 2.1 * place
        blur = Blur("defocus", 0.07 * _swell(seconds, 0.8 + 0.9 * place, 4.6 + 0.9 * place))
        x, y = _X + 400 * (place - 1), _Y + 26 * math.sin(sway)
        cards.append(_place(name, x, y, 225, 11 * math.sin(0.8 * sway - 1), (0, 12 * math.sin(sway)), blur))
    return cards


def carousel(names: Sequence[str], seconds: float) -> list[PlacedCard]:
    """Five cards circle and spin, each in turn smeared or out of focus."""
    cards = []
    for place, name in enumerate(names):
        along = 0.45 * seconds + 2 * math.pi * place / len(names)
        around = along + 0.19 * math.sin(2 * along)  # an even pace, or cards would crowd at the ellipse's ends
        heading = math.degrees(math.atan2(210 * math.cos(around), -470 * math.sin(around))) % 180
        strength = _swell((seconds + 1.6 * place) % 8, 1, 5)
        blur = Blur("defocus", 0.05 * strength) if place % 2 else Blur("motion", 0.17 * strength, heading)
        angle = 72 * place + (24 if place % 2 else -18) * seconds
        cards.append(_place(name, _X + 470 * math.cos(around), _Y + 210 * math.sin(around), 148, angle, (0, 0), blur))
    return cards


def smear(names: Sequence[str], seconds: float) -> list[PlacedCard]:
    """Two cards swing along slanting lines, smeared in step with their speed."""
    cards = []
    for side, name in zip((-1, 1), names, strict=True):
        swing, effort = 3.2 * seconds + side, _swell(seconds, 0, 6)
        heading = 90 + 58 * side
        travel = 85 * effort * math.sin(swing)
        x = _X + 300 * side + travel * math.cos(math.radians(heading))
        y = _Y + travel * math.sin(math.radians(heading))
        blur = Blur("motion", 0.26 * effort * abs(math.cos(swing)), heading)
        cards.append(_place(name, x, y, 240, side * (8 + 7 * seconds), (0, 0), blur))
    return cards


def close_up(names: Sequence[str], seconds: float) -> list[PlacedCard]:
    """One card turns and tilts, then melts until nobody could read it."""
    lean = 36 * _swell(seconds, 0, 4.5)
    tilt = (lean * math.sin(1.6 * seconds), lean * math.cos(1.6 * seconds))
    blur = Blur("defocus", 0.11 * _swell(seconds, 3.6, 8))
    return [_place(names[0], _X + 150 * math.sin(0.8 * seconds), _Y, 300, 45 * seconds, tilt, blur)]


def in_hand(names: Sequence[str], seconds: float) -> list[PlacedCard]:
    """A hand holds one card up, and for a while out of focus."""
    x, y = _X - 40 + 110 * math.sin(0.7 * seconds), _Y - 50 + 18 * math.sin(1.3 * seconds)
    blur = Blur("defocus", 0.05 * _swell(seconds, 3, 6))
    return holding(replace(_place(names[0], x, y, 250, 9 * math.sin(0.9 * seconds) - 4, (0, 0), blur), shadow=True))


def fan(names: Sequence[str], seconds: float) -> list[PlacedCard]:
    """A pack spreads into a fan, rests, and closes again."""
    spread, cards = 84 * (_ease(seconds, 0.2, 1.6) - _ease(seconds, 6.2, 7)), []
    for name, angle in zip(names, np.linspace(-spread / 2, spread / 2, len(names)).tolist(), strict=True):
        x, y = _X + 380 * math.sin(math.radians(angle)), _Y + 350 - 380 * math.cos(math.radians(angle))
        cards.append(replace(_place(name, x, y, 220, angle, (0, 0), SHARP), shadow=True))
    return cards if spread else cards[-1:]


def column(names: Sequence[str], seconds: float) -> list[PlacedCard]:
    """Cards are dealt onto a solitaire column, one at a time, and then pushed together."""
    step, cards = 72 * (1 - _ease(seconds, 7.4, 8)), []
    for place, name in enumerate(names):
        to_go = 1 - _ease(seconds, 0.9 * place - 0.6, 0.9 * place) if place else 0
        if to_go < 1:
            askew = step / 72 * math.sin(2.4 * place)
            x, y = _X + 5 * askew + 800 * to_go, 175 + step * place
            blur = Blur("motion", 0.5 * to_go * (1 - to_go))
            cards.append(replace(_place(name, x, y, 200, 1.5 * askew + 25 * to_go, (0, 0), blur), shadow=True))
    return cards if step else cards[-1:]


def _green_cloth() -> Picture:
    return cloth(SIZE, CLOTH)


@dataclass(frozen=True)
class Act:
    scene: Scene
    cards: int
    seconds: float
    table: Callable[[], Picture] = _green_cloth


ACTS = (
    Act(focus_pull, 3, 7.0),
    Act(carousel, 5, 8.0),
    Act(in_hand, 1, 7.5, kitchen_table),
    Act(fan, 7, 8.0, kitchen_table),
    Act(column, 6, 9.0),
    Act(smear, 2, 6.0),
    Act(close_up, 1, 8.0),
)
ROUND_SECONDS = sum(act.seconds for act in ACTS)


def cards_at(seconds: float, names: Sequence[str]) -> list[PlacedCard]:
    """The cards at any moment of the endless show. Every round deals others from `names`."""
    return [card for card in layers_at(seconds, names) if card.name]


def table_at(seconds: float) -> Picture:
    """What they lie on. Another table slides in with its cards."""
    number, _, swept = _moment(seconds)
    here, coming = (ACTS[each % len(ACTS)].table for each in (number, number + 1))
    if swept <= 0 or here is coming:
        return here()
    offset = round(SIZE[0] * _ease(swept, 0, 1))
    return np.hstack([here()[:, offset:], coming()[:, :offset]])


def layers_at(seconds: float, names: Sequence[str]) -> list[PlacedCard]:
    """The cards, and the parts of any hand that holds one."""
    number, within, swept = _moment(seconds)
    cards = _perform(number, within, names)
    if swept <= 0:
        return cards
    offset = SIZE[0] * _ease(swept, 0, 1)
    speed = SIZE[0] * math.pi * math.sin(math.pi * swept) / 2 / _SWEEP_SECONDS
    coming = _perform(number + 1, (swept - 1) * _SWEEP_SECONDS, names)
    moved = [_sweep(card, -offset, speed) for card in cards] + [
        _sweep(card, SIZE[0] - offset, speed) for card in coming
    ]
    return [card for card in moved if card.corners[:, 0].max() > 0 and card.corners[:, 0].min() < SIZE[0]]


def _moment(seconds: float) -> tuple[int, float, float]:
    """The act's number, the seconds since it began, and the share of its closing sweep that is past."""
    rounds, within = divmod(seconds, ROUND_SECONDS)
    number = int(rounds) * len(ACTS)
    while within >= (act := ACTS[number % len(ACTS)]).seconds:
        within -= act.seconds
        number += 1
    return number, within, (within - act.seconds) / _SWEEP_SECONDS + 1


def _perform(number: int, seconds: float, names: Sequence[str]) -> list[PlacedCard]:
    act = ACTS[number % len(ACTS)]
    rounds, index = divmod(number, len(ACTS))
    dealt = rounds * sum(each.cards for each in ACTS) + sum(each.cards for each in ACTS[:index])
    chance = Random(_DEAL)
    pack = sorted(names, key=lambda _: chance.random())
    return act.scene([pack[(dealt + place) % len(pack)] for place in range(act.cards)], seconds)


def _sweep(card: PlacedCard, offset: float, speed: float) -> PlacedCard:
    smeared = Blur("motion", speed * _SHUTTER_SECONDS / card.width)
    blur = max(card.blur, smeared, key=lambda blur: blur.size)
    return replace(card, center=(card.center[0] + offset, card.center[1]), blur=blur)
