"""Among a catalog's scans, a picture that the search doubts is one more scan, and no reason to fetch the backbone."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from cardcam.enrolling.exported import read_sample
from cardcam.enrolling.file_snapshots import Size
from cardcam.enrolling.labelled import ListedPicture
from cardcam.enrolling.subject import Doubt, flat_guess
from cardcam.enrolling.transparent import is_scan
from cardcam.errors import CardcamError

SAMPLED, FEWEST_SCANS = 12, 4
LIKE_SIZE = 1.4  # a ratio


class Company:
    """The pictures of one import. A sample of them is read when it is first needed."""

    def __init__(self, files: Sequence[ListedPicture]) -> None:
        self._sample = files[:: len(files) // SAMPLED + 1]

    def has_scans_like(self, size: Size) -> bool:
        """Whether most of them are scans, and some of about this size."""
        is_catalog = len(self._scan_sizes) >= max(FEWEST_SCANS, len(self._sample) / 2)
        return is_catalog and bool(
            np.abs(np.log(np.divide(self._scan_sizes, size))).max(axis=1).min() < np.log(LIKE_SIZE)
        )

    @cached_property
    def _scan_sizes(self) -> list[Size]:
        sizes = []
        for file in self._sample:
            with suppress(CardcamError, OSError):  # the import itself names a bad file
                picture = read_sample(file).picture
                guess = flat_guess(picture)
                if guess.found and guess.doubt is Doubt.NONE and is_scan(picture, guess.found):
                    sizes.append(picture.shape)
        return sizes
