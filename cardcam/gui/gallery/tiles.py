"""A list of thumbnails with captions. Only the tiles in view are ever drawn or loaded, at any gallery size."""

from collections import Counter
from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QRectF, QSize, QStringListModel, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip, QWidget

from cardcam.gallery.model import GalleryClass, Snapshot
from cardcam.gui import theme
from cardcam.gui.gallery.thumbnails import Thumbnails, paint_centered
from cardcam.gui.widgets import Throttle, tooltip_text
from cardcam.imaging.arrays import Picture

Index = QModelIndex | QPersistentModelIndex

INSET = 6  # pixels between a tile's edge and its picture
REPAINT_INTERVAL = 60  # milliseconds, while thumbnails arrive


class Tiles(QListView):
    """Its model is Qt's own list of strings: one written in Python would be called for every row at every layout."""

    def __init__(self, name: str, tile: QSize, draw: Callable[[Snapshot], Picture], *, wrap: bool) -> None:
        super().__init__(flow=QListView.Flow.LeftToRight, uniformItemSizes=True, resizeMode=QListView.ResizeMode.Adjust)
        self.setAccessibleName(name)
        self.setProperty("role", "plain")
        self.setWrapping(wrap)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.tile = tile
        room = tile - QSize(2 * INSET + 2, 2 * INSET + 2 + self.fontMetrics().height())
        self.thumbnails = thumbnails = Thumbnails(self, room, draw)
        self.placeholder = ""
        """Shown while the list is empty."""
        self.captions: Sequence[str] = ()
        self.marked: frozenset[str] = frozenset()
        self._snapshots: Sequence[Sequence[Snapshot]] = ()
        self._model = QStringListModel(self)
        self.setModel(self._model)
        self.setItemDelegate(TileDelegate(self))
        for bar in (self.horizontalScrollBar(), self.verticalScrollBar()):
            bar.valueChanged.connect(thumbnails.drop_requests)
        thumbnails.arrived.connect(Throttle(self, self.viewport().update, REPAINT_INTERVAL).request)

    def show_tiles(self, captions: Sequence[str], snapshots: Sequence[Sequence[Snapshot]]) -> None:
        """Each tile shows the first of its snapshots, and counts them. The current tile stays, or else its place."""
        self._snapshots = snapshots
        if captions != self.captions:
            place = self.currentIndex().row()
            current = self.captions[place] if place >= 0 else None
            self.captions = captions
            self._model.setStringList(captions)
            if current is not None and captions:
                self.make_current(captions.index(current) if current in captions else min(place, len(captions) - 1))
        self.viewport().update()

    def show_classes(self, classes: Sequence[GalleryClass]) -> None:
        """For choosing among a few. Those with one title are told apart by their printings."""
        namings = [(each.title, each.printing or each.name, each.name) for each in classes]
        uses = Counter(text for naming in namings for text in set(naming))
        captions = [next((text for text in naming if uses[text] == 1), naming[-1]) for naming in namings]
        self.show_tiles(captions, [each.snapshots[:1] for each in classes])

    def snapshots_at(self, row: int) -> Sequence[Snapshot]:
        return self._snapshots[row]

    def make_current(self, row: int) -> None:
        self.setCurrentIndex(self._model.index(row))

    def reveal(self, row: int) -> None:
        index = self._model.index(row)
        if not self.viewport().rect().contains(self.visualRect(index)):
            self.scrollTo(index, QListView.ScrollHint.PositionAtCenter)

    def text_at(self, row: int) -> str:
        """What stands under a tile."""
        return self.captions[row]

    def tip_at(self, row: int) -> str:
        return self.captions[row]

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self.indexAt(event.pos())).isValid():
            QToolTip.showText(event.globalPos(), tooltip_text(self.tip_at(index.row())), self)
            return True
        return super().viewportEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.isWrapping():
            super().wheelEvent(event)
        else:
            bar = self.horizontalScrollBar()
            bar.setValue(bar.value() - event.angleDelta().x() - event.angleDelta().y())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.captions:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(theme.colors().muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect(), flags, self.placeholder)


class TileDelegate(QStyledItemDelegate):
    def __init__(self, tiles: Tiles) -> None:
        super().__init__(tiles)

    @property
    def tiles(self) -> Tiles:
        tiles = self.parent()
        assert isinstance(tiles, Tiles)
        return tiles

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self.tiles.tile

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        editor.setGeometry(option.rect.adjusted(0, option.rect.height() - option.fontMetrics.height() - INSET, 0, 0))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colors, tiles, metrics = theme.colors(), self.tiles, option.fontMetrics
        caption, snapshots = tiles.captions[index.row()], tiles.snapshots_at(index.row())
        text = tiles.text_at(index.row())
        marked, selected = caption in tiles.marked, bool(option.state & QStyle.StateFlag.State_Selected)
        tile = QRectF(option.rect).adjusted(1, 1, -1, -1)
        picture = tile.adjusted(INSET, INSET, -INSET, -metrics.height() - INSET)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if marked or selected or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setPen(QPen(QColor(colors.accent), 1.5) if selected else Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colors.accent if marked else colors.accent_wash if selected else colors.hover))
            painter.drawRoundedRect(tile, 6, 6)
        if image := tiles.thumbnails.get(snapshots[0]):
            paint_centered(painter, image, picture)
        else:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colors.window))
            painter.drawRoundedRect(picture.adjusted(3, 0, -3, 0), 4, 4)
        if len(snapshots) > 1:
            self._paint_count(painter, picture, str(len(snapshots)), metrics.height())
        painter.setPen(QColor(colors.on_accent) if marked else theme.ink(text))
        shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(tile.width()) - 4)
        painter.drawText(tile.adjusted(0, picture.height() + INSET, 0, 0), Qt.AlignmentFlag.AlignCenter, shown)
        painter.restore()

    @staticmethod
    def _paint_count(painter: QPainter, picture: QRectF, count: str, height: int) -> None:
        badge = QRectF(0, 0, max(height, painter.fontMetrics().horizontalAdvance(count) + 8), height)
        badge.moveBottomRight(picture.bottomRight())
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.DARK.border))
        painter.drawRoundedRect(badge, height / 2, height / 2)
        painter.setPen(QColor(theme.DARK.text))
        painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, count)
