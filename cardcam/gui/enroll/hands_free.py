"""The prompt of a hands-free run, in type that can be read at arm's length."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QProgressBar, QSizePolicy

from cardcam.enrolling.quality import Quality
from cardcam.gui.enroll.lookout import Lookout
from cardcam.gui.enroll.run import EnrollingRun, Glimpse
from cardcam.gui.enroll.shot_view import ShotView
from cardcam.gui.enroll.shots import Shot, best_shot, feedback
from cardcam.gui.live.side import Guest
from cardcam.gui.session import Session
from cardcam.gui.tasks import Task, run_task
from cardcam.gui.widgets import PADDING, STRETCH, ElidedLabel, button, column, label, row
from cardcam.gui.worker import Reading
from cardcam.wording import counted

PROMPT_HEIGHTS = (22, 120)  # pixels, least and most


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
            painter.drawText(QRectF(self.rect()), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.text())


class HandsFreePanel(Guest):
    def __init__(self, session: Session, run: EnrollingRun) -> None:
        super().__init__()
        self._session, self.run = session, run
        self._lookout, self._lane = Lookout(), ThreadPoolExecutor(1, "cardcam lookout")
        self.destroyed.connect(partial(self._lane.shutdown, False))
        self._task: Task | None = None
        self._gallery_opened = session.keeper.openings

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
        self._was_back = button("That was a back (B)", partial(self.go_back, was_a_back=True))
        self._back, self._skip = button("← Go back", self.go_back), button("Skip →", self.skip)
        self._stop = button("Done", self.finish, "primary")

        last = row(self._last_view, column(self._last, self.warning, STRETCH, row(self._was_back, STRETCH), gap=4))
        parts = column(
            row(label("Hands-free enrolling", "heading"), STRETCH, self._count),
            self._ask,
            self.prompt,
            self._held,
            self.hint,
            last,
            label("Space captures at once.", "muted"),
            row(self._back, self._skip, STRETCH, self._stop),
            margin=PADDING,
            gap=PADDING,
        )
        parts.setStretchFactor(self.prompt, 1)
        self.setLayout(parts)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        session.read.connect(self._look)
        session.feed.changed.connect(self._refresh)
        session.keeper.changed.connect(self._check_gallery)
        self._show_last(None)

    def capture_now(self) -> None:
        """Take the selected object whatever it looks like."""
        frame, selected = self._session.frame, self._session.selected
        if frame and selected and self.run.current:
            self._capture(Glimpse(frame.picture, selected.found, Quality(0, ())))

    def skip(self) -> None:
        self._interrupt()
        self.run.advance()
        self._refresh()

    def go_back(self, *, was_a_back: bool = False) -> None:
        self._interrupt()
        step = self.run.go_back(was_a_back=was_a_back)
        if step and (snapshot := step.snapshot) and not step.is_back:
            self._session.keeper.edit(
                lambda file, _: file.remove_snapshot(step.name, snapshot) if step.name in file.gallery.by_name else None
            )
        self._show_last(None)

    def finish(self) -> None:
        self._interrupt()
        self._session.told.emit(f"Enrolled {counted(self._enrolled(), 'object')} hands-free.")
        self.finished.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = {Qt.Key.Key_Right: self._skip, Qt.Key.Key_Left: self._back, Qt.Key.Key_Backspace: self._back}
        keys |= {Qt.Key.Key_B: self._was_back, Qt.Key.Key_Escape: self._stop}
        if pressed := keys.get(Qt.Key(event.key())):
            pressed.click()

    def _interrupt(self) -> None:
        if self._task:
            self._task.cancel()

    def _check_gallery(self) -> None:
        if self._session.keeper.openings != self._gallery_opened:
            self.finish()

    def _look(self, reading: Reading) -> None:
        if self.isVisible() and self.run.current and not (self._task and self._task.running):
            lookout, seen, frame = self._lookout, self.run.seen, reading.frame
            objects = [each.found for each in reading.result.objects]
            self._task = run_task(
                self,
                lambda _: lookout.look(frame.picture, objects, seen),
                partial(self._see, frame.captured),
                lane=self._lane,
            )

    def _see(self, when: float, glimpses: list[Glimpse]) -> None:
        if chosen := self.run.see(glimpses, when):
            self._capture(chosen)
        self._refresh()

    def _capture(self, glimpse: Glimpse) -> None:
        self._interrupt()
        objects = self._session.result.objects if self._session.result else ()
        known_as = next((each.label for each in objects if each.found.contains(*glimpse.found.center)), None)
        self._task = run_task(
            self,
            lambda _: best_shot([(glimpse.picture, glimpse.found)]),
            partial(self._keep, glimpse, known_as),
            lane=self._lane,
        )

    def _keep(self, glimpse: Glimpse, known_as: str | None, shot: Shot) -> None:
        if step := self.run.current:
            self.run.advance(shot.snapshot, glimpse)
            if not step.is_back:
                self._session.keeper.edit(lambda file, _: file.add(step.name, shot.snapshot), failed=self._fail)
            self._show_last(shot, [] if step.is_back else feedback(shot.flaws, known_as, step.name))

    def _fail(self, problem: str) -> None:
        self._session.failed.emit(problem)
        self.finished.emit()

    def _enrolled(self) -> int:
        return sum(step.snapshot is not None and not step.is_back for step in self.run.done)

    def _show_last(self, shot: Shot | None, warnings: list[str] | None = None) -> None:
        step = self.run.done[-1] if shot else None
        self._last_view.show_picture(shot.portrait if shot else None)
        self._last.setText("" if step is None else "Backs are ignored" if step.is_back else f"Enrolled {step.name}")
        self.warning.setText("\n".join(warnings or ()))
        self._refresh()

    def _refresh(self) -> None:
        run, step = self.run, self.run.current
        hint = "The picture is frozen: press F to resume." if self._session.frozen else run.hint
        if step is None:
            words = "", "Finished", f"{self._enrolled()} enrolled", ""
        elif step.is_back:
            words = "", "First show", "a card’s back", f"{hint}\nThen backs shown between cards take no name."
        else:
            backs = run.steps[0].is_back
            words = f"{len(run.done) + 1 - backs} of {len(run.steps) - backs}", "Show", step.name, hint
        for part, text in zip((self._count, self._ask, self.prompt, self.hint), words, strict=True):
            part.setText(text)
        self._held.setValue(round(100 * run.held))
        self._back.setEnabled(bool(run.done))
        self._skip.setEnabled(step is not None)
        can_be_back = bool(run.done and run.done[-1].snapshot and not run.done[-1].is_back and self._last.text())
        self._was_back.setEnabled(can_be_back)
        self._was_back.setVisible(can_be_back)
