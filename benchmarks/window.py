"""The real window, on two cores."""

import math
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from statistics import median

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractItemView, QApplication, QLineEdit, QWidget

from benchmarks import material, memory
from benchmarks.figures import Figure, Findings, Plan, timed
from benchmarks.stage import Block, Stage
from cardcam.gui import theme
from cardcam.gui.pages import PAGES
from cardcam.imaging.arrays import Picture
from cardcam.sources.demo import art, show
from cardcam.sources.demo.source import FPS
from cardcam.sources.demo.table import PlacedCard
from cardcam.sources.source import Frame

_FIVE = ("QH", "7S", "10D", "KC", "4H")
_KEY_SECONDS = 0.05  # faster than anyone types
_SWAP_FRAMES = 15  # half a second for each new card


def live(plan: Plan) -> Findings:
    with Stage(material.DECK, lambda seconds: show.carousel(_FIVE, seconds)) as stage:
        return Findings(_keeping_up(stage, "Five moving cards", _FIVE, plan.size(20, 2)))


def _keeping_up(stage: Stage, title: str, names: Sequence[str], seconds: float) -> list[Figure]:
    stage.watch(1)
    painted = stage.watch(seconds)
    rate = (len({each.index for each in painted}) - 1) / (painted[-1].shown - painted[0].shown)
    named = np.mean([len(each.labels & set(names)) / len(names) for each in painted])
    delays = [1000 * (each.shown - each.captured) for each in painted]
    slow, usual = float(np.percentile(delays, 95)), f"median {median(delays):.0f} ms"
    return [
        # The source gives 30 frames a second, so nothing can do better than round to that.
        Figure(f"{title}: results on screen", round(rate), "a second", at_least=FPS, detail=f"{named:.0%} named"),
        Figure(f"{title}: capture to overlay, 95th percentile", slow, "ms", at_most=50, detail=usual),
    ]


def settle(plan: Plan) -> Findings:
    chance = Random(0)
    names = chance.sample(art.DECK_NAMES, len(art.DECK_NAMES))
    cards = [replace(material.posed(name, art.card(name), chance), center=(640, 360)) for name in names]
    arrivals: dict[int, float] = {}

    def note(frame: Frame | None) -> None:
        if frame:
            arrivals[frame.index] = frame.captured

    with Stage(material.DECK, lambda seconds: [cards[round(seconds * FPS) // _SWAP_FRAMES % len(cards)]]) as stage:
        stage.session.feed.taps.append(note)
        stage.watch(1)  # the plot loads; launching has a row of its own
        painted = stage.watch(plan.size(20, 2))
    delays = []
    for first in range(painted[0].index + 1, painted[-1].index - _SWAP_FRAMES):
        if first % _SWAP_FRAMES == 0 and first in arrivals:
            name, settled = names[first // _SWAP_FRAMES % len(names)], math.inf
            for each in reversed([each for each in painted if first <= each.index < first + _SWAP_FRAMES]):
                if each.labels != {name}:
                    break
                settled = each.shown
            delays.append(1000 * (settled - arrivals[first]))
    detail = f"median {median(delays):.0f} ms, {len(delays)} cards"
    return Findings([Figure("A new card settles to its name, slowest", max(delays), "ms", at_most=200, detail=detail)])


def blocking(plan: Plan) -> Findings:
    with tempfile.TemporaryDirectory(dir=plan.scratch) as folder, Stage(material.DECK) as stage:
        deck = Path(shutil.copy(material.DECK, folder))
        stage.watch(1)
        opening = stage.longest_block(lambda: stage.open(deck))
        cards = material.unseen_cards(plan.size(5, 1))
        enrolling = max(stage.longest_block(partial(_enroll, stage, *card)) for card in cards)
        stage.demo.hold(None)
        paging = stage.longest_block(lambda: _visit_pages(stage, plan.size(3, 1)))
        dressing = stage.longest_block(lambda: theme.apply("dark" if theme.colors() is theme.LIGHT else "light"))
    return Findings(
        [
            _blocked("GUI thread's longest block, opening a gallery", opening),
            _blocked("GUI thread's longest block, enrolling", enrolling),
            _blocked("GUI thread's longest block, opening each page for the first time", paging),
            _blocked("GUI thread's longest block, switching the theme", dressing),
        ]
    )


def _visit_pages(stage: Stage, seconds: float) -> None:
    for title in reversed(PAGES):
        stage.window.show_page(title)
        stage.watch(seconds)


def _blocked(title: str, block: Block) -> Figure:
    return Figure(title, block.ms, "ms", at_most=50, detail=f"an idle process waited {block.bystander_ms:.0f} ms")


def large_window(plan: Plan) -> Findings:
    title = f"{material.large_count(plan):,} classes"
    names, pictures = zip(*map(material.generated, range(5)), strict=True)

    def birds(seconds: float) -> list[PlacedCard]:
        return [replace(card, art=bird) for card, bird in zip(show.carousel(_FIVE, seconds), pictures, strict=True)]

    with Stage(material.DECK, birds) as stage:
        stage.watch(1)
        opened: list[float] = []
        opening = stage.longest_block(lambda: opened.append(timed(stage.open, material.large_path(plan))[1] / 1000))
        keeping_up = _keeping_up(stage, f"{title}, five moving cards", names, plan.size(8, 2))
        scrolling = stage.longest_block(lambda: _scroll(stage, plan.size(60, 5)))
        enrolling = stage.longest_block(partial(_enroll, stage, *material.unseen_cards(1)[0]))
        undoing = stage.session.keeper.edit(lambda file, _: file.undo())
        stage.until(lambda: not undoing.running)
    blocks = {"opening": opening, "scrolling the strip": scrolling, "enrolling": enrolling}
    return Findings(
        [
            Figure(f"{title}: opening in the window, with five cards in view", opened[0], "s", at_most=5),
            *(replace(figure, at_least=None, at_most=None) for figure in keeping_up),
            *(_blocked(f"{title}: GUI thread's longest block, {when}", block) for when, block in blocks.items()),
            Figure(f"{title}: the window's peak memory", memory.peak(), "MB", at_most=1500),
        ]
    )


def _enroll(stage: Stage, name: str, card: Picture) -> None:
    """As a user does: show the card, press Space, type its name and press Enter."""

    def focused() -> QWidget:
        return QApplication.focusWidget() or stage.window

    stage.demo.hold([PlacedCard(card)])
    stage.watch(0.7)
    stage.window.activateWindow()
    stage.until(QApplication.focusWidget)
    QTest.keyClick(focused(), Qt.Key.Key_Space)
    stage.until(lambda: isinstance(focused(), QLineEdit))
    for key in name:
        stage.watch(_KEY_SECONDS)
        QTest.keyClicks(focused(), key)
    stage.watch(_KEY_SECONDS)
    QTest.keyClick(focused(), Qt.Key.Key_Return)
    stage.until(lambda: name in stage.session.gallery.names and stage.is_recognizing())


def _scroll(stage: Stage, steps: int) -> None:
    """Drag the gallery strip from end to end, so that every step shows thumbnails that were never drawn."""
    views = [view for view in stage.window.findChildren(QAbstractItemView) if view.isVisible()]
    bar = max((view.horizontalScrollBar() for view in views), key=lambda bar: bar.maximum())
    for step in range(steps + 1):
        bar.setValue(bar.maximum() * step // steps)
        stage.watch(0.05)


def launch(plan: Plan) -> Findings:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "benchmarks.launch"], check=True, stdout=subprocess.DEVNULL, timeout=120)
        return time.perf_counter() - start

    once()
    seconds = median(once() for _ in range(plan.size(5, 1)))
    return Findings([Figure("Launch to the first named card, after the first run", seconds, "s", at_most=2)])


def frozen(plan: Plan) -> Findings:
    seconds = plan.size(5, 1)
    with Stage(material.DECK) as stage:
        stage.session.set_frozen(True)
        stage.watch(1.5)
        start = time.process_time()
        stage.watch(seconds)
        share = 100 * (time.process_time() - start) / seconds
    return Findings([Figure("A frozen picture's use of one core", share, "%", at_most=2)])


def soak(plan: Plan) -> Findings:
    def level() -> float:
        samples = []
        for _ in range(plan.size(round(show.ROUND_SECONDS), 2)):
            stage.watch(1)
            samples.append(memory.resident())
        return median(samples)

    seconds = plan.size(600, 4)
    with Stage(material.DECK) as stage:
        first = level()
        for _ in range(seconds - plan.size(round(show.ROUND_SECONDS), 2)):
            stage.watch(1)
        growth = level() - first
    return Findings(
        [Figure(f"Memory growth in {seconds} s live", growth, "MB", at_most=20, detail=f"from {first:.0f} MB")]
    )
