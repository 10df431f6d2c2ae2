"""A report, shown in the window."""

from dataclasses import dataclass

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QFrame, QTextBrowser

from cardcam.teaching.experiments.report import Figure, Report


@dataclass(frozen=True)
class Sheet:
    """A report with its pictures decoded and scaled, which is too slow for the GUI thread."""

    html: str
    images: dict[str, QImage]

    @classmethod
    def of(cls, report: Report, width: int, pixel_ratio: float) -> "Sheet":
        images: dict[str, QImage] = {}

        def address(figure: Figure) -> str:
            name, pixels = f"figure:{len(images)}", round(figure.width * pixel_ratio)
            image = QImage.fromData(figure.encoded)
            images[name] = image.scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
            return name

        return cls(report.html("window.html", address=address, width=width), images)


class ReportView(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Report")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.document().setDocumentMargin(0)

    def show_sheet(self, sheet: Sheet) -> None:
        self.clear()
        for name, image in sheet.images.items():
            self.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        self.setHtml(sheet.html)
