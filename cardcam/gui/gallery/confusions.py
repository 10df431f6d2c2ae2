"""The pairs of classes that the current method keeps least far apart."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QProgressBar, QTreeWidget, QTreeWidgetItem, QWidget

from cardcam.gui.session import Session
from cardcam.gui.tasks import Task, run_task
from cardcam.gui.widgets import PADDING, button, column, label
from cardcam.progress import Progress
from cardcam.recognition.method import Sighting
from cardcam.recognition.recognizer import Recognizer

LISTED_PAIRS = 20
AUTOMATIC_UP_TO = 200  # snapshots; each is recognized once, so more would take many seconds after every edit


def closest_pairs(recognizer: Recognizer, progress: Progress) -> list[tuple[str, str, float]]:
    """(class, class, distance), closest first: how near each snapshot comes to a class that is not its own."""
    gallery = recognizer.gallery
    if recognizer.classifier is None:
        return []
    pairs: dict[tuple[int, int], float] = {}
    for own, entry in enumerate(gallery.classes):
        progress(own, len(gallery.classes))
        for snapshot in entry.snapshots:
            judge = recognizer.things if snapshot.solid and recognizer.things else recognizer.classifier
            distances = np.array(judge.judge(Sighting.of(snapshot)).distances, float)
            distances[own] = np.inf
            other = int(distances.argmin())
            pair = min(own, other), max(own, other)
            if distances[other] < pairs.get(pair, np.inf):
                pairs[pair] = float(distances[other])
    closest = sorted(pairs, key=pairs.__getitem__)[:LISTED_PAIRS]
    return [(gallery.names[first], gallery.names[second], pairs[first, second]) for first, second in closest]


class Confusions(QWidget):
    chosen = Signal(str, str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._task: Task | None = None
        self._listed_for: Recognizer | None = None
        self._note = label(role="muted", wrap=True)
        self._start = button("Compare all classes", self._compare)
        self._progress = QProgressBar(textVisible=False)
        self._progress.setAccessibleName("Comparing classes")
        self.pairs = QTreeWidget(columnCount=3)
        self.pairs.setRootIsDecorated(False)
        self.pairs.setAccessibleName("Pairs most easily confused")
        self.pairs.setProperty("role", "plain")
        self.pairs.setHeaderLabels(["Class", "Resembles", "Distance"])
        self.pairs.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.pairs.headerItem().setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.pairs.currentItemChanged.connect(self._report)
        self.setLayout(column(self._note, self._start, self._progress, self.pairs, margin=PADDING))
        session.trainer.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._task:
            self._task.cancel()

    def _report(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.chosen.emit(item.text(0), item.text(1))

    def _follow(self) -> None:
        session = self._session
        if session.recognizer and session.recognizer is self._listed_for:
            return
        if self._task:
            self._task.cancel()
        self._listed_for = None
        self.pairs.clear()
        self._progress.hide()
        method, several = session.trainer.method, len(session.gallery.classes) > 1
        self._note.setText(f"By the {method} method, closest first." if several else "It takes two classes.")
        automatic = len(session.gallery.snapshots) <= AUTOMATIC_UP_TO
        self._start.setVisible(not automatic)
        self._start.setEnabled(session.recognizer is not None)
        if automatic and self.isVisible():
            self._compare()

    def _compare(self) -> None:
        if recognizer := self._session.recognizer:
            self._start.hide()
            self._task = run_task(
                self,
                lambda progress: closest_pairs(recognizer, progress),
                self._list,
                self._note.setText,
                self._show_progress,
            )

    def _show_progress(self, done: int, total: int) -> None:
        self._progress.setRange(0, total)
        self._progress.setValue(done)
        self._progress.show()

    def _list(self, pairs: list[tuple[str, str, float]]) -> None:
        self._listed_for = self._session.recognizer
        self._progress.hide()
        for first, second, distance in pairs:
            item = QTreeWidgetItem(self.pairs, [first, second, f"{distance:.3f}"])
            item.setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
