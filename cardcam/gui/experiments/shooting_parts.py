"""What the shooting panel shows: the picture with its ghost outline, the blur meter and the sheet of shots."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from cardcam.gui import theme
from cardcam.gui.overlays import polygon
from cardcam.gui.picture import PictureView
from cardcam.gui.session_view import OUTSIDE_REGION
from cardcam.teaching.experiments.card_run.folder import CardRun
from cardcam.teaching.experiments.card_run.shots import BLURRED_KINDS, CARDS, TAKES, Pose, Slot, Square

METER_END = 0.5  # card widths of blur
CELL = 30  # pixels of one shot on the sheet


class GhostView(PictureView):
    """Dims what will not be saved, and shows where the card goes."""

    ghost: Pose | None = None

    def paint_over(self, painter: QPainter) -> None:
        if self.picture is None or self.ghost is None:
            return
        square = Square.of(self.picture.shape)
        outside = QPainterPath()
        outside.addRect(self.picture_rect())
        outside.addRect(self.to_screen().mapRect(QRectF(square.left, square.top, square.side, square.side)))
        painter.fillPath(outside, OUTSIDE_REGION)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for pen in (QPen(QColor(0, 0, 0, 140), 6), QPen(QColor("white"), 3, Qt.PenStyle.DashLine)):
            painter.setPen(pen)
            painter.drawPolygon(self.to_screen().map(polygon(self.ghost.corners(square))))


class BlurMeter(QWidget):
    """A scale with the wanted stretch marked, and a needle."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Blur meter")
        self.setFixedHeight(22 + self.fontMetrics().height())
        self._wanted = (0.0, 0.0)
        self._blur: float | None = None

    def show_blur(self, blur: float | None, wanted: tuple[float, float]) -> None:
        self._blur, self._wanted = blur, wanted
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme.colors()

        def across(blur: float) -> float:
            return 3 + (self.width() - 6) * min(blur / METER_END, 1)

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for (low, high), color in (((0.0, METER_END), colors.border), (self._wanted, colors.accent)):
                painter.setBrush(QColor(color))
                painter.drawRoundedRect(QRectF(QPointF(across(low), 6), QPointF(across(high), 16)), 3, 3)
            if self._blur is not None:
                painter.setBrush(QColor(colors.text))
                painter.drawRoundedRect(QRectF(across(self._blur) - 2, 1, 4, 20), 2, 2)
            painter.setPen(QColor(colors.muted))
            now = "Blur" if self._blur is None else f"Blur {self._blur:.0%}"
            wanted = "wanted {:.0%} to {:.0%}".format(*self._wanted)
            for text, side in ((now, Qt.AlignmentFlag.AlignLeft), (wanted, Qt.AlignmentFlag.AlignRight)):
                painter.drawText(self.rect(), side | Qt.AlignmentFlag.AlignBottom, text)


class ShotSheet(QWidget):
    """A column per card and a row per shot. A click, or the arrows and Enter, ask for a retake."""

    picked = Signal(Slot)
    _ROWS = (Slot(0), *(Slot(0, kind, take + 1) for kind in BLURRED_KINDS for take in range(TAKES)))

    def __init__(self, run: CardRun) -> None:
        super().__init__()
        self.setAccessibleName("Shots taken; choose one to retake it")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.run = run
        self.thumbnails: dict[Slot, QImage] = {}
        self._cursor = (0, 0)

    def sizeHint(self) -> QSize:
        return QSize(CELL * CARDS, CELL * len(self._ROWS))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pick(int(event.position().x() // CELL), int(event.position().y() // CELL))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys, (card, line) = Qt.Key, self._cursor
        steps = {keys.Key_Left: (-1, 0), keys.Key_Right: (1, 0), keys.Key_Up: (0, -1), keys.Key_Down: (0, 1)}
        if step := steps.get(keys(event.key())):
            self._cursor = (card + step[0]) % len(self.run.cards), (line + step[1]) % len(self._ROWS)
            self.update()
        elif event.key() in (keys.Key_Return, keys.Key_Enter):
            self._pick(card, line)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, wanted = theme.colors(), self.run.next_slot
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for card in range(len(self.run.cards)):
                for line in range(len(self._ROWS)):
                    slot, cell = self._slot(card, line), QRectF(card * CELL + 1, line * CELL + 1, CELL - 2, CELL - 2)
                    painter.fillRect(cell, QColor(colors.accent if slot == wanted else colors.hover))
                    if slot in self.run.shots and slot in self.thumbnails:
                        painter.drawImage(cell, self.thumbnails[slot])
                    if self.hasFocus() and (card, line) == self._cursor:
                        painter.setPen(QPen(QColor(theme.UNKNOWN), 2))
                        painter.drawRect(cell)

    def _slot(self, card: int, line: int) -> Slot:
        return Slot(card, self._ROWS[line].kind, self._ROWS[line].take)

    def _pick(self, card: int, line: int) -> None:
        if 0 <= line < len(self._ROWS) and self._slot(card, line) in self.run.shots:
            self.picked.emit(self._slot(card, line))
