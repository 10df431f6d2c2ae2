"""Drawing, naming and removing zones."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform
from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from cardcam.errors import CardcamError
from cardcam.gui import theme
from cardcam.gui.session import Session
from cardcam.gui.widgets import action, menu_text
from cardcam.recognition.zones import Box, Zones, in_pixels, zone_name, zone_specs

ZONE_COLOR = theme.SERIES[-1]


def paint_zones(painter: QPainter, zones: Zones, size: tuple[int, int], to_screen: QTransform) -> None:
    for name, box in zones.items():
        area = to_screen.mapRect(QRectF(*in_pixels(box, size)) & QRectF(0, 0, *size)).adjusted(1, 1, -1, -1)
        painter.setPen(QPen(QColor(ZONE_COLOR), 2, Qt.PenStyle.DashLine))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(area)
        metrics = painter.fontMetrics()
        text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, round(area.width()) - 10)
        tag = QRectF(area.left(), area.top(), metrics.horizontalAdvance(text) + 10, metrics.height() + 4)
        painter.fillRect(tag, QColor(ZONE_COLOR))
        painter.setPen(QColor(theme.STAGE))
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)


class ZoneCommands(QObject):
    def __init__(self, page: QWidget, session: Session, pick: Callable[[bool], object]) -> None:
        """`pick` says whether the next box that is dragged on the picture is a zone."""
        super().__init__(page)
        self._page, self._session, self._pick = page, session, pick
        self.add = action(self, "Add a zone", self._begin, "Z", checked=False)
        self.removal = QMenu("Remove a zone", page)
        self.removal.aboutToShow.connect(self._list)
        self.removal.setEnabled(bool(session.zones))

    def name(self, box: Box) -> None:
        """A name that is in use moves its zone."""
        self.add.setChecked(False)
        self._pick(False)
        dialog = QInputDialog(self._page.window())
        dialog.setWindowTitle("Add a zone")
        dialog.setLabelText("Its name, for events and the overlay page")
        dialog.setTextValue(f"zone {len(self._session.zones) + 1}")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.textValueSelected.connect(partial(self._take, box))
        dialog.open()

    def _begin(self, on: bool) -> None:
        self._pick(on)
        if on:
            self._session.told.emit("Drag a box on the picture around the zone, such as one player's side.")

    def _take(self, box: Box, text: str) -> None:
        try:
            self._set({**self._session.zones, zone_name(text): box})
        except CardcamError as error:
            self._session.failed.emit(str(error))

    def _list(self) -> None:
        self.removal.clear()
        for name in self._session.zones:
            others = {other: box for other, box in self._session.zones.items() if other != name}
            self.removal.addAction(action(self.removal, menu_text(name), partial(self._set, others)))

    def _set(self, zones: Zones) -> None:
        self._session.set_zones(zones)
        self._session.settings.remember(zones=zone_specs(zones))
        self.removal.setEnabled(bool(zones))
