"""The guided run: it asks for each shot, and takes it when it is right."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QHideEvent, QImage, QPixmap, QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from cardcam.errors import CardcamError
from cardcam.gui.experiments.shooting_parts import BlurMeter, GhostView, ShotSheet
from cardcam.gui.experiments.stagehands import Dealer, FocusSlider
from cardcam.gui.overlays import Overlay
from cardcam.gui.picture import to_qimage
from cardcam.gui.session import Session
from cardcam.gui.tasks import run_task
from cardcam.gui.widgets import PADDING, STRETCH, ElidedLabel, Panel, button, column, label, row
from cardcam.gui.worker import Reading
from cardcam.progress import Progress
from cardcam.sources.demo.source import Demo
from cardcam.teaching.experiments.card_run.folder import CardRun
from cardcam.teaching.experiments.card_run.guide import WANTED_BLUR, Guide, Sight
from cardcam.teaching.experiments.card_run.shots import TAKES, Slot

KIND_NAMES = {"sharp": "Sharp", "motion": "Motion blur", "defocus": "Out of focus"}
THUMBNAIL = QSize(76, 76)
NO_FOCUS = "This source has no manual focus. Hold reading glasses or a magnifier against the lens, or simulate it."


class Shooting(QWidget):
    left = Signal()
    scored = Signal(CardRun)

    def __init__(self, session: Session, run: CardRun) -> None:
        super().__init__()
        self._session = session
        self.guide = Guide(run)
        self._sight: Sight | None = None
        self._saving = self._halted = False
        self._taken: list[Slot] = []
        self._dealer = Dealer()

        self.view, self._meter, self.sheet = GhostView("Picture"), BlurMeter(), ShotSheet(run)
        self._reminder = label()
        self._reminder.setToolTip("This card's sharp shot: lay it the same way up")
        self._name, self._step = ElidedLabel(role="answer"), label(role="muted")
        self.advice = label(role="title", wrap=True)
        self.advice.setFixedHeight(3 * self.fontMetrics().height() + PADDING)
        self._focus, self._hint = FocusSlider(), label(role="muted", wrap=True)
        self.simulate = QCheckBox("Simulate this blur, marked as such")
        self.capture_button = button("Capture now", self._capture)
        self.retake_button = button("Retake last", lambda: self._retake(self._taken[-1]))
        self.score_button = button("Show Table 1", lambda: self.scored.emit(self.guide.run), "primary")
        self.leave_button = button("Stop for now", self.left.emit)
        self._lay_out()

        self.simulate.clicked.connect(self._set_simulated)
        self.sheet.picked.connect(self._retake)
        session.read.connect(self._look)
        session.feed.changed.connect(self._prompt)
        self._load_thumbnails(run)

    def showEvent(self, event: QShowEvent) -> None:
        self._prompt()

    def hideEvent(self, event: QHideEvent) -> None:
        self._release_source()

    def _lay_out(self) -> None:
        prompt = row(column(self._name, self._step, gap=0), self._reminder)
        prompt.setStretch(0, 1)
        sheet = column(self.sheet, label("Click a shot to retake it.", "muted"), gap=2)
        buttons = [row(self.capture_button, self.retake_button), row(self.score_button, self.leave_button)]
        parts = prompt, self._meter, self._hint, self._focus, self.simulate, STRETCH, sheet, *buttons
        side = Panel(column(*parts, margin=PADDING, gap=6))
        side.setFixedWidth(self.sheet.sizeHint().width() + 2 * PADDING + 2)
        self.setLayout(row(column(self.view, self.advice), side, gap=PADDING))

    def _wrong_source(self) -> str | None:
        """Shots of the demo and of a camera must never meet in one run."""
        if self.guide.run.demo == self._session.feed.is_demo:
            return None
        return f"This run was started with {'the demo' if self.guide.run.demo else 'a camera'}; switch back to it."

    def _prompt(self) -> None:
        guide, feed = self.guide, self._session.feed
        run, slot = guide.run, guide.run.next_slot
        active = slot is not None and self.isVisible() and not self._wrong_source()
        by_hand = active and not run.demo and guide.slot.kind != "sharp"
        defocusing = by_hand and guide.shown_kind == "defocus"
        camera = feed.camera if defocusing and feed.camera and feed.camera.readout.focus is not None else None
        self._focus.hold(camera)
        self._focus.setVisible(camera is not None)
        self._hint.setText("Focus for these shots:" if camera else NO_FOCUS)
        self._hint.setVisible(defocusing)
        self.simulate.setVisible(by_hand)
        self.simulate.setChecked(by_hand and guide.slot.kind in guide.simulated)
        self.capture_button.setEnabled(active)
        self.retake_button.setEnabled(bool(self._taken))
        self.score_button.setEnabled(any(each.kind != "sharp" for each in run.shots))
        self.leave_button.setText("Stop for now" if slot else "Close")
        self.sheet.run = run
        self.sheet.update()
        self.view.ghost = guide.ghost if slot else None
        self.view.placeholder = feed.status.message or ""
        if self._session.frame is None:
            self._sight = None
            self.view.show_picture(None)
        sharp = self.sheet.thumbnails.get(Slot(slot.card)) if slot and slot.kind != "sharp" else None
        self._reminder.setPixmap(QPixmap.fromImage(sharp or QImage()))
        if slot:
            take = "" if slot.kind == "sharp" else f" {slot.take} of {TAKES}"
            self._name.setText(run.cards[slot.card])
            self._step.setText(f"{KIND_NAMES[slot.kind]}{take}\nShot {len(run.shots) + 1} of {len(run.slots)}")
            self.advice.setText(self._wrong_source() or self.advice.text())
        else:
            self._name.setText("Done")
            self._step.setText(f"All {len(run.shots)} shots are saved.")
            self.advice.setText("Look at Table 1, or retake a shot.")
        if not active:
            self._release_source()

    def _look(self, reading: Reading) -> None:
        if not self.isVisible():
            return
        frame, guide = reading.frame, self.guide
        self.view.set_mirrored(self._session.mirrored)
        if guide.run.next_slot is None or self._wrong_source():
            self._sight = None
            self.view.show_picture(frame.picture)
            return
        objects, source = [each.found for each in reading.result.objects], self._session.feed.source
        dealt = not isinstance(source, Demo) or self._dealer.serve(source, guide, empty=not objects)
        self._sight = sight = guide.look(frame.picture, objects, frame.captured)
        outlines = [] if sight.outline is None else [Overlay(sight.outline, named=sight.placed)]
        self.view.show_picture(frame.picture, outlines)
        self._meter.show_blur(sight.blur, WANTED_BLUR[guide.shown_kind])
        self.advice.setText(
            "The last shot could not be saved; press Capture now to go on." if self._halted else sight.advice
        )
        if sight.ready and dealt and not self._halted and not self._session.frozen:
            self._capture()

    def _capture(self) -> None:
        if sight := self._sight:
            self._edit(self.guide.slot, lambda: self.guide.shoot(sight))

    def _retake(self, slot: Slot) -> None:
        self._edit(slot, lambda: self.guide.run.without(slot))

    def _edit(self, slot: Slot, change: Callable[[], CardRun]) -> None:
        """One at a time, and off the GUI thread, since each waits for the disk."""

        def work(_: Progress) -> tuple[CardRun, dict[Slot, QImage]]:
            run = change()
            return run, _thumbnails(run, [slot] if slot in run.shots else [])

        def done(outcome: tuple[CardRun, dict[Slot, QImage]]) -> None:
            run, thumbnails = outcome
            self._saving, self._halted, self._sight = False, False, None
            self._taken = [each for each in (*self._taken, slot) if each in run.shots]
            self.sheet.thumbnails |= thumbnails
            self.guide.follow(run)
            self._prompt()
            if run.next_slot is None:
                self.scored.emit(run)

        def failed(problem: str) -> None:
            self._saving, self._halted = False, True  # or every frame would raise another box
            self._session.failed.emit(problem)

        if not self._saving:
            self._saving = True
            run_task(self, work, done, failed)

    def _set_simulated(self, simulated: bool) -> None:
        kinds = self.guide.simulated
        self.guide.simulated = kinds | {self.guide.slot.kind} if simulated else kinds - {self.guide.slot.kind}
        self._prompt()

    def _load_thumbnails(self, run: CardRun) -> None:
        def done(thumbnails: dict[Slot, QImage]) -> None:
            self.sheet.thumbnails = thumbnails | self.sheet.thumbnails
            self._prompt()

        run_task(self, lambda _: _thumbnails(run, list(run.shots)), done)

    def _release_source(self) -> None:
        self._dealer.leave()
        self._focus.hold(None)


def _thumbnails(run: CardRun, slots: list[Slot]) -> dict[Slot, QImage]:
    thumbnails = {}
    for slot in slots:
        with suppress(CardcamError):  # its cell stays blank, and scoring names the file
            thumbnails[slot] = to_qimage(run.picture(slot), THUMBNAIL)
    return thumbnails
