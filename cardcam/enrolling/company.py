"""What the other pictures of an import say of one that is in doubt.

Among a catalog's scans it is one more scan, and no reason to fetch the backbone. Among a shop's products, a square one
is a box.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cardcam.enrolling.exported import read_sample
from cardcam.enrolling.file_snapshots import Size
from cardcam.enrolling.labelled import ListedPicture
from cardcam.enrolling.subject import Doubt, flat_guess
from cardcam.enrolling.transparent import is_scan
from cardcam.errors import CardcamError

SAMPLED, FEWEST_ALIKE = 12, 4
LIKE_SIZE = 1.4  # a ratio


class _Sampled(NamedTuple):
    size: Size
    is_scan: bool
    is_product: bool


class Company:
    """The pictures of one import. A sample of them is read when it is first needed."""

    def __init__(self, files: Sequence[ListedPicture]) -> None:
        self._files = files[:: len(files) // SAMPLED + 1]
        self._enough = max(FEWEST_ALIKE, len(self._files) / 2)

    def has_scans_like(self, size: Size) -> bool:
        """Whether most of them are scans, and some of about this size."""
        sizes = [each.size for each in self._sample if each.is_scan]
        return len(sizes) >= self._enough and bool(
            np.abs(np.log(np.divide(sizes, size))).max(axis=1).min() < np.log(LIKE_SIZE)
        )

    @property
    def is_a_shops(self) -> bool:
        """Whether most of them show a solid thing on painted white."""
        return sum(each.is_product for each in self._sample) >= self._enough

    @cached_property
    def _sample(self) -> list[_Sampled]:
        sample = []
        for file in self._files:
            with suppress(CardcamError, OSError):  # the import itself names a bad file
                picture = read_sample(file).picture
                guess = flat_guess(picture)
                if guess.found and guess.doubt is Doubt.NONE:
                    sample.append(_Sampled(picture.shape, is_scan(picture, guess.found), guess.found.solid))
        return sample
