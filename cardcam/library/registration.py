"""Registration by moment invariants, after Almoosa, Bae and Juang."""

import numpy as np
from numpy.typing import ArrayLike

from cardcam.imaging.arrays import Picture
from cardcam.imaging.given import as_numbers, as_picture
from cardcam.invariants import register as corners


def register(reference: ArrayLike, moved: ArrayLike) -> corners.Registration:
    """Find the homography between two images of one scene.

        (x′, y′, w′) = matrix · (x, y, 1)

    takes the reference's pixel (x, y) to (x′ / w′, y′ / w′) in the moved image. Harris corners are described by the
    moment invariants of discs around them, matched in a space that LDA learns from degraded copies, and sifted by
    RANSAC.

    Parameters
    ----------
    reference, moved : (height, width) or (height, width, 3) arrays
        Gray or blue-green-red, on any scale of values. Their sizes may differ.

    Returns
    -------
    Registration
        `matrix` is 3 × 3. `reference_points` and `moved_points` are the n × 2 matches that agree with it, `residual`
        their mean error in pixels, and `agreement` the share of the overlap's detail that lines up.

    Limits
    ------
    The scene must be flat or far away, and each image at least 48 pixels a side, with a dozen corners in common.
    With no trustworthy answer, it raises CardcamError and says why.
    """
    return corners.register(_stretched(reference), _stretched(moved))


def _stretched(image: ArrayLike) -> Picture:
    """Matching ignores gain and offset, so measurements in any unit can be spread over the 8 bits."""
    values = as_numbers(image, "The image")
    if values.dtype == np.uint8 or not values.size:
        return as_picture(values)
    above = values.astype(np.float64) - values.min()
    return as_picture(above / (above.max() or 1))
