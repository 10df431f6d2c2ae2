"""The manual, from the pages that are installed with cardcam. It needs no network."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QDesktopServices, QImage, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from cardcam.folders import DOCS
from cardcam.gui import theme
from cardcam.gui.widgets import PADDING, row

PAGES = {
    "using.md": "Using the app",
    "catalogs.md": "Fields and catalogs",
    "tally.md": "The tally",
    "events.md": "Events and overlay",
    "teaching.md": "Teaching",
    "troubleshooting.md": "Troubleshooting",
    "command-line.md": "Command line",
    "api.md": "Python API",
    "recognition.md": "Recognition",
    "things.md": "Solid things",
    "methods.md": "Methods",
    "results.md": "Experiments",
}
PICTURE_WIDTH = 680  # pixels


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("cardcam manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(980, 640)
        self.text, self._contents = QTextBrowser(openLinks=False), QListWidget()
        self.text.document().setDocumentMargin(2 * PADDING)
        self._contents.setProperty("role", "sections")
        self._contents.setAccessibleName("Contents")
        self._contents.setFixedWidth(180)
        self.setLayout(row(self._contents, self.text, margin=PADDING))
        self._contents.ensurePolished()
        self._contents.addItems(list(PAGES.values()))
        self._contents.currentRowChanged.connect(self._choose)
        self.text.anchorClicked.connect(self._follow)
        self._contents.setCurrentRow(0)

    def show_page(self, name: str) -> None:
        self._contents.setCurrentRow(list(PAGES).index(name) if name in PAGES else -1)
        self.text.setMarkdown((DOCS / name).read_text("utf-8"))
        self._dress()

    def _choose(self, place: int) -> None:
        if place >= 0:
            self.show_page(list(PAGES)[place])

    def _follow(self, link: QUrl) -> None:
        if link.scheme() == "https":
            QDesktopServices.openUrl(link)
        elif link.path().endswith(".md") and (DOCS / link.path()).is_file():
            self.show_page(link.path())

    def _dress(self) -> None:
        """Qt's Markdown has cramped tables, and pictures at their full size."""
        document = self.text.document()
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                look = table.format()
                look.setCellPadding(5)
                look.setBorderCollapse(False)
                look.setBorder(0.5)
                look.setCellSpacing(0)
                look.setBorderStyle(look.BorderStyle.BorderStyle_Solid)
                look.setBorderBrush(QColor(theme.colors().border))
                table.setFormat(look)
        cursor = QTextCursor(document)
        while not (cursor := document.find("\ufffc", cursor)).isNull():
            picture = cursor.charFormat().toImageFormat()
            image, ratio = QImage(str(DOCS / picture.name())), self.devicePixelRatioF()
            smooth = image.scaledToWidth(round(ratio * PICTURE_WIDTH), Qt.TransformationMode.SmoothTransformation)
            document.addResource(
                QTextDocument.ResourceType.ImageResource.value, QUrl("fitted:" + picture.name()), smooth
            )
            picture.setName("fitted:" + picture.name())
            picture.setWidth(PICTURE_WIDTH)
            cursor.setCharFormat(picture)
