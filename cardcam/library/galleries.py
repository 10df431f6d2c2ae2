"""Exporting, from whichever form of a gallery the caller has at hand."""

from pathlib import Path

from cardcam.enrolling import exporting
from cardcam.progress import Progress, unwatched
from cardcam.recognition.arguments import AnyGallery, as_gallery


def export_gallery(gallery: AnyGallery, folder: Path | str, progress: Progress = unwatched) -> None:
    """Write a subfolder of PNG files per class into a new or empty folder. Importing it gives the same gallery.

    If some snapshots cannot be read, it rescues the others and then raises.
    """
    exporting.export_gallery(as_gallery(gallery), folder, progress)
