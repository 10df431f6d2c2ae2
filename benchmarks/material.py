"""The frames and galleries that the benchmarks share.

Frames are 1280 × 720, with sensor noise. The gallery is the demo's deck: 52 classes, one sharp, upright snapshot each.
A single card is 200 to 280 pixels wide. Blur sizes are shares of its width.
"""

import dataclasses
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

from benchmarks.figures import Plan
from cardcam.gallery.model import Gallery
from cardcam.gallery.store import GalleryFile
from cardcam.imaging.arrays import Picture
from cardcam.imaging.blur import Blur
from cardcam.sources.demo import art
from cardcam.sources.demo.pen import Color
from cardcam.sources.demo.source import READY_GALLERIES
from cardcam.sources.demo.table import CLOTH, SHARP, SIZE, PlacedCard, render

DECK = READY_GALLERIES["demo"]
SMEAR = Blur("motion", 0.15)
LARGE_WIDTH = 160  # pixels of a scan in the large gallery


def deck_gallery() -> Gallery:
    with GalleryFile(DECK) as file:
        return file.gallery


def deck_cards(plan: Plan) -> list[tuple[str, Picture]]:
    return [(name, art.card(name)) for name in art.DECK_NAMES[:: plan.size(1, 9)]]


def posed(name: str, card: Picture, chance: Random, blur: Blur = SHARP) -> PlacedCard:
    """Anywhere near the middle, at any angle, near or far, tilted up to 25° each way."""
    between = chance.uniform
    center = (SIZE[0] / 2 + between(-300, 300), SIZE[1] / 2 + between(-50, 50))
    tilt = (between(-25, 25), between(-25, 25))
    blur = dataclasses.replace(blur, angle=between(0, 180))
    return PlacedCard(card, center, between(200, 280), between(0, 360), tilt, blur, name)


def frames(
    cards: Iterable[tuple[str, Picture]], blur: Blur = SHARP, scale: float = 1, background: Color | Picture = CLOTH
) -> Iterator[tuple[str, Picture]]:
    """One frame per card, with its name. Each blur has its own poses, the same in every run and at every `scale`."""
    chance = Random(str(blur))
    for seed, (name, picture) in enumerate(cards):
        card = posed(name, picture, chance, blur)
        x, y = card.center
        card = dataclasses.replace(card, center=(scale * x, scale * y), width=scale * card.width)
        yield name, render([card], (round(scale * SIZE[0]), round(scale * SIZE[1])), background=background, seed=seed)


def large_count(plan: Plan) -> int:
    return plan.size(100_000, 200)


def bird_name(seed: int) -> str:
    return f"Bird {seed}"


def generated(seed: int) -> tuple[str, Picture]:
    return bird_name(seed), art.generated_card(seed)


def large_path(plan: Plan) -> Path:
    # Named after its first card, so that a change of the art builds a new one.
    recipe = zlib.crc32(art.generated_card(0, LARGE_WIDTH).tobytes())
    return plan.scratch / f"{large_count(plan)} birds {recipe:08x}.cardcam"


def unseen_cards(count: int) -> list[tuple[str, Picture]]:
    """Different in every run, or the feature cache would know them from the last."""
    return [generated(seed) for seed in Random().sample(range(10**6, 10**9), count)]
