"""What the pages share: a source, a gallery and a recognizer, and the newest reading that they give."""

import math
from collections import deque
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from cardcam.enrolling.outlining import Region
from cardcam.gallery.model import Gallery
from cardcam.gui.feed import Feed
from cardcam.gui.open_gallery import GalleryKeeper
from cardcam.gui.settings import Settings
from cardcam.gui.source.cameras import CameraWatcher
from cardcam.gui.tasks import post
from cardcam.gui.trainer import Trainer
from cardcam.gui.worker import Reading, Setup, Worker
from cardcam.recognition.recognizer import Recognizer
from cardcam.recognition.result import RecognizedObject, Result
from cardcam.recognition.zones import Zones
from cardcam.reporting.visibility import object_at
from cardcam.sources.source import Frame
from cardcam.things import download

RECENT_READINGS = 8  # a quarter of a second
FIRST_WAIT = 500  # milliseconds


class Session(QObject):
    """Lives on the GUI thread, and no call blocks. `choices.py` opens sources and galleries as the user would."""

    updated = Signal()
    """`frame`, `result`, `selected` or how they are shown has changed: about once a frame."""
    moved_on = Signal()
    """`shown` has changed, and nothing else."""
    read = Signal(Reading)
    """Once for each frame that was searched."""
    searched = Signal(Reading)
    """Like `read`, but no frame is left out because the gallery changed meanwhile: labels may be outdated."""
    gallery_changed = Signal()
    thing_enrolled = Signal(str)
    """A class has gained a snapshot of a solid thing."""
    model_arrived = Signal()
    """The model for solid things has been downloaded."""
    closing = Signal()
    told = Signal(str)
    """Emit a sentence, and the status line shows it for a few seconds."""
    failed = Signal(str)
    """Emit a sentence about something that the user asked for and did not get, and a message box shows it."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        download.automatic = False
        self.frame: Frame | None = None
        """None while the source gives none."""
        self.result: Result | None = None
        """Of `frame`, by the current gallery and method. While those are prepared, it has outlines but no classes."""
        self.selected: RecognizedObject | None = None
        """One of the result's objects, if it has any."""
        self.recent: deque[Reading] = deque(maxlen=RECENT_READINGS)
        """One for each of the last frames of an unbroken scene, oldest first."""
        self.region: Region | None = None
        self.zones: Zones = {}
        self.mirrored = False
        """For previews only; frames and coordinates are never mirrored."""
        self.answers_hidden = False
        self.opening = False
        """Whether a gallery file is being read. The last gallery serves meanwhile."""
        self.model_declined = False
        """Whether the user has chosen to enroll without the model for solid things, and is not to be asked again."""
        self.drafts: dict[int, str] = {}
        """Names that are being typed, by the track of their object."""
        self._followed: RecognizedObject | None = None
        self._chosen = False  # by the user
        self._completed: Frame | None = None
        self._overdue: Frame | None = None
        self._newest: Frame | None = None
        self._outliner = Recognizer(Gallery())

        self.settings = Settings()
        self.feed = Feed(self)
        self.cameras = CameraWatcher(self)
        self.keeper = GalleryKeeper(self)
        self.trainer = Trainer(self)
        self._worker = Worker(self, Setup(self._outliner), self._take, self.searched.emit)
        self.feed.taps.append(self._offer)
        self.feed.interrupted.connect(self._forget_scene)
        self.feed.changed.connect(self._complete_frozen)
        self.keeper.changed.connect(self._follow_gallery)
        self.keeper.failed.connect(self.failed)
        self.keeper.opening_began.connect(partial(self._set_opening, True))
        self.keeper.opening_ended.connect(partial(self._set_opening, False))
        self.trainer.changed.connect(self._read_again)
        self.model_arrived.connect(lambda: self.trainer.set_gallery(self.gallery))

    @property
    def gallery(self) -> Gallery:
        return self.trainer.gallery

    @property
    def recognizer(self) -> Recognizer | None:
        """None while it is being prepared; `trainer.changed` tells when it is ready."""
        return self.trainer.recognizer

    @property
    def shown(self) -> Frame | None:
        """`frame`, or a later one of a camera: its picture does not wait for a slow result."""
        overdue = self._overdue
        return overdue if overdue and self.frame and overdue.captured > self.frame.captured else self.frame

    @property
    def chosen(self) -> RecognizedObject | None:
        """The object that the user selected, as it was last seen; None if the selection is automatic."""
        return self._followed if self._chosen else None

    @property
    def frozen(self) -> bool:
        """`feed.changed` tells when it changes."""
        return self.feed.paused

    def await_recognizer(self) -> None:
        """Let frames wait a moment for the recognizer. To outline them meanwhile would only hold that up."""
        self._worker.set_held(True)
        post(self, lambda: QTimer.singleShot(FIRST_WAIT, self, lambda: self._worker.set_held(False)))

    def set_frozen(self, frozen: bool) -> None:
        self.feed.set_paused(frozen)

    def set_answers_hidden(self, hidden: bool) -> None:
        self.answers_hidden = hidden
        self.updated.emit()

    def set_drafts(self, drafts: dict[int, str]) -> None:
        self.drafts = drafts
        self.updated.emit()

    def set_mirrored(self, mirrored: bool) -> None:
        self.mirrored = mirrored
        self.updated.emit()

    def set_region(self, region: Region | None) -> None:
        self.region = region
        self._read_again()

    def set_zones(self, zones: Zones) -> None:
        self.zones = zones
        self._read_again()

    def select(self, chosen: RecognizedObject) -> None:
        self.selected = self._followed = chosen
        self._chosen = True
        self.updated.emit()

    def select_at(self, x: float, y: float) -> None:
        if self.result and (chosen := object_at(self.result.objects, x, y)):
            self.select(chosen)

    def select_next(self, step: int = 1) -> None:
        """The next object to the right on screen, or with −1 to the left."""
        if self.result and self.selected:
            across = sorted(self.result.objects, key=lambda each: each.found.center, reverse=self.mirrored)
            self.select(across[(across.index(self.selected) + step) % len(across)])

    def close(self) -> None:
        """Tell every thread to end, without waiting for any."""
        self.closing.emit()
        self.feed.close()
        self.cameras.close()
        self._worker.stop()
        self.trainer.close()
        self.keeper.close()
        self.settings.close()

    def _take(self, reading: Reading) -> None:
        on_screen = self.frame is reading.frame and self.result and _labels(self.result) == _labels(reading.result)
        if self.recent and self.recent[-1].scene != reading.scene:
            self.recent.clear()
        elif self.recent and self.recent[-1].frame is reading.frame:
            self.recent.pop()
        self.recent.append(reading)
        self.frame, self.result = reading.frame, reading.result
        followed = successor(self._followed, reading.result)
        self._chosen = self._chosen and followed is not None
        # Of equals, the one selected so far stays, and after it comes the largest.
        rivals = filter(None, (followed, *(() if self._chosen else reading.result.objects)))
        self.selected = self._followed = max(rivals, key=_prominence, default=None)
        self.read.emit(reading)
        if not on_screen:
            self.updated.emit()
        self._complete_frozen()

    def _offer(self, frame: Frame | None) -> None:
        """On the capture thread. A frame is overdue if the next one arrives before its result."""
        self._worker.offer(frame)
        source, last, self._newest = self.feed.source, self._newest, frame
        self._overdue = last if frame and source and source.live else None
        if self.shown is not self.frame:
            post(self, self.moved_on.emit)

    def _complete_frozen(self) -> None:
        """Solid things are named a few frames late. A frozen picture has no later frame, so it is read once more."""
        frame, has_things = self.frame, self.recognizer and self.recognizer.things
        if has_things and self.frozen and frame and frame.moving and frame is not self._completed:
            self._completed = frame
            self._worker.read_again()

    def _follow_gallery(self) -> None:
        if self.keeper.kept.gallery is not self.gallery:
            self.trainer.set_gallery(self.keeper.kept.gallery)
            self.gallery_changed.emit()

    def _set_opening(self, opening: bool) -> None:
        self.opening = opening
        self.updated.emit()

    def _forget_scene(self) -> None:
        self.frame = self._followed = None
        self.recent.clear()
        self._read_again()

    def _read_again(self) -> None:
        self.result = self.selected = None
        self._worker.set_setup(Setup(self.recognizer or self._outliner, self.region, self.zones))
        if self.recognizer:
            self._worker.set_held(False)
        self.updated.emit()


def _labels(result: Result) -> list[str | None]:
    return [each.label for each in result.objects]


def _prominence(candidate: RecognizedObject) -> tuple[bool, bool]:
    """Whole objects come before cut ones, and cards and named things before what may be a hand."""
    return not candidate.found.cut_off, candidate.found.corners is not None or candidate.label is not None


def successor(earlier: RecognizedObject | None, result: Result) -> RecognizedObject | None:
    """The same object in another result. Its place counts before its track, which starts anew after every edit."""
    if earlier is None:
        return None

    def unlikeness(each: RecognizedObject) -> tuple[bool, float]:
        """In a fan, many cards are in one place."""
        same = (each.track, each.label) == (earlier.track, earlier.label)
        return not same, math.dist(each.found.center, earlier.found.center)

    there = [each for each in result.objects if each.found.contains(*earlier.found.center)]
    tracked = [each for each in result.objects if each.track == earlier.track]
    return min(there or tracked, key=unlikeness, default=None)
