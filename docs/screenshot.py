"""Take the README's picture of the real window, playing the demo: `python docs/screenshot.py`. It needs no display."""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QCoreApplication

sys.path.insert(0, str(Path(__file__).parents[1]))

from cardcam.gui import choices, responsiveness
from cardcam.gui.app import application, wait_for_threads
from cardcam.gui.main_window import MainWindow
from cardcam.gui.session import Session
from cardcam.imaging.blur import Blur
from cardcam.sources.demo import show
from cardcam.sources.demo.art import card
from cardcam.sources.demo.kitchen import kitchen_table
from cardcam.sources.demo.source import Demo
from cardcam.sources.demo.table import PlacedCard

PICTURE = Path(__file__).with_name("window.jpg")
PATIENCE = 120  # seconds
FAN = show.fan(["AS", "10H", "JC", "7D", "QS", "4C", "KH"], seconds=3)
CARDS = [
    PlacedCard(card("QH"), (1115, 520), 200, 14, (0, 14), Blur("defocus", 0.06)),
    PlacedCard(card("7S"), (150, 190), 160, -24, (12, 0), Blur("motion", 0.2, 20)),
    *FAN,
]


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit("The window did not name every card, so the old picture stays.")
        QCoreApplication.processEvents()
        time.sleep(0.002)


def main() -> None:
    app = application()
    responsiveness.keep_responsive(app)
    session = Session()
    session.settings.remember(theme="dark")
    window = MainWindow(session)
    window.showNormal()
    window.resize(1280, 760)
    choices.start(session, source="demo")
    try:
        wait_until(lambda: session.feed.source)
        assert isinstance(session.feed.source, Demo)
        session.feed.source.hold(CARDS, kitchen_table())
        wait_until(lambda: session.result and sum(bool(each.label) for each in session.result.objects) == len(CARDS))
        session.select_at(*CARDS[0].center)
        settled = time.monotonic() + 3  # for thumbnails and the frame rate
        wait_until(lambda: time.monotonic() > settled)
        window.grab().save(str(PICTURE), quality=92)
    finally:
        window.close()
    print(f"Wrote {PICTURE}")
    wait_for_threads(0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ.update(CARDCAM_HOME=home, QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR="1.5")
        main()
