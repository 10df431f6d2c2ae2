"""The prompt of a hands-free run, in type that can be read at arm's length."""

from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QLabel, QProgressBar, QSizePolicy

from cardcam.enrolling.hands_free import EnrollingRun
from cardcam.gui import theme
from cardcam.gui.enroll.runner import Runner, Taken
from cardcam.gui.enroll.shot_view import ShotView
from cardcam.gui.live.side import Guest
from cardcam.gui.session import Session
from cardcam.gui.widgets import PADDING, STRETCH, ElidedLabel, button, column, label, row, set_role
from cardcam.gui.worker import Reading
from cardcam.wording import counted

PROMPT_HEIGHTS = (22, 120)  # pixels, least and most
MISSED = "One may have gone by unseen. Show this one, then press Enter."


class _Prompt(QLabel):
    """Plain text, as large as fits."""

    def paintEvent(self, event: QPaintEvent) -> None:
        font = self.font()
        font.setBold(True)
        font.setPixelSize(PROMPT_HEIGHTS[1])
        shrink = min(1, 0.95 * self.width() / max(QFontMetricsF(font).horizontalAdvance(self.text()), 1))
        font.setPixelSize(max(PROMPT_HEIGHTS[0], int(min(shrink * PROMPT_HEIGHTS[1], 0.8 * self.height()))))
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.setPen(theme.ink(self.text().removesuffix("?")))
            painter.drawText(QRectF(self.rect()), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.text())


class HandsFreePanel(Guest):
    def __init__(self, session: Session, run: EnrollingRun) -> None:
        super().__init__()
        self._session, self._steps = session, tuple(run.steps)
        self.runner = runner = Runner(self, session, run)
        self._shown: Taken | None = None

        self._count = label(role="muted")
        self.prompt = _Prompt(textFormat=Qt.TextFormat.PlainText)
        self.prompt.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._ask, self.hint = label(role="title"), label(wrap=True)
        for centered in (self._ask, self.hint):
            centered.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        self.hint.setFixedHeight(3 * self.fontMetrics().height())
        self._held = QProgressBar(textVisible=False)
        self._held.setAccessibleName("Held still")
        self._last_view = ShotView(72, 100)
        self._last, self.warning = ElidedLabel(role="heading"), label(role="warning", wrap=True)
        self._was_back = button("That was a back (B)", partial(runner.go_back, was_a_back=True))
        self._back, self._skip = button("← Go back", runner.go_back), button("Skip →", runner.skip)
        self.go_on = button("Yes, go on (Enter)", runner.resume, "primary")
        self._stop = button("Done", self.finish, "primary")

        last = row(self._last_view, column(self._last, self.warning, STRETCH, row(self._was_back, STRETCH), gap=4))
        parts = column(
            row(label("Hands-free enrolling", "heading"), STRETCH, self._count),
            self._ask,
            self.prompt,
            self._held,
            self.hint,
            self.go_on,
            last,
            label("Space captures at once.", "muted"),
            row(self._back, self._skip, STRETCH, self._stop),
            margin=PADDING,
            gap=PADDING,
        )
        parts.setStretchFactor(self.prompt, 1)
        self.setLayout(parts)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        session.searched.connect(self._look)
        session.feed.changed.connect(self._refresh)
        session.keeper.changed.connect(self._check_gallery)
        runner.changed.connect(self._refresh)
        runner.failed.connect(self.finished)
        self.go_on.hide()
        self._refresh()

    def finish(self) -> None:
        where = "" if self.runner.outdated else f" in {self._session.keeper.kept.title}"
        self._session.told.emit(f"Enrolled {counted(self._enrolled(), 'object')} hands-free{where}.")
        self.finished.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = {Qt.Key.Key_Right: self._skip, Qt.Key.Key_Left: self._back, Qt.Key.Key_Backspace: self._back}
        keys |= {Qt.Key.Key_B: self._was_back, Qt.Key.Key_Escape: self._stop}
        keys |= {Qt.Key.Key_Return: self.go_on, Qt.Key.Key_Enter: self.go_on}
        if (pressed := keys.get(Qt.Key(event.key()))) and pressed.isVisible():
            pressed.click()

    def _check_gallery(self) -> None:
        if self.runner.outdated:
            self.finish()

    def _look(self, reading: Reading) -> None:
        if self.isVisible():
            self.runner.see(reading)

    def _enrolled(self) -> int:
        return sum(step.capture is not None and not step.is_back for step in self.runner.state.done)

    def _show_last(self, taken: Taken | None) -> None:
        self._shown, step = taken, taken and taken.step
        self._last_view.show_picture(taken.portrait if taken else None)
        self._last.setText("" if not step else "Backs are ignored" if step.is_back else f"Enrolled {step.name}")
        self.warning.setText("\n".join(taken.warnings if taken else ()))

    def _refresh(self) -> None:
        state, taken = self.runner.state, self.runner.last
        step, backs = state.current, self._steps[0].is_back
        if taken is not self._shown:
            self._show_last(taken)
        hint = "The picture is frozen: press F to resume." if self._session.frozen else state.hint
        count = f"{len(state.done) + 1 - backs} of {len(self._steps) - backs}"
        stopped = state.stopped and step is not None
        if step is None:
            words = "", "Finished", f"{self._enrolled()} enrolled", ""
        elif stopped:
            words = count, "Stopped. Is this", f"{step.name}?", MISSED
        elif step.is_back:
            words = "", "First show", "a card’s back", f"{hint}\nThen backs shown between cards take no name."
        else:
            words = count, "Show", step.name, hint
        for part, text in zip((self._count, self._ask, self.prompt, self.hint), words, strict=True):
            part.setText(text)
        if stopped == self.go_on.isHidden():
            self.go_on.setVisible(stopped)
            set_role(self.hint, "warning" if stopped else "")
            if stopped:
                QApplication.beep()  # Whoever deals is looking at the cards.
        self._held.setValue(round(100 * state.held))
        self._back.setEnabled(bool(state.done))
        self._skip.setEnabled(step is not None)
        self._was_back.setVisible(bool(taken and taken.step in state.done[-1:] and not taken.step.is_back))
