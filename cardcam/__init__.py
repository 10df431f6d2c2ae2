"""Show a camera an object once; cardcam names it live, at any angle, through heavy blur.

The names in `__all__` are the public API; docs/api.md describes them. Each is imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cardcam.sources import environment  # noqa: F401 (it must run before anything imports cv2)

if TYPE_CHECKING:
    from cardcam.enrolling.transfer import export_gallery, import_pictures, snapshot_of
    from cardcam.errors import CardcamError
    from cardcam.gallery.store import GalleryFile
    from cardcam.recognition.events import EventDetector
    from cardcam.recognition.method import MethodOptions
    from cardcam.recognition.recognizer import Recognizer
    from cardcam.recognition.tracking import Tracker
    from cardcam.reporting.annotate import annotate
    from cardcam.sources.image_file import read_picture, write_picture
    from cardcam.sources.opening import open_source

__version__ = "0.1.0"
__all__ = [
    "CardcamError",
    "EventDetector",
    "GalleryFile",
    "MethodOptions",
    "Recognizer",
    "Tracker",
    "annotate",
    "export_gallery",
    "import_pictures",
    "open_source",
    "read_picture",
    "snapshot_of",
    "write_picture",
]

_MODULES = {
    "CardcamError": "errors",
    "EventDetector": "recognition.events",
    "GalleryFile": "gallery.store",
    "MethodOptions": "recognition.method",
    "Recognizer": "recognition.recognizer",
    "Tracker": "recognition.tracking",
    "annotate": "reporting.annotate",
    "export_gallery": "enrolling.transfer",
    "import_pictures": "enrolling.transfer",
    "open_source": "sources.opening",
    "read_picture": "sources.image_file",
    "snapshot_of": "enrolling.transfer",
    "write_picture": "sources.image_file",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'cardcam' has no attribute {name!r}")
    return getattr(import_module(f"cardcam.{_MODULES[name]}"), name)
