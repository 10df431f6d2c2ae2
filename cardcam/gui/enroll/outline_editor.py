"""What was just captured, with an outline that the mouse or the keyboard corrects."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPen

from cardcam.enrolling.outlining import Quad, Window
from cardcam.gui import theme
from cardcam.gui.overlays import polygon
from cardcam.gui.picture import PictureView
from cardcam.imaging.arrays import Floats, Picture, Points
from cardcam.imaging.found import FoundObject

HEIGHT = 270  # pixels
HANDLE = 6  # a corner's radius
GRIP = 16  # how near a corner a press takes it
LONG_STEP = 10  # with Shift; an arrow key alone moves one pixel on screen
OUTSIDE = QColor(0, 0, 0, 110)
KEYS = "Arrows move it, farther with Shift. 1 to 4 pick a corner, and 0 the whole. Enter goes on to the name."
_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class OutlineEditor(PictureView):
    """A drag moves a corner, or from inside the whole outline, or from outside draws a new box."""

    corrected = Signal(FoundObject)
    pointed = Signal(float, float)
    """A click that moves nothing, in the pixels of the whole picture."""
    focused = Signal(bool)
    entered = Signal()

    def __init__(self) -> None:
        super().__init__("Outline")
        self.setAccessibleDescription(KEYS)
        self.setFixedHeight(HEIGHT)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a drag, typing still goes to the name
        self.setMouseTracking(True)
        self.quad: Quad | None = None
        self._given: tuple[Picture, FoundObject, bool] | None = None
        self._untouched: Quad | None = None
        self._origin = np.zeros(2)
        self._corner: int | None = None
        self._press: tuple[Floats, Quad] | None = None

    def edit(self, picture: Picture, found: FoundObject, *, whole: bool = False) -> None:
        """With `whole`, all of the picture shows until the outline has been placed."""
        size = picture.shape[1], picture.shape[0]
        self._given = picture, found, whole
        self.quad = self._untouched = Quad.around(found, size)
        self._look_at((0, 0, *size) if whole else self.quad.window())

    def place(self, box: FoundObject) -> None:
        """Take a box that was drawn elsewhere, as if it had been drawn here."""
        assert self.quad
        self._take(Quad.around(box, self.quad.size))

    def position_of(self, point: Floats) -> QPointF:
        """Of a point of the whole picture, in the widget."""
        return self.to_screen().map(QPointF(*(point - self._origin).tolist()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.quad and event.button() == Qt.MouseButton.LeftButton:
            self._corner = self._corner_at(event.position())
            self._press = self._point(event.position()), self.quad
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self._point(event.position())
        if self._press:
            start, before = self._press
            if self._corner is not None:
                quad = before.with_corner(self._corner, before.corners[self._corner] + point - start)
            else:
                quad = before.shifted(point - start) if before.found.contains(*start) else before.spanning(start, point)
            if quad is not before:  # or it stays as it last could be
                self.quad = quad
                self.update()
        elif self.quad:
            grips = self._corner_at(event.position()) is not None or self.quad.found.contains(*point)
            self.setCursor(Qt.CursorShape.SizeAllCursor if grips else Qt.CursorShape.CrossCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        press, self._press = self._press, None
        if press and self.quad and self.quad is not press[1]:
            self._take(self.quad)
        elif press and self._corner is None and np.array_equal(press[0], self._point(event.position())):
            self.pointed.emit(*press[0].tolist())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, quad = event.key(), self.quad
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit()
        elif Qt.Key.Key_0 <= key <= Qt.Key.Key_4:
            self._corner = None if key == Qt.Key.Key_0 else key - Qt.Key.Key_1
            self.update()
        elif key in _ARROWS and quad:
            pixels = LONG_STEP if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
            step, corner = np.array(_ARROWS[key]) * pixels / self.to_screen().m11(), self._corner
            moved = quad.shifted(step) if corner is None else quad.with_corner(corner, quad.corners[corner] + step)
            if moved is not quad:
                self._take(moved)
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.focused.emit(True)
        self.update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.focused.emit(False)
        self.update()

    def start_over(self) -> None:
        if self._given:
            picture, found, whole = self._given
            self.edit(picture, found, whole=whole)
            self.corrected.emit(found)

    def paint_over(self, painter: QPainter) -> None:
        if not (self.quad and self._given):
            return
        outline = self._given[1].outline if self.quad is self._untouched else self.quad.corners
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        shape, outside = self.to_screen().map(polygon(outline - self._origin)), QPainterPath()
        outside.addRect(self.picture_rect())
        outside.addPolygon(shape)
        painter.fillPath(outside, OUTSIDE)
        painter.setPen(QPen(QColor(theme.NAMED), 2))
        painter.drawPolygon(shape)
        radius = HANDLE * (1.5 if self.hasFocus() else 1)
        for index, center in enumerate(self._handles(self.quad.corners)):
            active = self._corner in (index, None) if self.hasFocus() else bool(self._press) and self._corner == index
            painter.setPen(QPen(QColor(theme.STAGE), 1.5))
            painter.setBrush(QColor(theme.NAMED if active else "white"))
            painter.drawEllipse(center, radius, radius)
            if self.hasFocus():
                box = self.fontMetrics().boundingRect("00")
                box.moveCenter(center.toPoint())
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(index + 1))

    def _take(self, quad: Quad) -> None:
        self.quad = quad
        self._look_at(quad.window())
        self.corrected.emit(quad.found)

    def _look_at(self, window: Window) -> None:
        assert self._given
        left, top, width, height = window
        self._origin = np.array([left, top])
        self.show_picture(self._given[0][top : top + height, left : left + width])

    def _point(self, position: QPointF) -> Floats:
        point = self.to_picture(position)
        return np.asarray(self._origin + np.array([point.x(), point.y()]))

    def _handles(self, corners: Points) -> list[QPointF]:
        """A corner that lies outside the picture has its handle at the widget's edge, within reach."""
        places = [(place.x(), place.y()) for place in map(self.position_of, corners)]
        return [QPointF(x, y) for x, y in np.clip(places, 0, (self.width(), self.height())).tolist()]

    def _corner_at(self, position: QPointF) -> int | None:
        assert self.quad
        away = [np.hypot((each - position).x(), (each - position).y()) for each in self._handles(self.quad.corners)]
        return int(np.argmin(away)) if min(away) <= GRIP else None
