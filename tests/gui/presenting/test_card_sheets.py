import shutil
import subprocess

import cv2
import numpy as np
import pytest
from PySide6.QtGui import QPageSize

from cardcam.errors import CardcamError
from cardcam.folders import MODELS
from cardcam.gallery.store import GalleryFile
from cardcam.gui.presenting.card_sheets import write_cards
from cardcam.recognition.recognizer import Recognizer
from cardcam.sources.demo.table import PlacedCard, render

PIXELS_PER_MM = 5


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs poppler to render the PDF")
@pytest.mark.parametrize("paper", [QPageSize.PageSizeId.A4, QPageSize.PageSizeId.Letter], ids=["A4", "Letter"])
def test_a_card_cut_out_at_true_size_is_known_to_the_ready_gallery(paper, tmp_path):
    write_cards(tmp_path / "cards.pdf", paper, ("Cleo", "Hugo"))
    subprocess.run(
        ["pdftoppm", "-r", str(25.4 * PIXELS_PER_MM), "-singlefile", "cards.pdf", "page"], cwd=tmp_path, check=True
    )
    page = cv2.imread(str(tmp_path / "page.ppm"))
    width, height = 63 * PIXELS_PER_MM, 88 * PIXELS_PER_MM
    left, top = (page.shape[1] - 3 * width) // 2, (page.shape[0] - 3 * height) // 2

    crop_marks = np.flatnonzero(page[top - 3 * PIXELS_PER_MM, :, 0] < 200)
    assert np.ptp(crop_marks) == pytest.approx(3 * width, abs=2)
    cut_out = page[top : top + height, left + width : left + 2 * width]
    with GalleryFile(MODELS / "pictures.cardcam") as file:
        result = Recognizer(file.gallery).recognize(render([PlacedCard(cut_out, angle=20)]))
    assert [each.label for each in result.objects] == ["Hugo"]


def test_an_unwritable_place_is_named(tmp_path):
    with pytest.raises(CardcamError, match="missing"):
        write_cards(tmp_path / "missing" / "cards.pdf", QPageSize.PageSizeId.A4, ("AS",))
