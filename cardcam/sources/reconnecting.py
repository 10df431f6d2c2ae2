"""Read on through the outages of a camera or stream."""

import time
from collections.abc import Callable, Iterator

from cardcam.errors import CardcamError
from cardcam.sources.source import Frame, Source, SourceUnavailable

RETRY_SECONDS = (0.25, 0.5, 1.0, 2.0)  # between attempts to reconnect; the last repeats


def retry_seconds(failures: int) -> float:
    return RETRY_SECONDS[min(failures, len(RETRY_SECONDS) - 1)]


def ended(source: Source) -> SourceUnavailable:
    return SourceUnavailable(f"{source.name} has ended the stream; check that it is still on.")


def spells(source: Source, tell: Callable[[str], None]) -> Iterator[Iterator[Frame]]:
    """The frames from one outage to the next, without end if the source has none. Read each spell to its end.

    `tell` hears once of each outage, notice and unreadable picture. A source that never gave a frame raises instead.
    """
    outage: SourceUnavailable | None = None
    failures = 0

    def spell() -> Iterator[Frame]:
        nonlocal outage, failures
        notice = None
        try:
            if outage:
                source.reconnect()
            for frame in _readable_frames(source, tell):
                failures = 0
                if source.notice and source.notice != notice:
                    tell(source.notice)
                notice = source.notice
                yield frame
            outage = None if source.finite else ended(source)
        except SourceUnavailable as error:
            if not source.position:
                raise
            outage = error

    yield spell()
    while outage:
        if not failures:
            tell(f"{outage} Retrying…")
        time.sleep(retry_seconds(failures))
        failures += 1
        yield spell()


def _readable_frames(source: Source, tell: Callable[[str], None]) -> Iterator[Frame]:
    """A bad page costs only itself."""
    while True:
        position = source.position
        try:
            frame = source.read()
        except CardcamError as error:
            if source.position == position:
                raise
            tell(str(error))
            continue
        if frame is None:
            return
        yield frame
