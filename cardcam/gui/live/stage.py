"""The Live page's picture: the keyboard selects and steps, and a drag sets the region of interest."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from cardcam.gui.session import Session
from cardcam.gui.session_view import SessionView

SMALLEST_REGION = 24  # pixels on screen; a shorter drag is a click


class Stage(SessionView):
    region_picked = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(320, 180)
        self.picking_region = False
        self._drag: tuple[QPointF, QPointF] | None = None

    def pick_region(self, picking: bool) -> None:
        self.picking_region = picking
        self.setCursor(Qt.CursorShape.CrossCursor if picking else Qt.CursorShape.ArrowCursor)

    def region_rect(self) -> QRectF | None:
        return QRectF(*self._drag).normalized() & self.picture_rect() if self._drag else super().region_rect()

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
        super().mousePressEvent(event)
        if self.picking_region:
            self._drag = event.position(), event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._drag = self._drag[0], event.position()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        dragged = self.region_rect() if self._drag else None
        self._drag = None
        if dragged and self.picture is not None and min(dragged.width(), dragged.height()) >= SMALLEST_REGION:
            height, width = self.picture.shape[:2]
            area = self.to_screen().inverted()[0].mapRect(dragged) & QRectF(0, 0, width, height)
            self._session.set_region(
                (area.x() / width, area.y() / height, area.width() / width, area.height() / height)
            )
            self.region_picked.emit()
        self.update()
