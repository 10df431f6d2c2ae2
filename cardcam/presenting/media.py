"""The pictures and sounds that the server gives out: of objects that have appeared, while their class has them."""

from contextlib import suppress
from itertools import chain

import cv2

from cardcam.errors import CardcamError
from cardcam.gallery.details import NO_DETAILS
from cardcam.gallery.model import Gallery, GalleryClass
from cardcam.gallery.own_media import media_type
from cardcam.gallery.portrait import cutout
from cardcam.recognition.events import Event

KEPT_PATHS = 1024


class Media:
    """It keeps only paths, so whatever is deleted from the gallery is gone from here too."""

    def __init__(self) -> None:
        self._labels: dict[str, str] = {}

    def offer(self, event: Event, gallery: Gallery) -> dict[str, str | None]:
        """The keys that the server adds to an event. Call it from one thread at a time."""
        enrolled = gallery.by_name.get(event.label or "")
        details = enrolled.details if enrolled else NO_DETAILS
        snapshot = f"/snapshots/{event.snapshot.digest}.png" if event.snapshot else None
        paths = {
            "picture": f"/media/{details.picture.digest}" if details.picture else snapshot,
            "sound": f"/media/{details.sound.digest}" if details.sound else None,
        }
        for path in filter(None, paths.values()):
            self._labels.pop(path, None)
            self._labels[path] = event.label or ""
        while len(self._labels) > KEPT_PATHS:
            del self._labels[next(iter(self._labels))]
        return paths | {"title": event.label and gallery.title_of(event.label), "text": details.get("description")}

    def get(self, path: str, gallery: Gallery) -> tuple[str, bytes] | None:
        """Its type and content. None if there is no such thing, or no longer."""
        if (label := self._labels.get(path)) is None:
            return None
        likely = [gallery.by_name[label]] if label in gallery.by_name else []  # unless it has been renamed
        with suppress(CardcamError):  # another program has just deleted it
            return next(filter(None, (_medium(each, path) for each in chain(likely, gallery.classes))), None)
        return None


def _medium(enrolled: GalleryClass, path: str) -> tuple[str, bytes] | None:
    for snapshot in enrolled.snapshots:
        if path == f"/snapshots/{snapshot.digest}.png":
            return "image/png", cv2.imencode(".png", cutout(snapshot))[1].tobytes()
    for attachment in (enrolled.details.picture, enrolled.details.sound):
        if attachment and path == f"/media/{attachment.digest}":
            content = attachment.content()
            return media_type(content), content
    return None
