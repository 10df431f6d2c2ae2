"""Whether the nearest class is the answer, from this frame's fits and those before it."""

from dataclasses import dataclass

import numpy as np

from cardcam.recognition.methods.verified.distance import LIMIT, color_distance
from cardcam.recognition.methods.verified.fitting import Fit
from cardcam.vision.residual import resemblance, siding

MARGIN = 1.12  # the runner-up must be this many times farther away
STEADY_MARGIN = 1.05  # or this many, on average over several looks
CLOSE_CALL = 1.3  # and if it is not this many, the view must also side with the winner where the two differ
BEATEN_TWIN = 1.5 * LIMIT  # the rejection line for a class that clearly beats its own near twin
TWINS = (0.88, 0.975)  # the resemblance at which a rival begins to count as a twin, and counts fully
HOLD = 1.25 * LIMIT  # the line for a name already given
NEWEST_SHARE = 0.4  # of the running mean, once there are several looks


@dataclass(frozen=True, eq=False)
class Decision:
    distances: dict[int, float]
    """Of each class that was fitted, nearest first: the running mean over the looks."""
    looks: int
    limit: float
    accepted: bool

    @property
    def nearest(self) -> int:
        return next(iter(self.distances))


def decide(fits: dict[int, Fit], earlier: Decision | None) -> Decision:
    """`fits` holds the best fit of at least one class."""
    distances, looks = {owner: fit.distance for owner, fit in fits.items()}, 1
    if earlier and _continues(distances, earlier):
        looks = earlier.looks + 1
        share = max(1 / looks, NEWEST_SHARE)
        distances = {c: share * now + (1 - share) * earlier.distances.get(c, now) for c, now in distances.items()}
    winner, *others = ranked = sorted(distances, key=distances.__getitem__)

    held = looks > 1 and earlier is not None and earlier.accepted and earlier.nearest == winner
    limit = max([HOLD if held else LIMIT, *(_limit_against(fits[winner], fits[other]) for other in others[:2])])
    margin = STEADY_MARGIN if held or looks > 2 else MARGIN
    clear = not others or distances[others[0]] > margin * distances[winner]
    if clear and others and not held and distances[others[0]] < CLOSE_CALL * distances[winner]:
        clear = _is_no_accident(fits[winner], fits[others[0]])
    return Decision({owner: distances[owner] for owner in ranked}, looks, limit, clear and distances[winner] < limit)


def _continues(now: dict[int, float], earlier: Decision) -> bool:
    """Whether the old favorite still fits about as it did. If not, the card was swapped or cleared up: start anew."""
    before, fit = earlier.distances[earlier.nearest], now.get(earlier.nearest, np.inf)
    return fit < 1.15 * min(now.values()) and before / 1.6 < fit < max(LIMIT, 1.4 * before)


def _is_no_accident(best: Fit, rival: Fit) -> bool:
    """Where a camera's tone curve spoils both fits, one twin can win by luck. Then the view lies between the two."""
    by_color = color_distance(rival.residual) > CLOSE_CALL * color_distance(best.residual) + 0.1 * LIMIT
    return by_color or siding(best.residual, rival.residual) > 0.45


def _limit_against(best: Fit, rival: Fit) -> float:
    """The line is low for fear of a twin that was never enrolled. Beating one that was answers much of that fear."""
    if not best.alignment.target.is_card or best.distance < 0.9 * LIMIT or color_distance(best.residual) > 0.9 * LIMIT:
        return LIMIT
    if color_distance(rival.residual) > LIMIT or siding(best.residual, rival.residual) < 0.25:
        return LIMIT
    return float(np.interp(resemblance(best.residual, rival.residual), TWINS, (LIMIT, BEATEN_TWIN)))
