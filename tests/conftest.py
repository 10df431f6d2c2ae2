import os

import pytest
from hypothesis import settings

from cardcam.things import download
from tests.hub import serving

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def cardcam_home(tmp_path_factory, monkeypatch):
    """Keep every test away from the user's own galleries, settings and cache."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("CARDCAM_HOME", str(home))
    monkeypatch.setattr(download, "automatic", download.automatic)  # which a window turns off
    return home


@pytest.fixture(scope="session")
def real_model():
    """The backbone's weights, downloaded at most once into the hub's own cache. Offline, the test is skipped."""
    try:
        return download.download()
    except download.ModelMissing as error:
        pytest.skip(str(error))


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A model hub on this computer, with an empty cache, whose model is a few bytes."""
    with serving(tmp_path / "hub", monkeypatch) as served:
        yield served
