"""Tells a hands-free run whether it has captured an object before, in whatever pose."""

from collections.abc import Sequence

from cardcam.enrolling.stays import Glimpse
from cardcam.gallery.model import Gallery, GalleryClass, Snapshot
from cardcam.recognition.recognizer import Recognizer


class Lookout:
    """It has its own recognizer: the user's gallery does not hold the back, and their method may be a weak one."""

    def __init__(self) -> None:
        self._recognizer = Recognizer(Gallery())

    def match(self, glimpse: Glimpse, snapshots: Sequence[Snapshot]) -> Snapshot | None:
        """The snapshot that shows the same object."""
        by_digest = {snapshot.digest: snapshot for snapshot in snapshots}
        if tuple(by_digest) != self._recognizer.gallery.names:
            gallery = Gallery(tuple(GalleryClass(digest, (snapshot,)) for digest, snapshot in by_digest.items()))
            self._recognizer = Recognizer(gallery, earlier=self._recognizer)
        seen = self._recognizer.identify(glimpse.picture, glimpse.found)
        # Too close to call between two earlier captures still means that it is one of them.
        return by_digest[seen.nearest] if seen.nearest and seen.verdict.is_enrolled else None
