"""The status line: what is wrong or what is in view, in plain words, then frame rate and latency."""

import time
from collections import deque
from statistics import median

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from cardcam.gui.session import Session
from cardcam.gui.widgets import PADDING, ElidedLabel, Throttle, label, set_role
from cardcam.gui.worker import Reading
from cardcam.wording import counted

NEWS_SECONDS = 6
REFRESH_INTERVAL = 250  # milliseconds; figures that change faster cannot be read
MEASURED_FRAMES = 30


class StatusLine(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.message = ElidedLabel()
        self.message.setAccessibleDescription("Status")
        self._training = QProgressBar(textVisible=False)
        self._training.setAccessibleName("Preparing the method")
        self._training.setFixedWidth(160)
        self.speed = label(role="muted")
        self.speed.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.speed.setFixedSize(self.fontMetrics().size(0, "000 fps · 0000 ms latency"))
        self.speed.setToolTip("Results a second, and the time from a frame's arrival to its result")
        self.addWidget(self.message, 1)
        self.addPermanentWidget(self._training)
        self.addPermanentWidget(self.speed)
        self.setContentsMargins(PADDING, 0, PADDING, 0)

        self._news = ""
        self._news_timer = QTimer(self, singleShot=True, interval=1000 * NEWS_SECONDS)
        self._news_timer.timeout.connect(lambda: self._tell(""))
        self._timings: deque[tuple[float, float]] = deque(maxlen=MEASURED_FRAMES)
        refresh = Throttle(self, self._refresh, REFRESH_INTERVAL)
        session.updated.connect(refresh.request)
        session.told.connect(self._tell)
        session.read.connect(self._measure)
        session.feed.changed.connect(self._measure_anew)
        session.trainer.progressed.connect(self._show_progress)
        self._refresh()

    def _tell(self, news: str) -> None:
        self._news = news
        if news:
            self._news_timer.start()
        self._refresh()

    def _measure_anew(self) -> None:
        self._timings.clear()
        self._refresh()

    def _measure(self, reading: Reading) -> None:
        now = time.perf_counter()
        self._timings.append((now, now - reading.frame.captured))

    def _show_progress(self, done: int, total: int) -> None:
        self._training.setRange(0, total)
        self._training.setValue(done)

    def _refresh(self) -> None:
        text, is_warning = self._words()
        self.message.setText(text)
        set_role(self.message, "warning" if is_warning else "")
        session, trainer = self._session, self._session.trainer
        self._training.setVisible(bool(session.opening or (trainer.gallery.classes and trainer.preparing)))
        self.speed.setText(self._speed())

    def _words(self) -> tuple[str, bool]:
        session = self._session
        status, trainer, result = session.feed.status, session.trainer, session.result
        if self._news:
            return self._news, False
        if status.message:
            return status.message + " Retrying…" * (status.phase == "retrying"), True
        if session.opening:
            return "Opening the gallery…", False
        if trainer.problem:
            return trainer.problem, True
        if session.gallery.classes and not session.recognizer:
            return f"Preparing {trainer.method} for {counted(len(session.gallery.classes), 'class')}…", False
        if result is None:
            return ("" if session.frame else f"Opening {session.feed.title}…"), False
        if result.advice:
            return result.advice[0].upper() + result.advice[1:], True
        if session.selected and session.selected.found.cut_off:
            return "Object cut off by the edge: move it toward the middle", True
        if not result.objects:
            return "No object", False
        named = sum(each.label is not None for each in result.objects)
        return counted(len(result.objects), "object") + f", {named} named" * (not session.answers_hidden), False

    def _speed(self) -> str:
        if self._session.frozen:
            return f"Paused · {self._session.result.ms:.0f} ms" if self._session.result else "Paused"
        if len(self._timings) < 2:
            return ""
        rate = (len(self._timings) - 1) / max(self._timings[-1][0] - self._timings[0][0], 1e-6)
        return f"{rate:.0f} fps · {1000 * median(late for _, late in self._timings):.0f} ms latency"
