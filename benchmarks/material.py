"""The frames and galleries that the benchmarks share."""

import dataclasses
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

from rich.console import Console
from rich.progress import track

from benchmarks.figures import Plan
from cardcam.gallery.model import Gallery
from cardcam.gallery.store import GalleryFile
from cardcam.imaging.arrays import Picture
from cardcam.imaging.blur import Blur
from cardcam.recognition.recognizer import Recognizer
from cardcam.sources.demo import art
from cardcam.sources.demo.source import READY_GALLERIES
from cardcam.sources.demo.table import SHARP, SIZE, PlacedCard, render
from models.build import card_snapshot

DECK = READY_GALLERIES["demo"]
_GENERATED_WIDTH = 160  # pixels of a snapshot; 10,000 of them make a file of about 300 MB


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


def frames(cards: Iterable[tuple[str, Picture]], blur: Blur = SHARP, scale: float = 1) -> Iterator[tuple[str, Picture]]:
    """One frame per card, with its name. Each blur has its own poses, the same in every run and at every `scale`."""
    chance = Random(str(blur))
    for seed, (name, picture) in enumerate(cards):
        card = posed(name, picture, chance, blur)
        x, y = card.center
        card = dataclasses.replace(card, center=(scale * x, scale * y), width=scale * card.width)
        yield name, render([card], (round(scale * SIZE[0]), round(scale * SIZE[1])), seed=seed)


def large_count(plan: Plan) -> int:
    return plan.size(10_000, 200)


def generated(seed: int) -> tuple[str, Picture]:
    return f"Bird {seed}", art.generated_card(seed)


def large_path(plan: Plan) -> Path:
    # Named after its first snapshot, so that a change of the art or the renderer builds a new one.
    recipe = card_snapshot(art.generated_card(0, _GENERATED_WIDTH), _GENERATED_WIDTH).digest[:8]
    return plan.scratch / f"{large_count(plan)} birds {recipe}.cardcam"


def prepare_large(plan: Plan) -> None:
    """Make the large gallery and fill its feature cache. An interrupted build goes on where it stopped."""
    seeds = {f"Bird {seed}": seed for seed in range(large_count(plan))}
    with GalleryFile(large_path(plan), create=True) as file:
        if strays := set(file.gallery.names) - set(seeds):
            file.remove(*strays)
        if missing := sorted(set(seeds) - set(file.gallery.names), key=seeds.__getitem__):
            file.add_all(
                (name, card_snapshot(art.generated_card(seeds[name], _GENERATED_WIDTH), _GENERATED_WIDTH))
                for name in track(missing, "Drawing cards", console=Console(stderr=True), transient=True)
            )
        Recognizer(file.gallery)


def unseen_cards(count: int) -> list[tuple[str, Picture]]:
    """Different in every run, or the feature cache would know them from the last."""
    return [generated(seed) for seed in Random().sample(range(10**6, 10**9), count)]
