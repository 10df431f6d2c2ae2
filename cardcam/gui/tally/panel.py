"""The tally beside the picture, and the commands of the Tally menu."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QButtonGroup, QWidget

from cardcam.gui.announcer import Announcer
from cardcam.gui.dialogs import Waiting, warn
from cardcam.gui.presenting.files import SaveDialogs, dated
from cardcam.gui.session import Session
from cardcam.gui.tally.closeup import Closeup
from cardcam.gui.tally.counter import Counter
from cardcam.gui.tally.lines import Lines
from cardcam.gui.tasks import run_task
from cardcam.gui.widgets import (
    PADDING,
    STRETCH,
    ElidedLabel,
    action,
    action_button,
    button,
    column,
    row,
    set_role,
    tooltip_text,
)
from cardcam.tally.tally import Line, Tally, as_text, write_csv
from cardcam.wording import counted


class TallyPanel(QWidget):
    wanted = Signal()
    """Counting has begun, so the panel should be shown."""

    def __init__(self, session: Session, announcer: Announcer) -> None:
        super().__init__()
        self._session, self._dialogs = session, SaveDialogs()
        self.counter = counter = Counter(session, announcer)
        self.count = action(self, "Count what is shown", self._switch, "T", checked=False)
        self.count_all = action(self, "Count the whole folder or video", self._count_all, "Shift+T")
        self.undo = action(self, "Undo in the tally", partial(counter.edit, Tally.undo), "U")
        self.clear = action(self, "Clear the tally", self._clear)
        self.copy = action(self, "Copy the list", self._copy)
        self.export = action(self, "Export the list to CSV…", self._export)
        remember, chimes = session.settings.remember, session.settings.now.chime
        self.chime = action(self, "Sound for each one", lambda on: remember(chime=on), checked=chimes)

        self.total, self.summary = ElidedLabel(role="title"), ElidedLabel(role="muted")
        self._switch_button = button("Start counting", self.count.trigger, "primary")
        self._switch_button.setToolTip("Start or pause counting (T)")
        self._all_button = action_button(self.count_all)
        views = [button(text, self._refresh, "flat") for text in ("Seen", "Unknown", "Not seen")]
        self.seen, self.unknown, self.unseen = views
        choice = QButtonGroup(self)
        for each in views:
            each.setCheckable(True)
            choice.addButton(each)
        self.seen.setChecked(True)
        self.lines = Lines(counter)
        self.closeup = Closeup(self.lines)
        self._undo_button = action_button(self.undo, text="Undo")
        others = {"Clear": self.clear, "Copy": self.copy, "Export…": self.export}
        clear, copy, export = (action_button(command, text=text) for text, command in others.items())

        top = row(column(self.total, self.summary, gap=0), self._switch_button)
        top.setStretch(0, 1)
        choices, commands = (
            row(*views, STRETCH, gap=4),
            row(self._undo_button, clear, STRETCH, copy, export, gap=4),
        )
        self.setLayout(column(top, self._all_button, choices, self.lines, self.closeup, commands, margin=PADDING))
        counter.changed.connect(self._refresh)
        session.feed.changed.connect(self._follow_source)
        session.trainer.changed.connect(self._follow_source)
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _switch(self, on: bool) -> None:
        self.counter.set_on(on)
        self.wanted.emit()

    def _count_all(self) -> None:
        session, tally, before = self._session, self.counter.tally, self.counter.tally.total

        def report(skipped: list[str]) -> None:
            more = tally.total - before
            news = (
                f"Counted {counted(more, 'object')}." if more else "Nothing new was counted; each picture counts once."
            )
            session.told.emit(news)
            if skipped:
                warn(self, news, skipped)

        self.wanted.emit()
        waiting = Waiting(self, f"Counting {session.feed.title}…")
        work = self.counter.counting_all()
        waiting.watch(run_task(self, work, waiting.then(report), waiting.then(session.failed.emit), waiting.report))

    def _clear(self) -> None:
        self.counter.clear()
        self._session.told.emit("Cleared the tally. Undo, under the list, brings it back.")

    def _table(self) -> list[Line]:
        return self.counter.tally.unseen() if self.unseen.isChecked() else self.counter.tally.table()

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(as_text(table := self._table()))
        self._session.told.emit(f"Copied {counted(len(table), 'line')}.")

    def _export(self) -> None:
        told, failed = self._session.told.emit, self._session.failed.emit

        def write(path: Path) -> None:
            table = self._table()
            run_task(self, lambda _: write_csv(path, table), lambda _: told(f"Saved {path}"), failed)

        name = dated("not-seen.csv" if self.unseen.isChecked() else "tally.csv")
        self._dialogs.ask(self, "Export the list", name, "Table (*.csv)", write)

    def _follow_source(self) -> None:
        feed = self._session.feed
        self.count_all.setEnabled(self.counter.ready and feed.length > 1 and self._session.recognizer is not None)
        self._all_button.setVisible(feed.length > 1)
        is_video = bool(feed.source and feed.source.fps)
        self._all_button.setText("Count the whole video" if is_video else f"Count all {feed.length:,} pictures")

    def _refresh(self) -> None:
        counter, tally = self.counter, self.counter.tally
        self.count.setChecked(counter.on)
        self.count.setEnabled(counter.ready)
        self.undo.setEnabled(tally.undo_title is not None)
        self.clear.setEnabled(bool(tally.counts or tally.waiting or tally.watched))
        self._follow_source()
        if not self.isVisible():
            return
        seen, classes = tally.seen(), len(tally.gallery.classes)
        unseen = classes - sum(line.snapshot is not None for line in seen)
        self.total.setText(f"{tally.total:,} counted")
        self.summary.setText(f"{classes - unseen:,} of {counted(classes, 'class')}")
        self._switch_button.setText("Pause" if counter.on else "Start counting")
        set_role(self._switch_button, "" if counter.on else "primary")
        self._undo_button.setToolTip(tooltip_text(f"Undo: {tally.undo_title or 'nothing'} (U)"))
        self.unseen.setText(f"Not seen ({unseen:,})")
        self.unknown.setText(f"Unknown ({len(tally.waiting)})")
        if self.unknown.isChecked():
            self.lines.placeholder = "No unknown object is waiting for a name."
            self.lines.show_entries(list(tally.waiting))
        elif self.unseen.isChecked():
            self.lines.placeholder = "Complete: every class has been seen." if classes else "Nothing is enrolled yet."
            self.lines.show_entries(tally.unseen())
        else:
            start = "Show" if counter.on else "Press Start counting, then show"
            self.lines.placeholder = (
                f"{start} cards one by one, deal them onto a pile, or lay them out. Each counts once."
            )
            self.lines.show_entries([*seen, *tally.waiting])
