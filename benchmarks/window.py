"""The real window, on two cores."""

import gc
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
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
from benchmarks.figures import Figure, Findings, Plan, markdown_table, timed
from benchmarks.stage import Block, Loop, Stage
from cardcam.gallery.store import GalleryFile
from cardcam.gui import theme
from cardcam.gui.pages import PAGES
from cardcam.imaging.arrays import Picture
from cardcam.recognition.method import MethodOptions
from cardcam.recognition.methods import DEFAULT_METHOD
from cardcam.sources.demo import art, show
from cardcam.sources.demo.source import FPS
from cardcam.sources.demo.table import SIZE, PlacedCard, render
from cardcam.sources.source import Frame
from models.build import card_snapshot

_FIVE = ("QH", "7S", "10D", "KC", "4H")
_KEY_SECONDS = 0.05  # faster than anyone types
_SWAP_FRAMES = 15  # half a second for each new card
_PAGE_SECONDS = 2
_LOOP_FRAMES = 90
_FAN_AT_REST = 3.0  # seconds into the demo's scene


def live(plan: Plan) -> Findings:
    """A swaying fan of 13, then 20 cards that circle and rock, each for 10 s in the real window.

    The frames are drawn beforehand and played at 30 a second, which caps the rate. A frame counts once it is painted
    with its overlays. The delay runs from the frame's arrival to the end of that paint.
    """
    figures = []
    with Stage(material.DECK) as stage:
        for title, count, scene in (("A fan of 13", 13, _swaying_fan), ("20 moving cards", 20, _circling_rows)):
            names = Random(0).sample(art.DECK_NAMES, count)
            phases = np.linspace(0, 2 * math.pi, _LOOP_FRAMES, endpoint=False).tolist()
            cards = scene(names)
            stage.session.feed.open(Loop([render(cards(phase), seed=seed) for seed, phase in enumerate(phases)]))
            figures += _keeping_up(stage, title, names, plan.size(10, 3))
    return Findings(figures)


def _swaying_fan(names: Sequence[str]) -> Callable[[float], list[PlacedCard]]:
    fan = show.fan(names, _FAN_AT_REST)
    return lambda phase: [_moved(card, 60 * math.sin(phase), 15 * math.cos(phase), 0) for card in fan]


def _circling_rows(names: Sequence[str]) -> Callable[[float], list[PlacedCard]]:
    places = [(SIZE[0] * (place % 7 + 0.5) / 7, SIZE[1] * (place // 7 + 0.5) / 3) for place in range(len(names))]
    cards = [PlacedCard(art.card(name), place, 115) for name, place in zip(names, places, strict=True)]
    return lambda phase: [
        _moved(card, 14 * math.sin(2 * phase + lead), 20 * math.cos(2 * phase + lead), 10 * math.sin(phase + lead))
        for lead, card in enumerate(cards)
    ]


def _moved(card: PlacedCard, across: float, down: float, turn: float) -> PlacedCard:
    return replace(card, center=(card.center[0] + across, card.center[1] + down), angle=card.angle + turn)


def _keeping_up(stage: Stage, title: str, names: Sequence[str], seconds: float) -> list[Figure]:
    stage.watch(1)
    painted = stage.watch(seconds)
    while len({each.index for each in painted}) < 2:
        painted += stage.watch(seconds)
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
    """A card is swapped in place twice a second, from a second after launch.

    The time runs from its first frame until its name is painted and stays.
    """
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
    """The longest gap between the ticks of a 2 ms timer on the GUI thread: while a gallery opens, cards are enrolled
    from the keyboard, `pbti-lda` is trained, each page opens, an experiment runs, the theme changes and all garbage is
    collected.

    An idle process beside it shows the machine's own stalls.
    """
    with tempfile.TemporaryDirectory(dir=plan.scratch) as folder, Stage(material.DECK) as stage:
        deck = Path(shutil.copy(material.DECK, folder))
        stage.watch(1)
        blocks = {"opening a gallery": stage.longest_block(lambda: stage.open(deck))}
        cards = material.unseen_cards(plan.size(5, 1))
        blocks["enrolling"] = max(stage.longest_block(partial(_enroll, stage, *card)) for card in cards)
        stage.demo.hold(None)
        blocks["training a learned method"] = stage.longest_block(lambda: _train(stage))
        blocks["opening each page for the first time"] = stage.longest_block(lambda: _visit_pages(stage, plan))
        blocks["running an experiment"] = stage.longest_block(lambda: _experiment(stage))
        other_theme = "dark" if theme.colors() is theme.LIGHT else "light"
        blocks["switching the theme"] = stage.longest_block(lambda: theme.apply(other_theme))
        blocks["in a full garbage collection"] = stage.longest_block(gc.collect)
    return Findings([_blocked(f"GUI thread's longest block, {when}", block) for when, block in blocks.items()])


def _train(stage: Stage) -> None:
    """At a strength that the feature cache has not seen."""
    for method, options in (("pbti-lda", MethodOptions(strength=Random().uniform(0.9, 1.1))), (DEFAULT_METHOD, None)):
        stage.session.trainer.set_method(method, options)
        stage.until(stage.is_recognizing)


def _visit_pages(stage: Stage, plan: Plan) -> None:
    for title in reversed(PAGES):
        _show_page(stage, title)
        stage.watch(plan.size(3, 1))


def _show_page(stage: Stage, title: str) -> None:
    stage.window.show_page(title)
    stage.until(lambda: type(stage.window.pages.currentWidget()).__name__ == PAGES[title].partition(":")[2])


def _experiment(stage: Stage) -> None:
    _show_page(stage, "Experiments")
    page = stage.window.pages.page("Experiments")
    page.choose("textures")
    stage.watch(0.2)
    page.panes["textures"].start()
    stage.until(lambda: page.panes["textures"].findings)
    _show_page(stage, "Live")


def _blocked(title: str, block: Block) -> Figure:
    return Figure(title, block.ms, "ms", at_most=100, detail=f"an idle process waited {block.bystander_ms:.0f} ms")


def pages(plan: Plan) -> Findings:
    """The gap that `blocking` measures, and the window's CPU time, in the first 2.5 s on each page, with 52 classes and
    with 520.
    """
    counts = [plan.size(52, 5) * times for times in (1, 10)]
    cells: dict[str, list[str]] = {title: [] for title in reversed(PAGES)}
    with tempfile.TemporaryDirectory(dir=plan.scratch) as folder, Stage(material.DECK) as stage:
        _visit_pages(stage, plan)  # building a page has a figure in `blocking`, and does not depend on the gallery
        stage.demo.hold([PlacedCard(material.generated(0)[1])])
        for count in counts:
            with GalleryFile(Path(folder, f"{count}.cardcam"), create=True) as file:
                file.add_all((name, card_snapshot(card)) for name, card in map(material.generated, range(count)))
            stage.open(file.path)
            for title, row in cells.items():
                start = time.process_time()
                block = stage.longest_block(lambda title=title: (_show_page(stage, title), stage.watch(_PAGE_SECONDS)))
                row += [f"{block.ms:.0f}", f"{time.process_time() - start:.1f}"]
    header = ["Page", *(f"{count} classes: {what}" for count in counts for what in ("longest block, ms", "CPU, s"))]
    return Findings(text=markdown_table(header, [[title, *row] for title, row in cells.items()]))


def large_window(plan: Plan) -> Findings:
    """The window with the gallery of `large`: opening it, five moving cards, dragging the strip from end to end,
    searching the Gallery page, enrolling and undoing.

    Drawing the frames shares the two cores.
    """
    title = f"{material.large_count(plan):,} classes"
    names, pictures = zip(*map(material.generated, range(5)), strict=True)

    def birds(seconds: float) -> list[PlacedCard]:
        return [replace(card, art=bird) for card, bird in zip(show.carousel(_FIVE, seconds), pictures, strict=True)]

    with Stage(material.DECK, birds) as stage:
        stage.watch(1)
        opened: list[float] = []
        path, new = material.large_path(plan), material.unseen_cards(1)[0]
        blocks = {"opening": stage.longest_block(lambda: opened.append(timed(stage.open, path)[1] / 1000))}
        keeping_up = _keeping_up(stage, f"{title}, five moving cards", names, plan.size(8, 3))
        blocks["scrolling the strip"] = stage.longest_block(lambda: _scroll(stage, plan.size(60, 5)))
        blocks["showing and searching the Gallery page"] = stage.longest_block(lambda: _search(stage, "d 12"))
        blocks["enrolling"] = stage.longest_block(partial(_enroll, stage, *new))
        blocks["undoing that"] = stage.longest_block(lambda: _undo(stage))
        blocks["in a full garbage collection"] = stage.longest_block(gc.collect)
    return Findings(
        [
            Figure(f"{title}: opening in the window, with five cards in view", opened[0], "s", at_most=5),
            *(replace(figure, at_least=None, at_most=None) for figure in keeping_up),
            *(_blocked(f"{title}: GUI thread's longest block, {when}", block) for when, block in blocks.items()),
            Figure(f"{title}: the window's peak memory", memory.peak(), "MB", at_most=500),
        ]
    )


def _search(stage: Stage, text: str) -> None:
    _show_page(stage, "Gallery")
    field = stage.window.pages.page("Gallery").search
    for typed in [*(text[:length] for length in range(1, len(text) + 1)), ""]:
        stage.watch(0.3)
        field.setText(typed)
    stage.watch(0.3)
    _show_page(stage, "Live")


def _undo(stage: Stage) -> None:
    undoing = stage.session.keeper.edit(lambda file, _: file.undo())
    stage.until(lambda: not undoing.running and stage.is_recognizing())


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
    """From starting Python to the first painted frame with a name on it: once with empty caches, then five times with
    full ones.
    """
    with tempfile.TemporaryDirectory(dir=plan.scratch) as home:
        untouched = os.environ | {"CARDCAM_HOME": home}
        first, *later = (_launch(untouched) for _ in range(1 + plan.size(5, 1)))
    shown, said = first.pop("shown"), [line for line in first if line.endswith("…")]
    detail = f"the window is up after {shown:.1f} s, and says “{said[-1] if said else ''}”"
    usual = median(each["named"] for each in later)
    return Findings(
        [
            Figure("Launch to the first named card, the very first time", first["named"], "s", 10, detail=detail),
            Figure("Launch to the first named card, later", usual, "s", at_most=1.45),
        ]
    )


def _launch(environment: dict[str, str]) -> dict[str, float]:
    """When each line was first printed, in seconds."""
    start, times = time.perf_counter(), {}
    command = [sys.executable, "-X", "utf8", "-m", "benchmarks.launch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=environment) as process:
        for line in process.stdout or ():
            times.setdefault(line.strip(), time.perf_counter() - start)
    return times


def frozen(plan: Plan) -> Findings:
    """The process's CPU time while the picture is frozen."""
    seconds = plan.size(5, 1)
    with Stage(material.DECK) as stage:
        stage.session.set_frozen(True)
        stage.watch(1.5)
        start = time.process_time()
        stage.watch(seconds)
        share = 100 * (time.process_time() - start) / seconds
    return Findings([Figure("A frozen picture's use of one core", share, "%", at_most=2)])


def soak(plan: Plan) -> Findings:
    """Resident memory during the demo's first round of scenes, and again 10 minutes later."""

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
