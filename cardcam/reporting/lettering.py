"""Text in any script as pixels. OpenCV draws little but ASCII, and no one font has every character."""

from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from cardcam.imaging.arrays import Mask

LINE_HEIGHT = 1.4  # font sizes
_BASELINE = 1.05  # font sizes from the top
_PADDING = 0.3  # font sizes on either side


@lru_cache(maxsize=512)
def lettering(text: str, size: int) -> Mask:
    """One padded line, 255 where the ink is. A character that no installed font has is spelled as its code."""
    spelled = "".join(letter if _font_file(letter) else f"<{ord(letter):04X}>" for letter in text)
    # One font for the whole line where there is one, which keeps joined and right-to-left scripts in order.
    whole = _font_file(spelled)
    runs = [
        (_font(file, size), "".join(letters))
        for file, letters in groupby(spelled, lambda letter: whole or _font_file(letter))
    ]
    width = sum(font.getlength(run) for font, run in runs) + 2 * _PADDING * size
    image = Image.new("L", (max(round(width), 1), round(LINE_HEIGHT * size)))
    x = _PADDING * size
    for font, run in runs:
        ImageDraw.Draw(image).text((x, _BASELINE * size), run, fill=255, font=font, anchor="ls")
        x += font.getlength(run)
    return np.asarray(image)


@lru_cache(maxsize=64)
def _font(file: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, size)


@lru_cache(maxsize=4096)
def _font_file(text: str) -> str | None:
    """A font that has all these characters: Matplotlib's own, which is always there, or else an installed one."""
    import matplotlib

    bundled = str(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans-Bold.ttf"))
    if _has_all(bundled, text):
        return bundled
    return next((file for file in _installed_fonts() if _has_all(file, text)), None)


def _has_all(file: str, text: str) -> bool:
    from matplotlib.ft2font import FT2Font

    try:
        face = FT2Font(file)
    except (OSError, RuntimeError):
        return False
    return face.scalable and all(face.get_char_index(ord(letter)) for letter in text)


@cache
def _installed_fonts() -> list[str]:
    from matplotlib.font_manager import findSystemFonts

    # macOS's LastResort claims every character, and draws each as a box.
    files = [file for file in findSystemFonts() if "LastResort" not in file]
    return sorted(files, key=lambda file: ("Sans" not in file, "Mono" in file, "Bold" not in file, file))
