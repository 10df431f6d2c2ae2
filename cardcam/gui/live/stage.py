"""The Live page's picture: the keyboard selects and steps, and a drag draws a box, a zone or the region of interest."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from cardcam.gui import theme
from cardcam.gui.choices import choose_source
from cardcam.gui.live.zones import paint_zones
from cardcam.gui.overlays import Overlay
from cardcam.gui.session import Session
from cardcam.gui.session_view import SessionView
from cardcam.gui.widgets import STRETCH, button, column, row
from cardcam.imaging.arrays import Picture
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import UNIT_SQUARE

SMALLEST_BOX = 24  # pixels on screen; a shorter drag is a click
HELD_NOTICE = "Captured. Click another thing to choose it, or drag a box around it."


@dataclass(frozen=True, eq=False)
class Held:
    """A captured picture, which is shown in place of the source's while its object is named."""

    picture: Picture
    outline: Overlay
    pasted: bool


class Stage(SessionView):
    region_picked = Signal()
    zone_picked = Signal(object)
    """A box, as shares of the picture."""
    boxed = Signal(object, FoundObject)
    """The picture on screen, and a box that was dragged on it."""
    pointed = Signal(float, float)
    """A click on a captured picture, in its pixels."""

    def __init__(self, session: Session) -> None:
        self._held: Held | None = None
        super().__init__(session)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(320, 180)
        self.picking_region = self._picking_zone = False
        self.takes_boxes = True
        self._drag: tuple[QPointF, QPointF] | None = None
        self.demo_button = button("Play the demo instead", lambda: choose_source(session, "demo"))
        self.setLayout(column(STRETCH, STRETCH, STRETCH, row(STRETCH, self.demo_button, STRETCH), STRETCH))
        session.feed.changed.connect(self._offer_demo)
        self._offer_demo()

    def _offer_demo(self) -> None:
        """A source that gives nothing leaves a way to go on."""
        self.demo_button.setVisible(self._session.feed.status.phase in ("retrying", "failed") and not self._held)

    def pick_region(self, picking: bool) -> None:
        self.picking_region = picking
        self.setCursor(Qt.CursorShape.CrossCursor if picking else Qt.CursorShape.ArrowCursor)

    def pick_zone(self, picking: bool) -> None:
        self._picking_zone = picking
        self.setCursor(Qt.CursorShape.CrossCursor if picking else Qt.CursorShape.ArrowCursor)

    def hold(self, held: Held | None) -> None:
        """None brings the source's picture back."""
        self._held = held
        self._offer_demo()
        self._follow()

    def region_rect(self) -> QRectF | None:
        if self._drag and self.picking_region:
            return self._dragged()
        return None if self._held and self._held.pasted else super().region_rect()

    def paint_over(self, painter: QPainter) -> None:
        super().paint_over(painter)
        if self.picture is not None and not self._held:
            paint_zones(painter, self._session.zones, (self.picture.shape[1], self.picture.shape[0]), self.to_screen())
        if self._held:
            notice = self.fontMetrics().boundingRect(HELD_NOTICE).adjusted(-8, -4, 8, 4)
            notice.moveBottomLeft(self.rect().bottomLeft())
            painter.fillRect(notice, QColor(theme.STAGE))
            painter.setPen(QColor(theme.DARK.text))
            painter.drawText(notice, Qt.AlignmentFlag.AlignCenter, HELD_NOTICE)
        if not self.picking_region and (box := self._dragged()):
            painter.setPen(QPen(QColor(theme.NAMED), 2))
            painter.drawRect(box)

    def event(self, event: QEvent) -> bool:
        # Qt would move the focus on Tab before keyPressEvent saw it.
        pressed = event.key() if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress else None
        if pressed in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab) and len(self.overlays) > 1:
            self._session.select_next(1 if pressed == Qt.Key.Key_Tab else -1)
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_F6:
            self.focusNextChild()
        elif event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._session.feed.step(1 if event.key() == Qt.Key.Key_Right else -1)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._held:
            super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and (
            self.picking_region or self._picking_zone or self.takes_boxes
        ):
            self._drag = event.position(), event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._drag = self._drag[0], event.position()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        dragged, self._drag = self._dragged(), None
        if dragged and self.picture is not None and min(dragged.width(), dragged.height()) >= SMALLEST_BOX:
            height, width = self.picture.shape[:2]
            area = self.to_screen().inverted()[0].mapRect(dragged) & QRectF(0, 0, width, height)
            shares = area.x() / width, area.y() / height, area.width() / width, area.height() / height
            if self._picking_zone:
                self.zone_picked.emit(shares)
            elif self.picking_region:
                self._session.set_region(shares)
                self.region_picked.emit()
            else:
                corners = np.array([area.x(), area.y()]) + UNIT_SQUARE * (area.width(), area.height())
                self.boxed.emit(self.picture, FoundObject.of(corners, (width, height)))
        elif dragged is not None and self._held and self.picture_rect().contains(event.position()):
            point = self.to_picture(event.position())
            self.pointed.emit(point.x(), point.y())
        self.update()

    def _dragged(self) -> QRectF | None:
        return QRectF(*self._drag).normalized() & self.picture_rect() if self._drag else None

    def _follow(self) -> None:
        if self._held:
            self.set_mirrored(self._session.mirrored and not self._held.pasted)
            self.show_picture(self._held.picture, [self._held.outline])
        else:
            super()._follow()
