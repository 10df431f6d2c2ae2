"""Small snapshots and pictures, the same on every run."""

import io
import wave

import cv2
import numpy as np

from cardcam.gallery.model import Snapshot


def snapshot(seed, side=24):
    pixels = np.random.default_rng(seed).integers(0, 256, (side, side, 3), np.uint8)
    return Snapshot.of(pixels, np.array([[4, 4], [side - 4, 4], [side - 4, side - 4], [4, side - 4]]))


def card_photo(seed):
    """A white card with colored blocks, on a dark table."""
    blocks = np.random.default_rng(seed).integers(40, 256, (5, 4, 3), np.uint8)
    picture = np.full((180, 240, 3), 20, np.uint8)
    picture[34:146, 80:160] = 235
    picture[45:135, 88:152] = cv2.resize(blocks, (64, 90), interpolation=cv2.INTER_NEAREST)
    return picture


def encoded(picture, suffix=".png"):
    return cv2.imencode(suffix, picture)[1].tobytes()


def wav(seconds=0.1):
    """Noise."""
    with wave.open(content := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(np.random.default_rng(0).bytes(round(16_000 * seconds)))
    return content.getvalue()


def save(path, picture):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encoded(picture, path.suffix.lower()))
    return path


def digests(gallery):
    """[(name, [digest, ...]), ...] in the gallery's order."""
    return [(entry.name, [snapshot.digest for snapshot in entry.snapshots]) for entry in gallery.classes]
