"""The soft sound of a card being counted, and classes' own sounds."""

import inspect
import time
from collections.abc import Generator
from typing import Any

import miniaudio
import numpy as np

from cardcam.errors import CardcamError
from cardcam.progress import Progress, unwatched

RATE = 44_100  # samples a second
SECONDS = 0.2
PITCH = 880  # hertz
LOUDNESS = 0.15
_BUFFER = 100  # milliseconds; it is filled from Python, which other threads may keep busy


def samples() -> bytes:
    """Signed 16-bit: a note that swells for 5 ms, so that it does not click, and dies away."""
    times = np.arange(round(RATE * SECONDS)) / RATE
    swell = np.minimum(times / 0.005, 1) * (1 - times / SECONDS) ** 3
    return bytes((LOUDNESS * 32767 * swell * np.sin(2 * np.pi * PITCH * times)).astype(np.int16))


def chime() -> None:
    """Blocks until it has sounded."""
    _sound(miniaudio.stream_raw_pcm_memory(samples(), 1, 2), 1, unwatched)


def play(content: bytes, progress: Progress = unwatched) -> None:
    """Play a sound file. It blocks until the end, or until `progress` cancels it."""
    try:
        _sound(miniaudio.stream_memory(content, nchannels=2, sample_rate=RATE), 2, progress)
    except miniaudio.DecodeError as error:
        raise CardcamError("This class's sound cannot be played; choose another on the Gallery page.") from error


def _sound(stream: Generator[Any, int, None], channels: int, progress: Progress) -> None:
    try:
        with miniaudio.PlaybackDevice(nchannels=channels, sample_rate=RATE, buffersize_msec=_BUFFER) as device:
            device.start(stream)
            while device.running and inspect.getgeneratorstate(stream) != inspect.GEN_CLOSED:
                progress(0, 0)
                time.sleep(_BUFFER / 2000)
            time.sleep(2 * _BUFFER / 1000)
    except miniaudio.MiniaudioError as error:
        raise CardcamError("No sound can be played; check the system's sound output.") from error
