"""The tally beside the picture, and the commands of the Tally menu."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QButtonGroup, QComboBox, QInputDialog, QLineEdit, QMenu, QStackedLayout, QWidget

from cardcam.gui import theme
from cardcam.gui.announcer import Announcer
from cardcam.gui.dialogs import Waiting, warn
from cardcam.gui.presenting.files import SaveDialogs, dated
from cardcam.gui.session import Session
from cardcam.gui.tally.closeup import Closeup
from cardcam.gui.tally.counter import Counter
from cardcam.gui.tally.lines import Lines
from cardcam.gui.tally.lists import ListChooser
from cardcam.gui.tally.revisiting import Revisit
from cardcam.gui.tasks import run_task
from cardcam.gui.widgets import (
    INDENT,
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
from cardcam.tally.arranging import ORDERS, arranged
from cardcam.tally.entries import Line, Seen
from cardcam.tally.exports import Format, as_text, write_csv
from cardcam.tally.prices import worth
from cardcam.tally.tally import Tally
from cardcam.wording import counted

ANY_SET = "No set is locked"


class TallyPanel(QWidget):
    wanted = Signal()
    """Counting has begun, so the panel should be shown."""

    def __init__(self, session: Session, announcer: Announcer) -> None:
        super().__init__()
        self._session, self._dialogs = session, SaveDialogs()
        self.counter = counter = Counter(session, announcer)
        self.count = action(self, "Count what is shown", self._switch, "T", checked=False)
        self.count_all = action(self, "Count the whole folder or video", self._count_all, "Shift+T")
        self.lock = action(self, "Lock a set…", self._ask_for_set)
        self.undo = action(self, "Undo in the tally", partial(counter.edit, Tally.undo), "U")
        self.clear = action(self, "Clear the tally", self._clear)
        self.copy = action(self, "Copy the list", self._copy)
        self.moxfield = action(self, "Export for Moxfield, ManaBox or Archidekt…", partial(self._export, "moxfield"))
        self.export = action(self, "Export the list to CSV…", partial(self._export, "cardcam"))
        remember, chimes = session.settings.remember, session.settings.now.chime
        self.chime = action(self, "Sound for each one", lambda on: remember(chime=on), checked=chimes)

        self.total, self.summary = ElidedLabel(role="title"), ElidedLabel(role="muted")
        self._switch_button = button("Start counting", self.count.trigger, "primary")
        self._switch_button.setToolTip("Start or pause counting (T)")
        self._all_button = action_button(self.count_all)
        views = [button(text, self._refresh, "flat") for text in ("Seen", "Review", "Not seen")]
        self.seen, self.review, self.unseen = views
        choice = QButtonGroup(self)
        for each in views:
            each.setCheckable(True)
            choice.addButton(each)
        self.seen.setChecked(True)
        self.lines = Lines(counter)
        self.closeup = Closeup(counter)
        self.lists = ListChooser(counter)
        self._revisit = Revisit(session)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the tally")
        self.search.addAction(theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.order = QComboBox()
        self.order.setAccessibleName("Sort by")
        self.order.setToolTip("Sort by")
        self.order.addItems(list(ORDERS))
        self._undo_button = action_button(self.undo, text="Undo")
        clear, copy = action_button(self.clear, text="Clear"), action_button(self.copy, text="Copy")
        export = button(f"{INDENT}Export", role="menu")
        export.setMenu(formats := QMenu(export))
        formats.addActions([self.export, self.moxfield])

        top = row(self.total, self.lists)
        top.setStretch(0, 1)
        self._overview = QWidget()
        self._overview.setLayout(
            column(
                column(top, self.summary, gap=0),
                row(self._switch_button, self._all_button),
                row(*views, STRETCH, gap=4),
                row(self.search, self.order),
                self.lines,
                row(self._undo_button, clear, STRETCH, copy, export, gap=4),
                margin=PADDING,
            )
        )
        self._layers = QStackedLayout(self)
        self._layers.addWidget(self._overview)
        self._layers.addWidget(self.closeup)
        self.search.textChanged.connect(self._refresh)
        self.order.currentIndexChanged.connect(self._refresh)
        self.lines.opened.connect(self._open_line)
        self.closeup.closed.connect(self._close_line)
        self.closeup.source_wanted.connect(self._show_source)
        counter.changed.connect(self._refresh)
        session.feed.changed.connect(self._follow_source)
        session.trainer.changed.connect(self._refresh)
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _switch(self, on: bool) -> None:
        self.counter.set_on(on)
        self.wanted.emit()

    def _open_line(self, line: Line) -> None:
        self.closeup.show_line(line)
        self._layers.setCurrentWidget(self.closeup)
        (self.closeup.name if line.label is None else self.closeup.choices).setFocus()

    def _close_line(self) -> None:
        had_keys = self.closeup.isAncestorOf(self.window().focusWidget())
        self._layers.setCurrentWidget(self._overview)
        if had_keys:
            self.lines.setFocus()

    def _show_source(self, seen: Seen) -> None:
        self.counter.set_on(False)
        self._revisit.show(seen)

    def _count_all(self) -> None:
        session, counter, before = self._session, self.counter, self.counter.tally.total

        def report(skipped: list[str]) -> None:
            more = counter.tally.total - before
            news = (
                f"Counted {counted(more, 'object')}." if more else "Nothing new was counted; each picture counts once."
            )
            session.told.emit(news)
            if skipped:
                warn(self, news, skipped)

        def finish(skipped: list[str]) -> None:
            counter.edit(lambda _: None, partial(report, skipped))  # after the last counts, which may still wait

        self.wanted.emit()
        waiting = Waiting(self, f"Counting {session.feed.title}…")
        work = self.counter.counting_all()
        waiting.watch(run_task(self, work, waiting.then(finish), waiting.then(session.failed.emit), waiting.report))

    def _ask_for_set(self) -> None:
        trainer, dialog = self._session.trainer, QInputDialog(self.window())
        dialog.setWindowTitle("Lock a set")
        dialog.setLabelText("A card that has a printing in this set is taken for that one.")
        dialog.setComboBoxItems([ANY_SET, *trainer.gallery.sets])
        dialog.setTextValue(trainer.locked_set or ANY_SET)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.textValueSelected.connect(trainer.lock_set)
        dialog.open()

    def _clear(self) -> None:
        self.counter.clear()
        self._session.told.emit("Cleared the tally. Undo, under the list, brings it back.")

    def _table(self) -> list[Line]:
        return self.counter.tally.unseen() if self.unseen.isChecked() else self.counter.tally.table()

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(as_text(table := self._table()))
        self._session.told.emit(f"Copied {counted(len(table), 'line')}.")

    def _export(self, kind: Format) -> None:
        told, failed = self._session.told.emit, self._session.failed.emit

        def write(path: Path) -> None:
            table = self._table()
            doubtful = sum(line.count for line in table if line.needs_review)
            news = f"Saved {path}" + f" ({counted(doubtful, 'printing')} still to check under Review)" * bool(doubtful)
            run_task(self, lambda _: write_csv(path, table, kind), lambda _: told(news), failed)

        name = "moxfield" if kind == "moxfield" else "not-seen" if self.unseen.isChecked() else "tally"
        self._dialogs.ask(self, "Export the list", dated(f"{name}.csv"), "Table (*.csv)", write)

    def _follow_source(self) -> None:
        feed = self._session.feed
        self.count_all.setEnabled(self.counter.ready and feed.length > 1 and self._session.recognizer is not None)
        self.lock.setEnabled(bool(self._session.gallery.sets))
        self._all_button.setVisible(feed.length > 1)
        is_video = bool(feed.source and feed.source.fps)
        self._all_button.setText("Count the whole video" if is_video else f"Count all {feed.length:,} pictures")

    def _refresh(self) -> None:
        counter, tally = self.counter, self.counter.tally
        self.count.setChecked(counter.on)
        self.count.setEnabled(counter.ready)
        self.undo.setEnabled(tally.undo_title is not None)
        self.clear.setEnabled(not tally.is_blank)
        self.moxfield.setEnabled(not self.unseen.isChecked())
        self._follow_source()
        if not self.isVisible():
            return
        seen, waiting, classes = tally.seen(), tally.waiting(), len(tally.gallery.classes)
        unseen = classes - len({line.label for line in seen if line.enrolled})
        doubtful = [line for line in seen if line.needs_review] + waiting
        locked = self._session.trainer.locked_set
        self.total.setText(f"{tally.total:,} counted")
        self.summary.setText(
            " · ".join(
                filter(
                    None,
                    [
                        f"{classes - unseen:,} of {counted(classes, 'class')}",
                        worth(seen),
                        locked and f"{locked} is locked",
                    ],
                )
            )
        )
        self.summary.setToolTip(tooltip_text(self.summary.text()))
        self._switch_button.setText("Pause" if counter.on else "Start counting")
        set_role(self._switch_button, "" if counter.on else "primary")
        self._undo_button.setToolTip(tooltip_text(f"Undo: {tally.undo_title or 'nothing'} (U)"))
        self.unseen.setText(f"Not seen ({unseen:,})")
        self.review.setText(f"Review ({len(doubtful)})")
        if self.review.isChecked():
            lines, empty = doubtful, "No object waits for a name, and no printing is in doubt."
        elif self.unseen.isChecked():
            lines, empty = (
                tally.unseen(),
                "Complete: every class has been seen." if classes else "Nothing is enrolled yet.",
            )
        else:
            start = "Show" if counter.on else "Press Start counting, then show"
            lines, empty = (
                seen + waiting,
                f"{start} cards one by one, deal them onto a pile, or lay them out. Each counts once.",
            )
        self.lines.placeholder = "No line has that in its name or fields." if lines else empty
        self.lines.show_lines(arranged(lines, self.search.text(), self.order.currentText()))
