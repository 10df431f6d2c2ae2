"""Tells a hands-free run what is in view: how good each object looks, and whether the run has had it before."""

from collections.abc import Sequence

from cardcam.enrolling.quality import assess
from cardcam.gallery.model import Gallery, GalleryClass, Snapshot
from cardcam.gui.enroll.run import Glimpse
from cardcam.imaging.arrays import Picture
from cardcam.imaging.found import FoundObject
from cardcam.recognition.recognizer import Recognizer

WATCHED_OBJECTS = 6  # the largest; whatever is being shown is among them


class Lookout:
    """It has its own recognizer: the user's gallery does not hold the back, and their method may be a weak one."""

    def __init__(self) -> None:
        self._seen: tuple[tuple[str, Snapshot], ...] = ()
        self._recognizer = Recognizer(Gallery())

    def look(
        self, picture: Picture, objects: Sequence[FoundObject], seen: tuple[tuple[str, Snapshot], ...]
    ) -> list[Glimpse]:
        if seen != self._seen:
            gallery = Gallery(tuple(GalleryClass(name, (snapshot,)) for name, snapshot in seen))
            self._seen, self._recognizer = seen, Recognizer(gallery, earlier=self._recognizer)
        watched = objects[:WATCHED_OBJECTS]
        return [Glimpse(picture, found, assess(picture, found), self._seen_as(picture, found)) for found in watched]

    def _seen_as(self, picture: Picture, found: FoundObject) -> str | None:
        known = self._recognizer.identify(picture, found)
        # Too close to call between two earlier captures still means that it is one of them.
        return known.nearest if known.verdict.is_enrolled else None
