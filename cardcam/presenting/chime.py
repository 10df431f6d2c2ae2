"""The soft sound of a card being counted."""

import time

import miniaudio
import numpy as np

from cardcam.errors import CardcamError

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


def play() -> None:
    """Blocks until it has sounded."""
    stream = miniaudio.stream_raw_pcm_memory(samples(), 1, 2)
    try:
        with miniaudio.PlaybackDevice(nchannels=1, sample_rate=RATE, buffersize_msec=_BUFFER) as device:
            device.start(stream)
            time.sleep(SECONDS + 2 * _BUFFER / 1000)
    except miniaudio.MiniaudioError as error:
        raise CardcamError("No sound can be played; check the system's sound output.") from error
