"""Which snapshots gave an object its wrong name."""

from cardcam.gallery.model import Gallery, GalleryClass, Snapshot
from cardcam.imaging.arrays import Picture
from cardcam.imaging.found import FoundObject
from cardcam.progress import Progress, unwatched
from cardcam.recognition.recognizer import Recognizer


def snapshots_showing(
    entry: GalleryClass, picture: Picture, found: FoundObject, progress: Progress = unwatched
) -> list[Snapshot]:
    """Those that show this very object. The default method decides, since a weaker one's mistake is no snapshot's."""
    showing = []
    for done, snapshot in enumerate(entry.snapshots):
        progress(done, len(entry.snapshots))
        if Recognizer(Gallery((GalleryClass(entry.name, (snapshot,)),))).identify(picture, found).label:
            showing.append(snapshot)
    return showing
