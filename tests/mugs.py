"""A drawn mug with three different sides, which can be turned on a table."""

from functools import cache

import cv2
import numpy as np

from cardcam.sources.demo import art
from tests.scenes import wood

HEIGHT, RADIUS = 190, 80
STRIPES = 120  # degrees


@cache
def _glaze(color):
    """All the way around: a bird, stripes and dots."""
    panels = [np.full((HEIGHT, 170, 3), color, np.uint8) for _ in range(3)]
    panels[0][35:165, 35:135] = cv2.resize(art.card(art.PICTURE_NAMES[0])[40:-40, 40:-40], (100, 130))
    panels[1][np.arange(HEIGHT) // 16 % 2 == 0] = 240
    panels[2][:] = 30, 200, 240
    for y, x in np.ndindex(5, 4):
        cv2.circle(panels[2], (25 + 40 * x, 20 + 38 * y), 11, (40, 40, 40), -1, cv2.LINE_AA)
    return np.hstack(panels)


def with_mug(picture=None, center=(320, 240), degrees=0, color=(170, 70, 20)):
    picture, (x, y) = np.array(wood() if picture is None else picture), center
    rows, columns = np.indices(picture.shape[:2], np.float32)
    around = np.arcsin(np.clip((columns - x) / RADIUS, -1, 1))
    down = rows - y + HEIGHT / 2 - 22 * np.cos(around)
    glaze, top = _glaze(color), (x, y - HEIGHT // 2)
    along = ((around + np.radians(degrees + 60)) / (2 * np.pi) % 1 * glaze.shape[1]).astype(np.float32)
    light = 0.35 + 0.65 * np.cos(around + 0.4).clip(0)
    body = cv2.remap(glaze, along, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP) * light[..., None]
    cv2.ellipse(picture, (x + RADIUS, y + 5), (48, 58), 0, -95, 95, color, 20, cv2.LINE_AA)
    shows = (np.abs(columns - x) < RADIUS) & (down >= 0) & (down < HEIGHT)
    picture[shows] = body[shows]
    cv2.ellipse(picture, top, (RADIUS, 22), 0, 0, 360, (230, 230, 230), -1, cv2.LINE_AA)
    cv2.ellipse(picture, top, (RADIUS - 8, 16), 0, 0, 360, (25, 40, 70), -1, cv2.LINE_AA)
    return picture
