"""Keeps a recognizer ready for the current gallery, method and options."""

from concurrent.futures import ThreadPoolExecutor

from PySide6.QtCore import QObject, Signal

from cardcam.allocator import return_free_memory
from cardcam.gallery.model import Gallery
from cardcam.gui.tasks import Task, run_task
from cardcam.progress import Progress
from cardcam.recognition.feature_table import LARGE_GALLERY
from cardcam.recognition.method import MethodOptions
from cardcam.recognition.methods import DEFAULT_METHOD
from cardcam.recognition.recognizer import Recognizer


class Trainer(QObject):
    changed = Signal()
    """Emitted when the recognizer is withdrawn, and again when the new one is ready."""
    progressed = Signal(int, int)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.gallery = Gallery()
        self.method = DEFAULT_METHOD
        self.options = MethodOptions()
        self.locked_set: str | None = None
        self.recognizer: Recognizer | None = None
        """None while one is being prepared: an outdated recognizer is never handed out."""
        self.problem = ""
        """Why there is no recognizer, if preparing it failed."""
        self._earlier: Recognizer | None = None
        self._task: Task | None = None
        self._lane = ThreadPoolExecutor(1, "cardcam trainer")

    @property
    def preparing(self) -> bool:
        return bool(self._task and self._task.running)

    def set_gallery(self, gallery: Gallery) -> None:
        self.gallery = gallery
        self.lock_set(self.locked_set)

    def lock_set(self, card_set: str | None) -> None:
        """It lasts while the gallery has that set."""
        self.locked_set = card_set if card_set and self.gallery.has_set(card_set) else None
        self._prepare()

    def set_method(self, method: str, options: MethodOptions | None = None) -> None:
        if (method, options or self.options) != (self.method, self.options):
            self.method, self.options = method, options or self.options
            self._prepare()

    def close(self) -> None:
        if self._task:
            self._task.cancel()
        self._lane.shutdown(wait=False)

    def _prepare(self) -> None:
        if self._task:
            self._task.cancel()
        gallery, method, options, earlier = self.gallery, self.method, self.options, self._earlier
        locked_set = self.locked_set

        def prepare(progress: Progress) -> Recognizer:
            if len(gallery.snapshots) >= LARGE_GALLERY:
                return_free_memory()
            return Recognizer(gallery, method, options, progress=progress, earlier=earlier, locked_set=locked_set)

        self._task = run_task(
            self,
            prepare,
            self._publish,
            lambda problem: self._publish(None, problem),
            self.progressed.emit,
            lane=self._lane,
        )
        self._publish(None)

    def _publish(self, recognizer: Recognizer | None, problem: str = "") -> None:
        self.recognizer, self.problem = recognizer, problem
        if recognizer:
            # A large one is let go before the next is made, which then reads its features from the cache.
            self._earlier = recognizer if len(recognizer.gallery.snapshots) < LARGE_GALLERY else None
        self.changed.emit()
