"""Put right a run of names that is off by one, as after a missed or an extra card."""

import itertools
from collections.abc import Sequence

from cardcam.gallery.model import Gallery


def shifted_names(gallery: Gallery, run: Sequence[str], step: int) -> tuple[dict[str, str], str]:
    """Each class of the run takes the next name in it, or with a `step` of −1 the one before.

    That leaves the class at one end without a name. It gets a stand-in, which is returned with the new names.
    """
    spare = next(name for number in itertools.count(1) if (name := f"Unnamed {number}") not in gallery.by_name)
    ordered = list(run)[::step]
    return dict(zip(ordered, [*ordered[1:], spare], strict=True)), spare
