"""Where cardcam finds what it ships, and where it keeps what it makes."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds these inside the package; a checkout holds them beside it.
_SHIPPED = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent
RESOURCES = _SHIPPED / "resources"
MODELS = _SHIPPED / "models"
DOCS = _SHIPPED / "docs"


def data_folder() -> Path:
    """The user's galleries, settings and experiment runs."""
    home = os.environ.get("CARDCAM_HOME")
    return Path(home, "data") if home else platformdirs.user_data_path("cardcam", appauthor=False)


def cache_folder() -> Path:
    """What can be computed again: features and FFT plans."""
    home = os.environ.get("CARDCAM_HOME")
    return Path(home, "cache") if home else platformdirs.user_cache_path("cardcam", appauthor=False)
