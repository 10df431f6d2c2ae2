"""Harris corners, and the discs around them that moment invariants describe. Pictures are gray float32, 0 to 1."""

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Points
from cardcam.invariants.moments import ami_roots, hu_roots

_HARRIS_K = 0.04
_GRADIENT_SIGMA = 1.0  # pixels
_WINDOW_SIGMA = 1.5  # pixels; OpenCV's own Harris sums over a square, whose answer changes as the picture turns
_FAINTEST = 1e-11  # the response to a corner with about two 8-bit codes of contrast
_REMAP_ROWS = 30_000  # OpenCV refuses maps with more than 32,767 rows


def harris_corners(gray: Floats, count: int, *, spacing: float, border: int) -> Points:
    """Up to `count` corners, strongest first, to a fraction of a pixel, `spacing` apart and `border` from the edge."""
    smooth = cv2.GaussianBlur(gray, (0, 0), _GRADIENT_SIGMA)
    dx, dy = (cv2.Scharr(smooth, -1, *axis, scale=1 / 32) for axis in ((1, 0), (0, 1)))
    xx, xy, yy = (cv2.GaussianBlur(product, (0, 0), _WINDOW_SIGMA) for product in (dx * dx, dx * dy, dy * dy))
    response = np.asarray(xx * yy - xy * xy - _HARRIS_K * (xx + yy) ** 2)

    peaks = (response == cv2.dilate(response, np.ones((3, 3)))) & (response > _FAINTEST)
    y, x = np.array(np.nonzero(peaks[border:-border, border:-border])) + border
    taken = np.zeros(gray.shape, np.uint8)
    kept: list[int] = []
    for index in np.argsort(-response[y, x], kind="stable"):
        if len(kept) < count and not taken[y[index], x[index]]:
            kept.append(index)
            cv2.circle(taken, (int(x[index]), int(y[index])), round(spacing), (1,), cv2.FILLED)
    y, x = y[kept], x[kept]

    def summit(before: Floats, after: Floats) -> Floats:
        """Of the parabola through a peak and its two neighbors."""
        return np.asarray((after - before) / np.maximum(2 * (2 * response[y, x] - before - after), 1e-30))

    across, down = summit(response[y, x - 1], response[y, x + 1]), summit(response[y - 1, x], response[y + 1, x])
    return np.column_stack([x + across, y + down])


def squares(gray: Floats, centers: Points, radius: int, *, angle: float = 0.0, scale: float = 1.0) -> Floats:
    """The n squares, 2·radius + 1 wide, around `centers` once the picture is turned by `angle` degrees and scaled."""
    side = 2 * radius + 1
    grid = np.dstack(np.meshgrid(*[np.arange(-radius, radius + 1)] * 2))
    offsets = grid @ cv2.getRotationMatrix2D((0, 0), angle, 1 / scale)[:, :2]
    places = (centers[:, None, None] + offsets).astype(np.float32).reshape(-1, side, 2)
    parts = [
        cv2.remap(gray, part[..., 0], part[..., 1], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
        for part in np.array_split(places, len(places) // _REMAP_ROWS + 1)
    ]
    return np.concatenate(parts).reshape(-1, side, side)


def disc_mask(radius: int) -> Floats:
    """1 inside and 0 outside, with a soft rim, without which the pixel grid would show in the moments."""
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    return np.asarray(np.clip(radius + 0.5 - np.hypot(x, y), 0, 1), np.float32)


def ami_and_hu(discs: Floats) -> Floats:
    """15 invariants. Hu's see the stretch and the handedness that AMIs ignore, so together they match better."""
    return np.concatenate([ami_roots(discs), hu_roots(discs)], axis=-1)
