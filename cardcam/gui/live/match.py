"""The selected object's view, next to the snapshot that it matched."""

import cv2
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from cardcam.gallery.model import Snapshot
from cardcam.gallery.portrait import shown_turns
from cardcam.gui import theme
from cardcam.gui.gallery.thumbnails import Thumbnails
from cardcam.gui.picture import to_qimage
from cardcam.gui.widgets import GAP
from cardcam.imaging.arrays import Picture
from cardcam.recognition.method import Sighting
from cardcam.recognition.result import RecognizedObject

HEIGHT = 156  # pixels
LARGEST = QSize(HEIGHT, HEIGHT)
KEPT = 8  # snapshots; only one shows at a time


def _as_shown(snapshot: Snapshot) -> Picture:
    """A card as a view, like the one beside it. Another shape's view stands on end, so it is shown as it was taken."""
    sighting = Sighting.of(snapshot)
    return sighting.picture if sighting.found.corners is None else sighting.view.picture(shown_turns(snapshot))


def _in_view(seen: RecognizedObject, frame: Picture) -> Picture:
    """A flat object's view. A solid thing has no upright, so it is shown as it is in the frame."""
    left, top, width, height = cv2.boundingRect(seen.found.outline.astype("float32"))
    box = frame[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
    is_solid = seen.found.solid or (seen.label and seen.verdict.snapshot and seen.verdict.snapshot.solid)
    return box if is_solid and box.size else seen.picture()


class MatchView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The view and its nearest snapshot")
        self.setFixedHeight(HEIGHT)
        self._object: RecognizedObject | None = None
        self._frame: Picture | None = None
        self._hidden, self._nearest = False, ""
        self.alone = False
        """Whether the view has the whole width, since nothing is enrolled."""
        self._snapshots = Thumbnails(self, LARGEST, _as_shown, KEPT)
        self._snapshots.arrived.connect(self.update)

    def show_object(self, shown: RecognizedObject | None, frame: Picture | None, nearest: str, *, hidden: bool) -> None:
        # Between two looks at a tracked object, only its outline moves.
        if not (shown and self._object and shown.view is self._object.view and hidden == self._hidden):
            self.update()
        self._object, self._frame, self._nearest, self._hidden = shown, frame, nearest, hidden

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self._object
        snapshot = shown.verdict.snapshot if shown and not self._hidden else None
        self._snapshots.drop_requests()
        matched = self._snapshots.get(snapshot) if snapshot else None
        view = to_qimage(_in_view(shown, self._frame)) if shown and self._frame is not None else None
        caption = f"Nearest: {self._nearest}" if snapshot and shown and not shown.label else "As enrolled"
        half = (self.width() - GAP) / 2
        if self.fontMetrics().horizontalAdvance(caption) > half:
            caption = "Nearest snapshot"  # the plot's first row has the whole name
        with QPainter(self) as painter:
            self._paint_side(painter, QRectF(0, 0, self.width() if self.alone else half, HEIGHT), view, "In view")
            if not self.alone:
                self._paint_side(painter, QRectF(half + GAP, 0, half, HEIGHT), matched, caption)

    def _paint_side(self, painter: QPainter, area: QRectF, image: QImage | None, caption: str) -> None:
        metrics = self.fontMetrics()
        frame = area.adjusted(0, 0, 0, -metrics.height() - 4)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor("black" if image else theme.colors().window))  # a view lies on black
        painter.drawRoundedRect(frame, 6, 6)
        if image:
            fitted = QRectF(
                frame.topLeft(), image.size().scaled(frame.size().toSize(), Qt.AspectRatioMode.KeepAspectRatio)
            )
            fitted.moveCenter(frame.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(fitted.toRect(), image)
        painter.setPen(QColor(theme.colors().muted))
        shown = metrics.elidedText(caption, Qt.TextElideMode.ElideRight, int(area.width()))
        painter.drawText(area, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, shown)
