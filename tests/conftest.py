import os

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def cardcam_home(tmp_path_factory, monkeypatch):
    """Keep every test away from the user's own galleries, settings and cache."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("CARDCAM_HOME", str(home))
    return home
