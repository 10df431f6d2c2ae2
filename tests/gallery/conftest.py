import pytest

from cardcam.gallery import connection
from cardcam.gallery.store import GalleryFile


@pytest.fixture
def path(tmp_path):
    return tmp_path / "deck.cardcam"


@pytest.fixture
def file(path):
    with GalleryFile(path, create=True) as opened:
        yield opened


@pytest.fixture
def large(monkeypatch):
    """Every gallery is treated as one too large to hold in memory."""
    monkeypatch.setattr(connection, "HELD_BYTES", 0)


@pytest.fixture(params=["small", "large"])
def any_size(request):
    if request.param == "large":
        request.getfixturevalue("large")
