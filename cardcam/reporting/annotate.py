"""Draw a result on its picture."""

import cv2
import numpy as np

from cardcam.imaging.arrays import Picture
from cardcam.recognition.result import RecognizedObject, Result
from cardcam.reporting.lettering import lettering

# Blue-green-red. Sky blue and orange stay apart in every common kind of color blindness.
NAMED_COLOR = (233, 180, 86)
UNKNOWN_COLOR = (0, 159, 230)
NOTE_COLOR = (235, 235, 235)
_TEXT_SIZE = 1 / 48  # of the picture's longer side
_MIN_TEXT_SIZE = 12  # pixels


def annotate(picture: Picture, result: Result) -> Picture:
    """A copy with each object's outline, label and estimated blur."""
    canvas = picture.copy()
    size = max(round(_TEXT_SIZE * max(picture.shape[:2])), _MIN_TEXT_SIZE)
    for recognized in result.objects:
        outline = recognized.found.outline.round().astype(np.int32)
        cv2.polylines(canvas, [outline], True, _color(recognized), max(size // 8, 2), cv2.LINE_AA)
    # Tags go on last, so that no neighbor's outline crosses one.
    for recognized in result.objects:
        x, top = recognized.found.center[0], float(recognized.found.outline[:, 1].min())
        _draw_tag(canvas, caption(recognized), x, top, size, _color(recognized))
    if note := result.advice or ("" if result.objects else "no object"):
        _draw_tag(canvas, note, canvas.shape[1] / 2, canvas.shape[0] - size / 2, size, NOTE_COLOR)
    return canvas


def caption(recognized: RecognizedObject) -> str:
    """Such as "Q♥", "unknown" or "Q♥ (motion 25%)"."""
    blur = recognized.verdict.blur
    return (recognized.label or "unknown") + (f" ({blur})" if blur and blur.kind != "sharp" else "")


def _color(recognized: RecognizedObject) -> tuple[int, int, int]:
    return NAMED_COLOR if recognized.label else UNKNOWN_COLOR


def _draw_tag(canvas: Picture, text: str, x: float, bottom: float, size: int, color: tuple[int, int, int]) -> None:
    """Black text on a colored tag, centered on x and kept inside the picture."""
    ink = lettering(text, size)[: canvas.shape[0], : canvas.shape[1]]
    height, width = ink.shape
    left = int(np.clip(x - width / 2, 0, canvas.shape[1] - width))
    top = int(np.clip(bottom - height, 0, canvas.shape[0] - height))
    canvas[top : top + height, left : left + width] = (1 - ink[..., None] / 255) * color
