"""One line of the tally from near: how it was seen, which class it is, and its foil and condition."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QSizePolicy, QWidget

from cardcam.gallery.model import GalleryClass, Snapshot
from cardcam.gallery.portrait import portrait
from cardcam.gallery.search import called, suggestions
from cardcam.gui.gallery.thumbnails import Thumbnails
from cardcam.gui.gallery.tiles import Tiles
from cardcam.gui.tally.counter import Counter
from cardcam.gui.widgets import PADDING, ElidedLabel, button, check_box, column, row
from cardcam.tally.arranging import copy_caption, particulars
from cardcam.tally.entries import CONDITIONS, Entry, Line, Seen

LARGEST = QSize(420, 420)
TILE = QSize(108, 150)
SCROLL_BAR = 10  # pixels
MOST_OFFERED = 30


class SeenPicture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The object as it was seen")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(80)
        self.snapshot: Snapshot | None = None
        self._images = Thumbnails(self, LARGEST, portrait, keep=1)
        self._images.arrived.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.snapshot is None:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "No picture was kept of this one.")
            elif image := self._images.get(self.snapshot):
                area = QRectF(self.rect())
                area.setSize(image.deviceIndependentSize().scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
                area.moveCenter(QRectF(self.rect()).center())
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(area, image)


class Closeup(QWidget):
    closed = Signal()
    source_wanted = Signal(Seen)

    def __init__(self, counter: Counter) -> None:
        super().__init__()
        self._counter = counter
        self.line = Line(None)
        self._chosen: Sequence[Entry] = ()
        self._offered: Sequence[GalleryClass] = ()
        self.title, self._particulars = ElidedLabel(role="title"), ElidedLabel(role="muted")
        self.picture = SeenPicture()
        self.copies = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.copies.setAccessibleName("Which copies")
        self.open = button("Open its picture", self._open_source)
        self.foil, self.condition = check_box("Foil", False), QComboBox()
        self.foil.setAccessibleName("Foil")
        self.condition.setAccessibleName("Condition")
        self.condition.addItems(["Condition not set", *CONDITIONS])
        self.question = ElidedLabel(role="heading")
        self.choices = Tiles("Classes that it may be", TILE, portrait, wrap=False)
        self.choices.setFixedHeight(TILE.height() + SCROLL_BAR)
        self.choices.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.name = QLineEdit(clearButtonEnabled=True)
        self.name.setAccessibleName("Its class")

        top = row(column(self.title, self._particulars, gap=0), button("Back", self.closed.emit))
        where, marks = row(self.copies, self.open), row(self.condition, self.foil)
        for parts in (top, where, marks):
            parts.setStretch(0, 1)
        self.setLayout(column(top, self.picture, where, marks, self.question, self.choices, self.name, margin=PADDING))
        self.setFocusProxy(self.name)
        self.copies.activated.connect(self._choose_copy)
        self.foil.clicked.connect(self._set_foil)
        self.condition.activated.connect(self._set_condition)
        self.choices.clicked.connect(self._give_to_choice)
        self.choices.activated.connect(self._give_to_choice)
        self.name.textChanged.connect(self._offer)
        self.name.returnPressed.connect(self._enter)
        counter.changed.connect(self._follow)

    def show_line(self, line: Line) -> None:
        self.line, self._chosen = line, line.entries
        self.name.clear()
        self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.closed.emit()

    @property
    def _seen(self) -> Seen | None:
        return next((entry.seen for entry in self._chosen if entry.seen), None)

    def _follow(self) -> None:
        """The copies on show stay so, on whichever line they now are."""
        if not self.isVisible():
            return
        tally, ids = self._counter.tally, {entry.id for entry in self._chosen}
        lines = [line for line in tally.seen() + tally.waiting() if any(entry.id in ids for entry in line.entries)]
        if not lines or lines[0].label != self.line.label:
            self.closed.emit()
        elif lines[0] != self.line:
            self.line = lines[0]
            chosen = [entry for entry in self.line.entries if entry.id in ids]
            self._chosen = chosen if len(chosen) == 1 else self.line.entries
            self._refresh()

    def _refresh(self) -> None:
        line, seen = self.line, self._seen
        self.title.setText(line.title)
        self._particulars.setText(particulars(line))
        self.picture.snapshot = seen.snapshot if seen else None
        self.picture.update()
        several = len(line.entries) > 1
        self.copies.clear()
        self.copies.addItems([*[f"All {line.count:,} copies"] * several, *map(copy_caption, line.entries)])
        self.copies.setCurrentIndex(line.entries.index(self._chosen[0]) + 1 if several and not self._chosen[1:] else 0)
        self.open.setEnabled(bool(seen and seen.is_in_file))
        self.foil.setChecked(line.foil)
        self.condition.setCurrentIndex(("", *CONDITIONS).index(line.condition))
        for mark in (self.foil, self.condition):
            mark.setVisible(line.label is not None)
        self.name.setPlaceholderText("Search for another class" if line.label else "Search, or type a new name")
        self._offer()

    def _offer(self) -> None:
        gallery, line, typed = self._counter.tally.gallery, self.line, self.name.text().strip()
        if typed:
            self._offered = suggestions(gallery, typed, MOST_OFFERED)
            is_new = line.label is None and not called(gallery, typed)
            question = (
                "Enter enrolls a new class." if is_new else "Click its class." if self._offered else "No such class."
            )
        else:
            names = dict.fromkeys([line.label, *(name for entry in self._chosen for name in entry.candidates)])
            self._offered = [gallery.by_name[name] for name in names if name in gallery.by_name]
            question = "Counted as" if line.label else "Click it, if it is one of these."
            question = "Which printing is it? Click it." if line.label and line.candidates else question
        self.question.setText(question)
        self.choices.show_classes(self._offered)

    def _choose_copy(self, place: int) -> None:
        self._chosen = self.line.entries[place - 1 : place] if place else self.line.entries
        self._refresh()

    def _open_source(self) -> None:
        if seen := self._seen:
            self.source_wanted.emit(seen)

    def _set_foil(self, foil: bool) -> None:
        chosen = self._chosen
        self._counter.edit(lambda tally: tally.set_foil(chosen, foil))

    def _set_condition(self, place: int) -> None:
        chosen, condition = self._chosen, ("", *CONDITIONS)[place]
        self._counter.edit(lambda tally: tally.set_condition(chosen, condition))

    def _give_to_choice(self, index: QModelIndex) -> None:
        self._give(self._offered[index.row()])

    def _give(self, chosen: GalleryClass) -> None:
        self._counter.give(self._chosen, chosen.name)
        self.closed.emit()

    def _enter(self) -> None:
        if not (typed := self.name.text().strip()):
            return
        named = called(self._counter.tally.gallery, typed)
        if not named and self.line.label is None and (snapshot := self.line.snapshot):
            self._counter.enroll_unknown(self._chosen[0], snapshot, typed)
            self.closed.emit()
        elif len(meant := named or self._offered) == 1:
            self._give(meant[0])
        elif meant:
            self.choices.setFocus()
            self.choices.make_current(0)
