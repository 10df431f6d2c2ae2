"""Show a camera an object once; cardcam names it live, at any angle, through heavy blur.

The names in `__all__` are the public API; docs/api.md describes them. Each is imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cardcam import environment  # noqa: F401 (it must run before anything imports cv2 or onnxruntime)

if TYPE_CHECKING:
    from cardcam.enrolling.transfer import import_pictures
    from cardcam.errors import CardcamError
    from cardcam.gallery.store import GalleryFile
    from cardcam.library.blurs import convolve, disc_kernel, line_kernel, shake_kernel
    from cardcam.library.galleries import export_gallery
    from cardcam.library.moments import ami, hu, momi
    from cardcam.library.phases import frequencies, pbi, pbti, phase_distance, spei
    from cardcam.library.pictures import (
        demo_card,
        demo_names,
        from_rgb,
        read_picture,
        snapshot_of,
        to_light,
        to_rgb,
        write_picture,
    )
    from cardcam.library.registration import register
    from cardcam.library.subspaces import lda, pca
    from cardcam.library.tiles import tile_distance, tile_pbtis
    from cardcam.recognition.events import EventDetector
    from cardcam.recognition.method import MethodOptions
    from cardcam.recognition.recognizer import Recognizer
    from cardcam.recognition.tracker import Tracker
    from cardcam.reporting.annotate import annotate
    from cardcam.sources.opening import open_source

__version__ = "0.3.0"
__all__ = [
    "CardcamError",
    "EventDetector",
    "GalleryFile",
    "MethodOptions",
    "Recognizer",
    "Tracker",
    "ami",
    "annotate",
    "convolve",
    "demo_card",
    "demo_names",
    "disc_kernel",
    "export_gallery",
    "frequencies",
    "from_rgb",
    "hu",
    "import_pictures",
    "lda",
    "line_kernel",
    "momi",
    "open_source",
    "pbi",
    "pbti",
    "pca",
    "phase_distance",
    "read_picture",
    "register",
    "shake_kernel",
    "snapshot_of",
    "spei",
    "tile_distance",
    "tile_pbtis",
    "to_light",
    "to_rgb",
    "write_picture",
]

_MODULES = {
    "CardcamError": "errors",
    "EventDetector": "recognition.events",
    "GalleryFile": "gallery.store",
    "MethodOptions": "recognition.method",
    "Recognizer": "recognition.recognizer",
    "Tracker": "recognition.tracker",
    "ami": "library.moments",
    "annotate": "reporting.annotate",
    "convolve": "library.blurs",
    "demo_card": "library.pictures",
    "demo_names": "library.pictures",
    "disc_kernel": "library.blurs",
    "export_gallery": "library.galleries",
    "frequencies": "library.phases",
    "from_rgb": "library.pictures",
    "hu": "library.moments",
    "import_pictures": "enrolling.transfer",
    "lda": "library.subspaces",
    "line_kernel": "library.blurs",
    "momi": "library.moments",
    "open_source": "sources.opening",
    "pbi": "library.phases",
    "pbti": "library.phases",
    "pca": "library.subspaces",
    "phase_distance": "library.phases",
    "read_picture": "library.pictures",
    "register": "library.registration",
    "shake_kernel": "library.blurs",
    "snapshot_of": "library.pictures",
    "spei": "library.phases",
    "tile_distance": "library.tiles",
    "tile_pbtis": "library.tiles",
    "to_light": "library.pictures",
    "to_rgb": "library.pictures",
    "write_picture": "library.pictures",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'cardcam' has no attribute {name!r}")
    return getattr(import_module(f"cardcam.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    """Lets a notebook complete the names that are not imported yet."""
    return [*__all__, "__version__"]
