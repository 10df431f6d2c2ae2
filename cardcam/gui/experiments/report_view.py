"""A report, shown in the window."""

from dataclasses import dataclass

from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QContextMenuEvent, QImage, QTextDocument
from PySide6.QtWidgets import QFrame, QMenu, QTextBrowser

from cardcam.gui.figure_menu import Exportable, add_exports, popup
from cardcam.gui.widgets import menu_text
from cardcam.teaching.experiments.figure import Figure
from cardcam.teaching.experiments.report import Report

MENU_WIDTH = 420  # pixels of a caption in a menu


@dataclass(frozen=True)
class Sheet:
    """A report with its pictures decoded and scaled, which is too slow for the GUI thread."""

    html: str
    images: dict[str, QImage]
    figures: dict[str, Figure]

    @classmethod
    def of(cls, report: Report, width: int, pixel_ratio: float) -> "Sheet":
        images: dict[str, QImage] = {}
        figures: dict[str, Figure] = {}

        def address(figure: Figure) -> str:
            name, pixels = f"figure:{len(images)}", round(figure.width * pixel_ratio)
            image = QImage.fromData(figure.encoded)
            images[name] = image.scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
            figures[name] = figure
            return name

        return cls(report.html("window.html", address=address, width=width), images, figures)


class ReportView(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Report")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.document().setDocumentMargin(0)
        self.figures: dict[str, Figure] = {}

    def show_sheet(self, sheet: Sheet) -> None:
        self.clear()
        self.figures = sheet.figures
        for name, image in sheet.images.items():
            self.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        self.setHtml(sheet.html)

    def list_figures(self, menu: QMenu) -> None:
        menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
        for figure in self.figures.values():
            caption = self.fontMetrics().elidedText(figure.caption, Qt.TextElideMode.ElideRight, MENU_WIDTH)
            add_exports(menu.addMenu(menu_text(caption)), self, Exportable.of(figure))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        place = event.pos() + QPoint(self.horizontalScrollBar().value(), self.verticalScrollBar().value())
        if figure := self.figures.get(self.document().documentLayout().imageAt(place)):
            exportable = Exportable.of(figure)
            popup(self, event.globalPos(), lambda menu: add_exports(menu, self, exportable))
        else:
            super().contextMenuEvent(event)
