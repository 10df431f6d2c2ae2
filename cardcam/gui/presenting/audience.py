"""What the room sees."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QColor, QPainter, QPaintEvent, QScreen
from PySide6.QtWidgets import QStackedLayout, QWidget

from cardcam.gui import theme
from cardcam.gui.overlays import Overlay
from cardcam.gui.presenting.placard import Placard, paint_fitted
from cardcam.gui.presenting.portraits import Portraits
from cardcam.gui.session import Session
from cardcam.gui.session_view import SessionView
from cardcam.gui.widgets import column, label, row
from cardcam.imaging.arrays import Picture

NOTE_SECONDS = 4
INVITE_AFTER = 1500  # milliseconds, so that it does not flash between two cards
BEHIND_INVITATION = QColor(0, 0, 0, 150)
MOST_WITH_BLUR = 2  # objects; with more, labels this large have no room to give the blur as well
LABEL_SHARE = 1 / 13  # of the picture's height: over 10 cm on a screen 1.5 m high
MARGIN = 16  # pixels
_CENTERED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap


class RoomView(SessionView):
    def __init__(self, session: Session) -> None:
        self.invitation = ""
        """Shown once nothing has been named for a moment. With one, the view is for visitors, and shows only names."""
        super().__init__(session, text_share=LABEL_SHARE, marks_selection=False)
        self.with_portraits = True
        self.portraits = Portraits(self)
        self._emptying = QTimer(self, singleShot=True, interval=INVITE_AFTER)
        self._emptying.timeout.connect(self.update)
        session.updated.connect(self._notice_objects)

    @property
    def inviting(self) -> bool:
        return bool(self.invitation and self._session.result and not (self._shows_object or self._emptying.isActive()))

    @property
    def _shows_object(self) -> bool:
        return any(each.outlined for each in self.overlays)

    def set_invitation(self, text: str) -> None:
        self.invitation = text
        self._follow()  # a still picture has no next frame to take its unknown objects away

    def paint_over(self, painter: QPainter) -> None:
        super().paint_over(painter)
        if self.with_portraits and (result := self._session.result) and not self._session.answers_hidden:
            self.portraits.paint(painter, result.objects, self.to_screen(), QRectF(self.rect()))
        if self.inviting:
            font = self.font()
            font.setBold(True)
            painter.setFont(font)
            band = QRect(0, round(0.38 * self.height()), self.width(), round(0.24 * self.height()))
            painter.fillRect(band, BEHIND_INVITATION)
            painter.setPen(QColor(theme.DARK.text))
            paint_fitted(
                painter,
                band.adjusted(MARGIN, 0, -MARGIN, 0),
                self.invitation,
                1.5 * LABEL_SHARE * self.height(),
                _CENTERED,
            )

    def _notice_objects(self) -> None:
        if self._shows_object:
            self._emptying.start()

    def show_picture(self, picture: Picture | None, overlays: Sequence[Overlay] = ()) -> None:
        if self.invitation:
            overlays = [_for_visitors(each) for each in overlays]
        crowded = len(overlays) > MOST_WITH_BLUR
        super().show_picture(picture, [replace(each, detail="") if crowded else each for each in overlays])


def _for_visitors(overlay: Overlay) -> Overlay:
    """Only a name shows. An object without one still takes its room, or a neighbor's name would pass for its own."""
    name = overlay.text if overlay.named else ""
    return replace(overlay, text=name, detail="", outlined=bool(name))


class TitleBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.text = ""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.STAGE))
            font = self.font()
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(QColor(theme.DARK.text))
            paint_fitted(painter, self.rect().adjusted(MARGIN, 0, -MARGIN, 0), self.text, self.height() / 2, _CENTERED)


class PageCopy(QWidget):
    """A page of the main window, drawn again at this widget's size whenever that window repaints."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The page, enlarged")
        self.page: QWidget | None = None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.UpdateRequest:
            self.update()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colors().window))
            if self.page:
                size = QSizeF(self.page.size()).scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
                area = QRectF(QPoint(), size)
                area.moveCenter(QRectF(self.rect()).center())
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.translate(area.topLeft())
                painter.scale(size.width() / self.page.width(), size.height() / self.page.height())
                self.page.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)


class Audience(QWidget):
    """The picture with large labels and nothing else, or else a copy of a page."""

    closed = Signal()

    def __init__(self, session: Session, controls: QWidget) -> None:
        super().__init__()
        theme.Themed(self)
        self.setWindowTitle("cardcam: presenting")
        self.setWindowIcon(controls.windowIcon())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.view = RoomView(session)
        self.copy = PageCopy()
        controls.installEventFilter(self.copy)
        self.title, self.placard, self._room = TitleBar(), Placard(), QWidget()
        self._room.setLayout(parts := column(self.title, beside := row(self.view, self.placard, gap=0), gap=0))
        for layout, stretches in ((parts, (1, 8)), (beside, (2, 1))):
            for place, stretch in enumerate(stretches):
                layout.setStretch(place, stretch)
        self.title.hide()
        self.placard.hide()
        self._layers = QStackedLayout(self)
        self._layers.addWidget(self._room)
        self._layers.addWidget(self.copy)

    def set_title(self, text: str) -> None:
        self.title.text = text
        self.title.setAccessibleName(text)
        self.title.setVisible(bool(text))
        self.title.update()

    def set_placard(self, wanted: bool) -> None:
        """It takes the place of the snapshots beside the objects."""
        self.placard.setVisible(wanted)
        self.view.with_portraits = not wanted

    def show_on(self, screen: QScreen) -> None:
        self.setScreen(screen)
        self.setGeometry(screen.geometry())
        self.setWindowState(Qt.WindowState.WindowFullScreen)
        self.show()

    def tell(self, text: str) -> None:
        """For a few seconds, in the top left corner."""
        note = label(text)
        note.setParent(self.view)
        note.setStyleSheet(f"color: {theme.DARK.text}; background: {theme.STAGE}; font-size: 14pt; padding: 8px")
        note.show()
        QTimer.singleShot(1000 * NOTE_SECONDS, note, note.deleteLater)

    def show_page(self, page: QWidget | None) -> None:
        """With None, the picture."""
        self.copy.page = page
        self._layers.setCurrentWidget(self.copy if page else self._room)
        self.copy.update()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()
