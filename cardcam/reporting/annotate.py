"""Draw a result on its picture."""

from collections.abc import Sequence

import cv2
import numpy as np

from cardcam.errors import CardcamError
from cardcam.imaging.arrays import Mask, Picture, Points
from cardcam.imaging.given import as_picture, described
from cardcam.recognition.result import RecognizedObject, Result
from cardcam.reporting.labels import Label, Labeller, inlays, lines_of, noted_blur, text_scale
from cardcam.reporting.lettering import lettering
from cardcam.reporting.visibility import FAINT, split_outline
from cardcam.sources.source import Frame

# Blue-green-red. Sky blue and orange stay apart in every common kind of color blindness.
NAMED_COLOR = (233, 180, 86)
UNKNOWN_COLOR = (0, 159, 230)
NOTE_COLOR = (235, 235, 235)
_TEXT_SIZE = 1 / 48  # of the picture's longer side
_MIN_TEXT_SIZE = 12  # pixels


def annotate(picture: Picture | Frame, result: Result, labeller: Labeller | None = None) -> Picture:
    """A copy with each object's outline, label and estimated blur. One `labeller` keeps a video's labels steady."""
    if not isinstance(result, Result):
        raise CardcamError(f"The result is {described(result)}; give the picture, then what `recognize` returned.")
    picture = as_picture(picture.picture if isinstance(picture, Frame) else picture)
    canvas = picture.copy()
    size = max(round(_TEXT_SIZE * max(picture.shape[:2])), _MIN_TEXT_SIZE)
    thickness, (height, width) = max(size // 8, 2), picture.shape[:2]
    _draw_outlines(canvas, result.objects, thickness)
    titles = [result.gallery.title_of(each.label) if each.label else "unknown" for each in result.objects]
    texts = [caption(each, title) for each, title in zip(result.objects, titles, strict=True)]
    outlines = [each.found.outline for each in result.objects]
    scale = text_scale(texts, outlines, size, (width, height))
    text_size = max(round(size * scale), _MIN_TEXT_SIZE)
    inlaid = inlays(titles, outlines, [each.visible for each in result.objects], text_size)
    inks = [
        _condensed(_ink(inlay.lines, inlay.height), inlay.width) if inlay else _ink(lines_of(text), text_size)
        for text, inlay in zip(texts, inlaid, strict=True)
    ]
    labels = [
        Label(each.found.outline, each.covers, (ink.shape[1], ink.shape[0]), each.track, inlay is not None)
        for each, ink, inlay in zip(result.objects, inks, inlaid, strict=True)
    ]
    places = (labeller or Labeller()).place(labels, (width, height))
    for recognized, place in zip(result.objects, places, strict=True):
        if place.leader is not None:
            start, end = place.leader.round().astype(int).tolist()
            cv2.line(canvas, start, end, _color(recognized), max(thickness - 1, 2), cv2.LINE_AA)
            for radius, color in ((2 * thickness + 2, (0, 0, 0)), (2 * thickness, _color(recognized))):
                cv2.circle(canvas, start, radius, color, cv2.FILLED, cv2.LINE_AA)
    # Tags go on last, so that no line crosses one.
    for recognized, ink, place in zip(result.objects, inks, places, strict=True):
        _draw_tag(canvas, ink, place.left, place.top, _color(recognized))
    if note := result.advice or ("" if result.objects else "no object"):
        ink = lettering(note, size)
        _draw_tag(canvas, ink, (width - ink.shape[1]) / 2, height - size / 2 - len(ink), NOTE_COLOR)
    return canvas


def caption(recognized: RecognizedObject, title: str = "") -> str:
    """Such as "Q♥", "unknown" or "Q♥ (motion 25%)"."""
    blur = noted_blur(recognized)
    return (title or recognized.label or "unknown") + (f" ({blur})" if blur else "")


def _color(recognized: RecognizedObject) -> tuple[int, int, int]:
    return NAMED_COLOR if recognized.label else UNKNOWN_COLOR


def _draw_outlines(canvas: Picture, objects: Sequence[RecognizedObject], thickness: int) -> None:
    def draw(on: Picture, lines: list[Points], recognized: RecognizedObject, width: int) -> None:
        cv2.polylines(
            on, [line.round().astype(np.int32) for line in lines], False, _color(recognized), width, cv2.LINE_AA
        )

    split = [(each, *split_outline(each.found.outline, each.covers)) for each in objects]
    if any(hidden for _, _, hidden in split):
        faint = canvas.copy()
        for each, _, hidden in split:
            draw(faint, hidden, each, max(thickness // 2, 1))
        cv2.addWeighted(faint, FAINT, canvas, 1 - FAINT, 0, canvas)
    for each, shown, _ in split:
        draw(canvas, shown, each, thickness)


def _ink(texts: Sequence[str], size: int) -> Mask:
    lines = [lettering(text, size) for text in texts]
    width = max(line.shape[1] for line in lines)
    return np.vstack([np.pad(line, ((0, 0), (0, width - line.shape[1]))) for line in lines])


def _condensed(ink: Mask, widest: int) -> Mask:
    return cv2.resize(ink, (min(ink.shape[1], widest), len(ink)), interpolation=cv2.INTER_AREA)


def _draw_tag(canvas: Picture, ink: Mask, left: float, top: float, color: tuple[int, int, int]) -> None:
    """Black text on a colored tag. One that is larger than the picture is shrunk, so that it stays whole."""
    room = np.array(canvas.shape[:2])
    if (scale := (room / ink.shape).min()) < 1:
        ink = cv2.resize(ink, [max(int(side * scale), 1) for side in ink.shape[::-1]], interpolation=cv2.INTER_AREA)
    y, x = np.clip((top, left), 0, room - ink.shape).astype(int)
    canvas[y : y + ink.shape[0], x : x + ink.shape[1]] = (1 - ink[..., None] / 255) * color
