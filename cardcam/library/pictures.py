"""Pictures to work on, and what can be done with one of any number type."""

import os
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike

from cardcam.enrolling import transfer
from cardcam.errors import CardcamError
from cardcam.gallery.model import Snapshot
from cardcam.imaging import light
from cardcam.imaging.arrays import Floats, Light, Picture
from cardcam.imaging.given import as_numbers, as_picture, as_pixels, described, is_pillow_image, red_and_blue_exchanged
from cardcam.library.checks import whole_number
from cardcam.reporting.outputs import unwritable
from cardcam.sources import image_file
from cardcam.sources.demo import art

WIDTHS = (16, 4000)  # pixels of a demo card


def demo_card(name: str, width: int = art.WIDTH) -> Picture:
    """One of the demo's cards, as a picture `width` pixels wide and about 1.4 times as high.

    `name` is a card of an ordinary deck, such as "AS", "10H" or "QC", or one of the ten picture cards, which a half
    turn changes: `demo_names` lists both.
    """
    if name not in (*art.DECK_NAMES, *art.PICTURE_NAMES):
        raise CardcamError(f"The demo has no card called {name}; choose one like QH, or {art.PICTURE_NAMES[0]}.")
    return art.card(name, whole_number(width, "width", *WIDTHS)).copy()


def demo_names(*, pictures: bool = False) -> tuple[str, ...]:
    """The names of the demo's 52 playing cards, or of its ten picture cards."""
    return art.PICTURE_NAMES if pictures else art.DECK_NAMES


def from_rgb(image: ArrayLike) -> Floats:
    """An array in red-green-blue order, as scikit-image, imageio and Matplotlib have it, in cardcam's blue-green-red.

    Nothing in an array tells its order, and with red and blue exchanged many cards stay unknown. Alpha stays last,
    and gray as it is. A Pillow image knows its order, and comes out the same with or without this.
    """
    return as_numbers(image, "The image") if is_pillow_image(image) else to_rgb(image)


def to_rgb(picture: ArrayLike) -> Floats:
    """One of cardcam's blue-green-red pictures in red-green-blue order, as Matplotlib's `imshow` expects."""
    return red_and_blue_exchanged(as_numbers(picture, "The picture"))


def to_light(picture: ArrayLike) -> Light:
    """A picture as gray linear light: height × width floats, 1 for white.

    Cameras and files store about the square root of the light (sRGB), and a lens's blur is a convolution only once
    that is undone. Do this before computing the invariants of a photograph.
    """
    if not (codes := as_picture(picture)).size:
        raise CardcamError("The picture is empty; give one with at least one pixel.")
    return light.to_gray(light.to_light(codes))


def snapshot_of(picture: ArrayLike, origin: str = "The picture") -> Snapshot:
    """A snapshot of the object that a picture was taken of. If it has none, the error calls it `origin`."""
    return transfer.snapshot_of(as_pixels(picture), origin)


def read_picture(file: Path | str | bytes, name: str | None = None, *, page: int | None = None) -> Picture:
    """Decode an image file, given by path or content. Errors call the file `name`.

    Transparent parts turn black, or white or gray where black would hide the rim of what shows.
    """
    if not isinstance(file, os.PathLike | str | bytes):
        raise CardcamError(f"The file is {described(file)}; give a picture's path, or the file's bytes.")
    return image_file.read_picture(file, name, page=page)


def write_picture(path: Path | str, picture: ArrayLike) -> None:
    """Save in the format that the suffix names, such as .png or .jpg."""
    suffix = Path(path).suffix if isinstance(path, os.PathLike | str) else ""
    if not (suffix.isascii() and cv2.haveImageWriter(f"picture{suffix}")):
        raise CardcamError("write_picture takes a file name and then a picture; end the name in .png or .jpg.")
    converted = as_picture(picture)
    # Files hold gray, alpha and 16 bits as they are.
    kept = picture if isinstance(picture, np.ndarray) and picture.dtype in (np.uint8, np.uint16) else converted
    try:
        image_file.write_picture(path, kept)
    except OSError as error:
        raise unwritable(Path(path), error) from error
    except cv2.error as error:
        raise CardcamError(f"That format cannot hold this picture; save {path} as PNG, if it is not empty.") from error
