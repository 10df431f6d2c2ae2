"""From what a fit leaves unexplained to one distance, on a scale where 1 is the rejection line."""

import numpy as np

from cardcam.vision.residual import Residual

LIMIT = 1.0
AXIS = 4.0

# Each part is divided by its own limit, set between what two photographs of one card leave and what its nearest
# twin does. The limits on fine structure are given at three sharpnesses: heavy defocus, heavy motion, and none.
SHARPNESS = (0.1, 0.27, 0.8)
DETAIL = np.array([0.115, 0.26, 0.36])  # blur brings twins closer
PATCH = np.array([0.8, 0.84, 0.7])
# What a wholly printed card adds to those. Defocus leaves less of a dense print beside the same noise; and where
# more is left, twins such as two queens differ in one patch only.
DENSE_DETAIL, DENSE_PATCH = np.array([0.135, 0.03, 0]), np.array([0, -0.4, -0.15])
# A solid object shows new sides as it turns, so it never fits as a card does. Its outline tells how far it has
# turned: a flat token whose outline fits well must fit well within it too.
SOLID_RIM, SOLID_PATCH = 0.72, 1.5
SOLID_DETAIL = (0.2, 1.2)  # the limit with a perfect outline, and what each unit of its mismatch adds
TONE, SOLID_TONE = 0.75, 0.36
COLOR, COLOR_PATCH = 0.3, 1.0
CAST = (3.2, 0.9)  # lamps and daylight differ widely from amber to blue, but little from green to magenta
EXCESS_CONTRAST = (1.15, 0.4)  # print stronger than the snapshot's is a larger mark: free up to, then the limit
MISSING = (0.45, 0.25)
HIDDEN = 0.8  # the more is hidden, the better the rest must fit: two thumbs can hide all that tells a 3 from an ace
LEAST_COMPARED = 0.55  # of the print; with more hidden, nothing is named


def detail_distance(detail: float, patch: float, residual: Residual) -> float:
    """A mismatch in fine structure, on a card with the print and the blur of `residual`."""
    density = min(residual.density, 0.5)
    return _worst(
        detail / float(np.interp(residual.sharpness, SHARPNESS, DETAIL + density * DENSE_DETAIL)),
        patch / float(np.interp(residual.sharpness, SHARPNESS, PATCH + density * DENSE_PATCH)),
    )


def shape_distance(residual: Residual, *, is_card: bool) -> float:
    """The part that glare, shadows and a poor fit also raise."""
    if not is_card:
        detail = residual.detail / (SOLID_DETAIL[0] + SOLID_DETAIL[1] * residual.rim)
        return _worst(detail, residual.rim / SOLID_RIM, residual.patch / SOLID_PATCH, residual.tone / SOLID_TONE)
    missing = max(residual.missing - MISSING[0], 0) / MISSING[1]
    excess = max(residual.contrast - EXCESS_CONTRAST[0], 0) / EXCESS_CONTRAST[1]
    return _worst(detail_distance(residual.detail, residual.patch, residual), residual.tone / TONE, excess, missing)


def color_distance(residual: Residual) -> float:
    casts = (abs(change) / limit for change, limit in zip(residual.cast, CAST, strict=True))
    return _worst((residual.color / COLOR) ** 1.25, residual.color_patch / COLOR_PATCH, *casts)


def distance(residual: Residual, *, is_card: bool) -> float:
    unseen = 0 if residual.compared >= LEAST_COMPARED else 2 * LIMIT
    doubt = 1 + HIDDEN * max(1 - residual.compared, 0)
    return _worst(doubt * shape_distance(residual, is_card=is_card), color_distance(residual), unseen)


def _worst(*parts: float) -> float:
    """Close to the largest part, but the others still break ties."""
    return float(sum(part**4 for part in parts) ** 0.25)
