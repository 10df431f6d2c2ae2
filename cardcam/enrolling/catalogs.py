"""A catalog's scans share one size. A sample tells that size, and the rest need no search for their subject.

That search is most of the cost of an import, and now and then takes a scan's art panel for the object.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from cardcam.enrolling.exported import read_sample
from cardcam.enrolling.file_snapshots import Size
from cardcam.enrolling.labelled import ListedPicture
from cardcam.enrolling.subject import main_object
from cardcam.enrolling.transparent import is_scan
from cardcam.errors import CardcamError
from cardcam.progress import Progress

SMALLEST_CATALOG = 500  # pictures
SAMPLED = 24
FEWEST_OF_A_SIZE = 8
AGREEMENT = 0.6  # the search misses up to a quarter of a sample of scans, and takes few photographs for one


def scan_sizes(files: Sequence[ListedPicture], progress: Progress) -> frozenset[Size]:
    """The same files give the same answer, so an import that is resumed takes the same snapshots."""
    if len(files) < SMALLEST_CATALOG:
        return frozenset()
    votes: dict[Size, list[bool]] = defaultdict(list)
    for number in range(SAMPLED):
        progress(0, len(files))
        with suppress(CardcamError):  # the import itself names a bad file
            sample = read_sample(files[number * len(files) // SAMPLED])
            if sample.opaque is None and not sample.snapshot:
                found = main_object(sample.picture)
                votes[sample.picture.shape].append(found is not None and is_scan(sample.picture, found))
    return frozenset(
        size for size, scans in votes.items() if len(scans) >= FEWEST_OF_A_SIZE and sum(scans) >= AGREEMENT * len(scans)
    )
