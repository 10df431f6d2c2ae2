"""The demo's cards as a PDF, at true size."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QLineF, QLocale, QMarginsF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPageSize, QPainter, QPdfWriter, QPen

from cardcam.gui.picture import to_qimage
from cardcam.gui.presenting.files import save
from cardcam.progress import Progress, unwatched
from cardcam.sources.demo import art

NAMES = (*art.PICTURE_NAMES, *art.DECK_NAMES)
DPI = 300
MM = DPI / 25.4  # dots
ACROSS = 3  # cards, both ways: 189 × 264 mm fits A4 and US Letter alike
MARK = (1.0, 5.0)  # millimeters from the cards to where a crop mark starts and ends
TEXT_MM = 2.2
CUT_LINE = QColor(200, 200, 200)  # faint, so that a sliver left on a card does not change its look


def local_paper() -> QPageSize.PageSizeId:
    letter = QLocale.system().territory() in (QLocale.Country.UnitedStates, QLocale.Country.Canada)
    return QPageSize.PageSizeId.Letter if letter else QPageSize.PageSizeId.A4


def write_cards(
    path: Path, paper: QPageSize.PageSizeId, names: tuple[str, ...] = NAMES, progress: Progress = unwatched
) -> None:
    """The cards touch, so that one cut serves two. Any thread may call this."""
    # QPdfWriter reports no failure to write, so it writes to memory.
    memory = QBuffer()
    memory.open(QIODevice.OpenModeFlag.WriteOnly)
    pdf = QPdfWriter(memory)
    pdf.setTitle("cardcam demo cards")
    pdf.setResolution(DPI)
    pdf.setPageSize(QPageSize(paper))
    pdf.setPageMargins(QMarginsF())
    width, height = (side * MM for side in art.CARD_MM)
    grid = QRectF(0, 0, ACROSS * width, ACROSS * height)
    grid.moveCenter(QRectF(0, 0, pdf.width(), pdf.height()).center())
    with QPainter(pdf) as painter:
        for done, name in enumerate(names):
            progress(done, len(names))
            down, across = divmod(done % ACROSS**2, ACROSS)
            if down == across == 0:
                if done:
                    pdf.newPage()
                _paint_margins(painter, grid, names[done : done + ACROSS**2])
            place = QRectF(grid.left() + across * width, grid.top() + down * height, width, height)
            # The uncached drawing: at this size, the whole deck would stay in memory as 140 MB.
            painter.drawImage(place, to_qimage(art.card.__wrapped__(name, round(width))))
            painter.setPen(QPen(CUT_LINE, 0.1 * MM))
            painter.drawRect(place)
    save(path, bytes(memory.data().data()))


def _paint_margins(painter: QPainter, grid: QRectF, names: tuple[str, ...]) -> None:
    painter.setPen(QPen(QColor("black"), 0.15 * MM))
    near, far = (reach * MM for reach in MARK)
    for cut in range(ACROSS + 1):
        x, y = grid.left() + cut * grid.width() / ACROSS, grid.top() + cut * grid.height() / ACROSS
        for outward, edge_x, edge_y in ((-1, grid.left(), grid.top()), (1, grid.right(), grid.bottom())):
            painter.drawLine(QLineF(x, edge_y + outward * near, x, edge_y + outward * far))
            painter.drawLine(QLineF(edge_x + outward * near, y, edge_x + outward * far, y))
    _paint_sideways(
        painter, grid.left() - far, grid.center().y(), "Print at 100%: cards are {:g} × {:g} mm".format(*art.CARD_MM)
    )
    # The picture cards bear no names, and whoever checks an answer needs them.
    _paint_sideways(painter, grid.right() + near, grid.center().y(), f"cardcam: {', '.join(names)}")


def _paint_sideways(painter: QPainter, left: float, middle: float, text: str) -> None:
    font = QFont(painter.font())
    font.setPixelSize(round(TEXT_MM * MM))
    painter.save()
    painter.setFont(font)
    painter.translate(left, middle)
    painter.rotate(-90)
    flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
    painter.drawText(QRectF(0, 0, 0, (MARK[1] - MARK[0]) * MM), flags, text)
    painter.restore()
