"""Speak the names of objects as they appear."""

import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress

from cardcam.card_names import spoken
from cardcam.recognition.events import Event

# A process for each name: macOS speaks only from a main thread, and an engine that hangs or crashes costs one name.
VOICE = (sys.executable, "-P", "-m", "cardcam.presenting.voice")
LONGEST_NAME = 15  # seconds
MAX_WAITING = 12
NO_VOICE = "No voice is installed, so names are not spoken; add one in the system's speech settings" + (
    ", or install espeak-ng and alsa-utils." if sys.platform == "linux" else "."
)


class Speaker:
    """No call blocks. It never falls far behind, since an object that leaves before its turn is not named."""

    def __init__(self, failed: Callable[[str], object]) -> None:
        """`failed` is called once, on another thread, if there is no voice."""
        self._failed = failed
        self._waiting: dict[int, str] = {}
        self._changed = threading.Condition()
        self._closed = False
        self._voice: subprocess.Popen[bytes] | None = None
        threading.Thread(target=self._run, name="cardcam speech", daemon=True).start()

    def announce(self, events: Iterable[Event], title_of: Callable[[str], str] = str) -> None:
        """`title_of` gives the words for a label."""
        with self._changed:
            for event in events:
                if event.kind == "appeared" and event.label and len(self._waiting) < MAX_WAITING:
                    self._waiting[event.number] = spoken(title_of(event.label))
                else:
                    self._waiting.pop(event.number, None)
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            if self._voice:
                self._voice.kill()
            self._changed.notify()

    def _run(self) -> None:
        while not self._closed:
            # It starts before there is anything to say, which hides the time that this takes.
            with subprocess.Popen(
                VOICE, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            ) as voice:
                self._voice = voice
                assert voice.stdout
                if not (self._closed or b"ready" in voice.stdout.readline() or self._closed):
                    self._failed(NO_VOICE)
                    return
                with suppress(subprocess.TimeoutExpired):
                    voice.communicate(self._next().encode(), LONGEST_NAME)
                voice.kill()

    def _next(self) -> str:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed)
            return "" if self._closed else self._waiting.pop(next(iter(self._waiting)))
