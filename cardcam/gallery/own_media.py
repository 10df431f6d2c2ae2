"""A class's own picture and sound: from a user's file to what the gallery keeps."""

import io
import re
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from cardcam.errors import CardcamError, unopenable
from cardcam.gallery.attachments import Attachment
from cardcam.imaging.arrays import Picture
from cardcam.sources.image_file import open_image, picture_of

MAX_PICTURE_SIDE = 900  # pixels; even raw and with transparency, that fits in one value of the file
MAX_SOUND_BYTES = 3 * 2**20
SOUND_SUFFIXES = (".wav", ".mp3", ".ogg", ".flac")
_JPEG_QUALITY = 90
_KINDS = (
    (rb"\x89PNG", "image/png", ".png"),
    (rb"\xff\xd8\xff", "image/jpeg", ".jpg"),
    (rb"RIFF", "audio/wav", ".wav"),
    (rb"OggS", "audio/ogg", ".ogg"),
    (rb"fLaC", "audio/flac", ".flac"),
    (rb"ID3|\xff[\xe0-\xff]", "audio/mpeg", ".mp3"),
)


def own_picture(path: Path) -> Attachment:
    """Scaled down and encoded anew, which leaves its metadata behind. Transparency stays."""
    with open_image(path) as image:
        alpha = np.asarray(image.convert("RGBA").getchannel("A")) if image.has_transparency_data else None
        kept = Image.fromarray(cv2.cvtColor(picture_of(image), cv2.COLOR_BGR2RGB))
    if alpha is not None:
        kept.putalpha(Image.fromarray(alpha))
    kept.thumbnail((MAX_PICTURE_SIDE, MAX_PICTURE_SIDE))
    kept.save(content := io.BytesIO(), "JPEG" if alpha is None else "PNG", quality=_JPEG_QUALITY)
    return Attachment.of(content.getvalue())


def decoded_picture(picture: Attachment) -> Picture:
    """What is transparent is black."""
    with open_image(picture.content(), "The class's picture") as image:
        return picture_of(image)


def own_sound(path: Path) -> Attachment:
    """The file as it is, once it is known to play."""
    import miniaudio

    try:
        with path.open("rb") as file:
            content = file.read(MAX_SOUND_BYTES + 1)
    except OSError as error:
        raise unopenable(path, error) from error
    if len(content) > MAX_SOUND_BYTES:
        raise CardcamError(f"{path} is larger than {MAX_SOUND_BYTES // 2**20} MB; shorten it, or save it as MP3.")
    try:
        if not (media_type(content).startswith("audio") and next(miniaudio.stream_memory(content), None)):
            raise miniaudio.DecodeError
    except miniaudio.MiniaudioError as error:
        raise CardcamError(f"{path} is no sound that can be played; use WAV, MP3, Ogg Vorbis or FLAC.") from error
    return Attachment.of(content)


def media_type(content: bytes) -> str:
    """By its first bytes."""
    return next((kind for start, kind, _ in _KINDS if re.match(start, content)), "application/octet-stream")


def media_suffix(content: bytes) -> str:
    return next((suffix for start, _, suffix in _KINDS if re.match(start, content)), ".bin")
