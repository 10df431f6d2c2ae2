import pytest
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPolygonF, QTransform

from cardcam.gui.overlays import place_label

BOUNDS, LABEL = QRectF(0, 0, 800, 600), QSizeF(90, 24)


def card(x, y, degrees=0):
    return QTransform().translate(x, y).rotate(degrees).map(QPolygonF(QRectF(-60, -85, 120, 170)))


@pytest.mark.parametrize("y", [300, 110, 490])
@pytest.mark.parametrize("degrees", range(0, 180, 15))
def test_a_label_stays_in_view_and_covers_none_of_its_card(y, degrees):
    own = card(400, y, degrees)
    spot = place_label(LABEL, own, BOUNDS, [])
    assert BOUNDS.contains(spot)
    assert not own.intersects(QPolygonF(spot.adjusted(0, 0.1, 0, -0.1)))


def test_a_label_lies_on_its_own_card_rather_than_on_a_neighbor():
    own = card(400, 300)
    assert own.boundingRect().contains(place_label(LABEL, own, BOUNDS, [card(400, 120), card(400, 480)]))
