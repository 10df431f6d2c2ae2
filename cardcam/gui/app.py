"""Start the window. Qt is imported only once it is known to load."""

import os
import signal
import sys
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING

from cardcam.gui import preflight
from cardcam.sources.connection import exit_at_once

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from cardcam.presenting.server import EventServer
    from cardcam.recognition.zones import Zones

QUIT_SECONDS = 1.0  # for the last edit to reach the disk and a camera to be released


def run(
    gallery: Path | None = None,
    source: str | None = None,
    *,
    kiosk: bool = False,
    zones: "Zones | None" = None,
    server: "EventServer | None" = None,
) -> int:
    """Show the window until it is closed. Raises CardcamError if this system cannot show one."""
    preflight.check()
    app = application()

    from PySide6.QtCore import QTimer

    from cardcam.gui import choices, responsiveness
    from cardcam.gui.session import Session

    responsiveness.keep_responsive(app)
    session = Session()
    session.await_recognizer()
    choices.start(session, gallery, source, zones)

    from cardcam.gui.main_window import MainWindow  # while the gallery and the source open

    window = MainWindow(session)
    window.show()
    if server:
        window.presenter.reactions.adopt(server)
    if kiosk:
        window.presenter.kiosk.set_on(True)
    sys.excepthook = window.report_fault
    for ending in (signal.SIGTERM, signal.SIGINT):  # a logout, and Ctrl-C
        signal.signal(ending, lambda *_: QTimer.singleShot(0, window.close))  # the loop may not run yet
    status = app.exec()
    wait_for_threads(status)
    return status


def application() -> "QApplication":
    from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    def instead_of_aborting(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            print(preflight.NO_DISPLAY, file=sys.stderr, flush=True)
            os._exit(2)

    usual = qInstallMessageHandler(instead_of_aborting)
    app = QApplication(["cardcam"])
    qInstallMessageHandler(usual)
    app.setApplicationName("cardcam")
    return app


def wait_for_threads(status: int) -> None:
    """Call it last. If a thread hangs in a camera driver or on a network, the process ends here, with `status`."""
    deadline = time.monotonic() + QUIT_SECONDS
    others = [thread for thread in threading.enumerate() if thread.name.startswith("cardcam")]
    for thread in others:
        thread.join(deadline - time.monotonic())
    if any(thread.is_alive() for thread in others):
        exit_at_once(status)  # Python would wait for that thread, or abort when it came back
