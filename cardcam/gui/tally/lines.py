"""The tally's list: a picture, a name and a count on each line, corrected in place."""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractItemModel, QEvent, QRect, QRectF, QSize, QStringListModel, Qt, QTimer
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QCompleter,
    QLineEdit,
    QListView,
    QSpinBox,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
    QWidget,
)

from cardcam.gallery.model import Snapshot
from cardcam.gallery.portrait import portrait
from cardcam.gui import theme
from cardcam.gui.gallery.thumbnails import Thumbnails, paint_centered
from cardcam.gui.gallery.tiles import Index
from cardcam.gui.tally.counter import Counter
from cardcam.gui.widgets import GAP, tooltip_text
from cardcam.tally.tally import MAX_COUNT, Line

HEIGHT = 56  # pixels
PICTURE = QSize(44, 50)
STEP_WIDTH, COUNT_WIDTH = 26, 40
UNKNOWN = "Unknown: click to name it"

Entry = Line | Snapshot
"""A snapshot is an unknown object."""


def _parts(line: QRect) -> dict[str, QRect]:
    """Side by side, from the left."""
    fixed = PICTURE.width() + 2 * GAP + 2 * STEP_WIDTH + COUNT_WIDTH
    widths = {"picture": PICTURE.width() + 2 * GAP, "name": line.width() - fixed}
    parts, left = {}, line.left()
    for part, width in (widths | {"less": STEP_WIDTH, "count": COUNT_WIDTH, "more": STEP_WIDTH}).items():
        parts[part], left = QRect(left, line.top(), width, line.height()), left + width
    return parts


class Lines(QListView):
    def __init__(self, counter: Counter) -> None:
        super().__init__(uniformItemSizes=True)
        self.setAccessibleName("Tally")
        self.setProperty("role", "plain")
        self.setEditTriggers(QListView.EditTrigger.EditKeyPressed)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.counter = counter
        self.entries: Sequence[Entry] = ()
        self.placeholder = ""
        self.thumbnails = Thumbnails(self, PICTURE, portrait)
        self._wanted: Sequence[Entry] = ()
        self._model = QStringListModel(self)
        self.setModel(self._model)
        self.setItemDelegate(_LineDelegate(self))
        self.thumbnails.arrived.connect(self.viewport().update)
        self.verticalScrollBar().valueChanged.connect(self.thumbnails.drop_requests)

    @property
    def current(self) -> Entry | None:
        return self.entries[row] if (row := self.currentIndex().row()) >= 0 else None

    def show_entries(self, entries: Sequence[Entry]) -> None:
        """While something is being typed, the lines stay as they are."""
        self._wanted = entries
        if self.state() != self.State.EditingState and entries != self.entries:
            row, scrolled = self.currentIndex().row(), self.verticalScrollBar().value()
            current, names = _identity(self.entries[row]) if row >= 0 else None, list(map(_identity, entries))
            self.entries = entries
            self._model.setStringList([f"{e.label}: {e.count}" if isinstance(e, Line) else UNKNOWN for e in entries])
            if current in names:
                self.setCurrentIndex(self._model.index(names.index(current)))
            elif current is not None and row < len(entries) and type(names[row]) is type(current):
                self.setCurrentIndex(self._model.index(row))
            self.verticalScrollBar().setValue(scrolled)
        self.viewport().update()

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)
        QTimer.singleShot(0, self, lambda: self.show_entries(self._wanted))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        point = event.position().toPoint()
        if (index := self.indexAt(point)).isValid() and event.button() == Qt.MouseButton.LeftButton:
            entry = self.entries[index.row()]
            part = next((name for name, area in _parts(self.visualRect(index)).items() if area.contains(point)), "")
            if isinstance(entry, Line) and part in ("less", "more"):
                self._step(entry, 1 if part == "more" else -1)
            elif isinstance(entry, Snapshot) and part == "more":
                self._remove(entry)
            elif isinstance(entry, Snapshot) or part == "count":
                self.edit(index)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        entry = self.current if self.state() != self.State.EditingState else None
        if isinstance(entry, Line) and event.text() in ("+", "=", "-"):
            self._step(entry, -1 if event.text() == "-" else 1)
        elif entry and event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._remove(entry)
        elif entry and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self.indexAt(event.pos())).isValid():
            QToolTip.showText(event.globalPos(), tooltip_text(index.data()), self)
            return True
        return super().viewportEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.entries:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(theme.colors().muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(GAP, 0, -GAP, 0), flags, self.placeholder)

    def _step(self, line: Line, by: int) -> None:
        self.counter.edit(lambda tally: tally.set_count(line.label, line.count + by))

    def _remove(self, entry: Entry) -> None:
        self.counter.edit(
            lambda tally: tally.set_count(entry.label, 0) if isinstance(entry, Line) else tally.dismiss(entry)
        )


def _identity(entry: Entry) -> str | Snapshot:
    return entry.label if isinstance(entry, Line) else entry


class _LineDelegate(QStyledItemDelegate):
    @property
    def lines(self) -> Lines:
        lines = self.parent()
        assert isinstance(lines, Lines)
        return lines

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, HEIGHT)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        if isinstance(entry := self.lines.entries[index.row()], Line):
            box = QSpinBox(parent, maximum=MAX_COUNT, value=entry.count)
            box.setAccessibleName("Count")
            return box
        field = QLineEdit(parent, placeholderText="Name")
        names = QCompleter(self.lines.counter.tally.gallery.names, field)
        names.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        field.setCompleter(names)
        return field

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """The editor starts with its value."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        entry, counter = self.lines.entries[index.row()], self.lines.counter
        if isinstance(entry, Line) and isinstance(editor, QSpinBox) and editor.value() != entry.count:
            counter.edit(lambda tally: tally.set_count(entry.label, editor.value()))
        elif isinstance(entry, Snapshot) and isinstance(editor, QLineEdit) and editor.hasFocus():
            # Only on Enter: a click elsewhere must not enroll half a name.
            counter.name_unknown(entry, editor.text())

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        parts = _parts(option.rect)
        area = parts["less" if isinstance(editor, QSpinBox) else "name"] | parts["more"]
        editor.setGeometry(area.adjusted(0, 13, -2, -13))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colors, entry, parts = theme.colors(), self.lines.entries[index.row()], _parts(option.rect)
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colors.accent_wash if selected else colors.hover))
            painter.drawRoundedRect(option.rect, 6, 6)
        snapshot = entry.snapshot if isinstance(entry, Line) else entry
        if snapshot and (image := self.lines.thumbnails.get(snapshot)):
            paint_centered(painter, image, QRectF(parts["picture"]))
        painter.setPen(theme.ink(entry.label) if isinstance(entry, Line) else QColor(colors.warning))
        name = parts["name"] if isinstance(entry, Line) else parts["name"] | parts["count"]
        text = entry.label.replace("_", "_\u200b") if isinstance(entry, Line) else UNKNOWN  # it may wrap there
        painter.drawText(name, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap, text)
        font = painter.font()
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(QColor(colors.text))
        if isinstance(entry, Line):
            painter.drawText(parts["count"], Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, str(entry.count))
        painter.setPen(QColor(colors.muted))
        marks = {"less": "−" * bool(entry.count), "more": "+"} if isinstance(entry, Line) else {"more": "×"}
        for part, mark in marks.items():
            painter.drawText(parts[part], Qt.AlignmentFlag.AlignCenter, mark)
        painter.restore()
