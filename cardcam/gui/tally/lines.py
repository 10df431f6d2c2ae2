"""The tally's list: a picture, a name and a count on each line, corrected in place."""

from collections.abc import Sequence

from PySide6.QtCore import (
    QAbstractItemModel,
    QEvent,
    QPoint,
    QRect,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QListView,
    QSpinBox,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
    QWidget,
)

from cardcam.gallery.model import GalleryClass, Snapshot
from cardcam.gallery.portrait import portrait
from cardcam.gui import theme
from cardcam.gui.gallery.thumbnails import Thumbnails, paint_centered
from cardcam.gui.gallery.tiles import Index
from cardcam.gui.tally.counter import Counter
from cardcam.gui.widgets import GAP, tooltip_text
from cardcam.tally.arranging import particulars
from cardcam.tally.entries import MAX_COUNT, Line

HEIGHT = 56  # pixels
PICTURE = QSize(44, 50)
STEP_WIDTH, COUNT_WIDTH = 26, 40


class Lines(QListView):
    opened = Signal(Line)
    """The user wants to see this line's pictures, or to change what it is."""

    def __init__(self, counter: Counter) -> None:
        super().__init__(uniformItemSizes=True)
        self.setAccessibleName("Tally")
        self.setProperty("role", "plain")
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.counter = counter
        self.lines: Sequence[Line] = ()
        self.placeholder = ""
        self.thumbnails = Thumbnails(self, PICTURE, portrait)
        self._wanted: Sequence[Line] = ()
        self._model = QStringListModel(self)
        self.setModel(self._model)
        self.setItemDelegate(_LineDelegate(self))
        self.thumbnails.arrived.connect(self.viewport().update)
        self.verticalScrollBar().valueChanged.connect(self.thumbnails.drop_requests)

    @property
    def current(self) -> Line | None:
        return self.lines[row] if (row := self.currentIndex().row()) >= 0 else None

    def show_lines(self, lines: Sequence[Line]) -> None:
        """While a count is being typed, the lines stay as they are."""
        self._wanted = lines
        if self.state() != self.State.EditingState and lines != self.lines:
            row, current, scrolled = self.currentIndex().row(), self.current, self.verticalScrollBar().value()
            self.lines, keys = lines, [line.key for line in lines]
            self._model.setStringList(list(map(_in_words, lines)))
            if current and current.key in keys:
                self.setCurrentIndex(self._model.index(keys.index(current.key)))
            elif current and row < len(lines):
                self.setCurrentIndex(self._model.index(row))
            self.verticalScrollBar().setValue(scrolled)
        self.viewport().update()

    def offered(self, line: Line) -> list[GalleryClass]:
        """The likeliest classes of an unknown object."""
        by_name = self.counter.tally.gallery.by_name
        return [by_name[name] for name in line.candidates if name in by_name and line.label is None]

    def parts(self, line: Line, area: QRect) -> dict[str | GalleryClass, QRect]:
        """Side by side, from the left."""
        right: dict[str | GalleryClass, int] = {"less": STEP_WIDTH, "count": COUNT_WIDTH, "more": STEP_WIDTH}
        if line.label is None:
            right = {**dict.fromkeys(self.offered(line), PICTURE.width()), "dismiss": STEP_WIDTH}
        picture = PICTURE.width() + 2 * GAP
        parts, left = {}, area.left()
        for part, width in [
            ("picture", picture),
            ("name", area.width() - picture - sum(right.values())),
            *right.items(),
        ]:
            parts[part], left = QRect(left, area.top(), width, area.height()), left + width
        return parts

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)
        QTimer.singleShot(0, self, lambda: self.show_lines(self._wanted))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        line, part = self._part_at(event.position().toPoint())
        if line is None or event.button() != Qt.MouseButton.LeftButton:
            return
        if isinstance(part, GalleryClass):
            self.counter.give(line.entries, part.name)
        elif part in ("less", "more"):
            self.step(line, 1 if part == "more" else -1)
        elif part == "dismiss":
            self._remove(line)
        elif part == "count":
            self.edit(self.currentIndex())
        elif line.entries:
            self.opened.emit(line)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second click of two steps counts. After anything else, another line may be under the pointer."""
        if self._part_at(event.position().toPoint())[1] in ("less", "more"):
            self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        line = self.current if self.state() != self.State.EditingState else None
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if line and line.label and event.text() in ("+", "=", "-"):
            self.step(line, -1 if event.text() == "-" else 1)
        elif line and event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._remove(line)
        elif line and line.label and entered:
            self.edit(self.currentIndex())
        elif line and line.entries and (entered or event.key() == Qt.Key.Key_Right):
            self.opened.emit(line)
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            line, part = self._part_at(event.pos())
            if line:
                text = f"Count it as {part.caption}" if isinstance(part, GalleryClass) else _in_words(line)
                QToolTip.showText(event.globalPos(), tooltip_text(text), self)
                return True
        return super().viewportEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.lines:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(theme.colors().muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(GAP, 0, -GAP, 0), flags, self.placeholder)

    def step(self, line: Line, by: int) -> None:
        self.counter.edit(lambda tally: tally.step(line, by))

    def _remove(self, line: Line) -> None:
        self.counter.edit(lambda tally: tally.remove(line))

    def _part_at(self, point: QPoint) -> tuple[Line | None, str | GalleryClass]:
        if not (index := self.indexAt(point)).isValid():
            return None, ""
        parts = self.parts(line := self.lines[index.row()], self.visualRect(index))
        return line, next((part for part, area in parts.items() if area.contains(point)), "")


def _remark(line: Line) -> str:
    if line.label is None:
        return "Name it, or pick" if line.candidates else "Click to name it"
    return " · ".join(filter(None, ["Check printing" * line.needs_review, particulars(line)]))


def _in_words(line: Line) -> str:
    return ", ".join(filter(None, [f"{line.title}: {line.count}" if line.label else line.title, _remark(line)]))


class _LineDelegate(QStyledItemDelegate):
    @property
    def view(self) -> Lines:
        lines = self.parent()
        assert isinstance(lines, Lines)
        return lines

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, HEIGHT)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        box = QSpinBox(parent, maximum=MAX_COUNT, value=self.view.lines[index.row()].count)
        box.setAccessibleName("Count")
        box.selectAll()
        return box

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """The editor starts with its value."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        line = self.view.lines[index.row()]
        if isinstance(editor, QSpinBox) and not editor.isReadOnly() and editor.value() != line.count:
            editor.setReadOnly(True)  # Qt may commit one editor twice
            self.view.step(line, editor.value() - line.count)

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        parts = self.view.parts(self.view.lines[index.row()], option.rect)
        editor.setGeometry((parts["less"] | parts["more"]).adjusted(0, 13, -2, -13))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colors, line = theme.colors(), self.view.lines[index.row()]
        parts, selected = self.view.parts(line, option.rect), bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colors.accent_wash if selected else colors.hover))
            painter.drawRoundedRect(option.rect, 6, 6)
        self._paint_picture(painter, line.snapshot, parts["picture"])
        for offer in self.view.offered(line):
            self._paint_picture(painter, offer.snapshots[0], parts[offer])
        self._paint_words(painter, line, parts["name"])
        font = painter.font()
        font.setBold(True)
        painter.setFont(font)
        marks = (
            {"less": "−" * bool(line.count), "count": str(line.count), "more": "+"} if line.label else {"dismiss": "×"}
        )
        for part, mark in marks.items():
            painter.setPen(QColor(colors.text if part == "count" else colors.muted))
            painter.drawText(parts[part], Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, mark)
        painter.restore()

    def _paint_picture(self, painter: QPainter, snapshot: Snapshot | None, area: QRect) -> None:
        if snapshot and (image := self.view.thumbnails.get(snapshot)):
            paint_centered(painter, image, QRectF(area))

    @staticmethod
    def _paint_words(painter: QPainter, line: Line, area: QRect) -> None:
        colors, metrics = theme.colors(), painter.fontMetrics()
        painter.setPen(theme.ink(line.title) if line.label else QColor(colors.warning))
        if not (remark := _remark(line)):
            wrappable = line.title.replace("_", "_\u200b")
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap, wrappable)
            return
        title, remark = (
            metrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width()) for text in (line.title, remark)
        )
        painter.drawText(area.adjusted(0, 0, 0, -HEIGHT // 2), Qt.AlignmentFlag.AlignBottom, title)
        painter.setPen(QColor(colors.warning if line.label and line.candidates else colors.muted))
        painter.drawText(area.adjusted(0, HEIGHT // 2, 0, 0), Qt.AlignmentFlag.AlignTop, remark)
