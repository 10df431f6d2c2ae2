"""The session's picture with its overlays."""

from dataclasses import replace

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from cardcam.gui.overlays import overlays_of
from cardcam.gui.picture import PictureView
from cardcam.gui.session import Session

OUTSIDE_REGION = QColor(0, 0, 0, 150)


class SessionView(PictureView):
    """Follows the session by itself. A click selects an object."""

    def __init__(self, session: Session, *, text_share: float = 0.036, marks_selection: bool = True) -> None:
        super().__init__("Picture", text_share=text_share)
        self._session = session
        self._marks_selection = marks_selection
        session.updated.connect(self._follow)
        session.moved_on.connect(self._follow)
        session.feed.changed.connect(self._follow)
        self.clicked.connect(session.select_at)
        self._follow()

    def region_rect(self) -> QRectF | None:
        """The region of interest, in the widget's pixels."""
        if self._session.region is None or self.picture is None:
            return None
        (left, top, across, down), (height, width) = self._session.region, self.picture.shape[:2]
        return self.to_screen().mapRect(QRectF(left * width, top * height, across * width, down * height))

    def paint_over(self, painter: QPainter) -> None:
        if region := self.region_rect():
            outside = QPainterPath()
            outside.addRect(self.picture_rect())
            outside.addRect(region)
            painter.fillPath(outside, OUTSIDE_REGION)
            painter.setPen(QPen(QColor("white"), 1, Qt.PenStyle.DashLine))
            painter.drawRect(region)

    def _follow(self) -> None:
        session, feed = self._session, self._session.feed
        overlays = []
        if session.result:
            marked = session.selected if self._marks_selection and len(session.result.objects) > 1 else None
            overlays = overlays_of(session.result, marked, hidden=session.answers_hidden)
            for place, each in enumerate(session.result.objects):
                if draft := session.drafts.get(each.track):
                    overlays[place] = replace(overlays[place], text=draft, detail="", named=False)
        self.placeholder = feed.status.message or f"Opening {feed.title}…"
        self.set_mirrored(session.mirrored)
        shown = session.shown
        self.show_picture(shown.picture if shown else None, overlays)
