"""Ask for a picture or a folder without blocking, and show a saved file."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QWidget

from cardcam.sources.image_file import PICTURE_SUFFIXES


def ask_for(parent: QWidget, title: str, chosen: Callable[[Path], object], *, folder: bool, start: str = "") -> None:
    pictures = f"Pictures ({' '.join(f'*{suffix}' for suffix in sorted(PICTURE_SUFFIXES))});;All files (*)"
    dialog = QFileDialog(parent, title, start, "" if folder else pictures)
    dialog.setFileMode(QFileDialog.FileMode.Directory if folder else QFileDialog.FileMode.ExistingFile)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(lambda: chosen(Path(dialog.selectedFiles()[0])))
    dialog.open()


def reveal(path: Path | None) -> None:
    if path:
        QDesktopServices.openUrl(QUrl.fromLocalFile(path))
