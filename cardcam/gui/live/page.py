"""The Live page."""

from PySide6.QtWidgets import QWidget

from cardcam.gui.session import Session
from cardcam.gui.session_view import SessionView
from cardcam.gui.widgets import PADDING, column


class LivePage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setLayout(column(SessionView(session), margin=PADDING))
