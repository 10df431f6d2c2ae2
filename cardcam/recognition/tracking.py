"""Follow objects from frame to frame."""

from cardcam.vision.found import FoundObject


class Tracker:
    """What is remembered from frame to frame of one moving source. Make a new one after a cut or a seek."""

    def __init__(self) -> None:
        self._last: list[tuple[int, FoundObject]] = []
        self._next = 0

    def follow(self, objects: tuple[FoundObject, ...]) -> list[int]:
        tracks = []
        for found in objects:
            self._next += 1
            tracks.append(next((track for track, old in self._last if found.contains(*old.center)), self._next))
        self._last = list(zip(tracks, objects, strict=True))
        return tracks
