import numpy as np
import pytest

from cardcam.finding.edges import on_edges
from cardcam.imaging.pyramid import Pyramid

CARD = np.float32([[100, 60], [300, 60], [300, 360], [100, 360]]) - 0.5


def test_a_side_in_the_gap_to_a_neighbor_moves_to_its_own_card():
    picture = np.full((420, 420, 3), 20, np.uint8)
    picture[60:360, 100:300] = picture[60:360, 316:] = 220
    rough = CARD + np.float32([[0, 0], [11, 0], [11, 0], [0, 0]])
    assert on_edges(Pyramid(picture), rough) == pytest.approx(CARD, abs=1)


def test_a_black_border_stays_part_of_its_card():
    picture = np.full((420, 420, 3), 200, np.uint8)
    picture[60:360, 100:300] = 20
    picture[72:348, 112:288] = 220
    assert on_edges(Pyramid(picture), CARD + 2) == pytest.approx(CARD, abs=1)
