"""The one interface that every source has."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from cardcam.errors import CardcamError
from cardcam.imaging.arrays import Picture


class SourceUnavailable(CardcamError):
    """A camera or stream that gives no frames now, but may later."""


@dataclass(frozen=True, eq=False)
class Frame:
    picture: Picture
    """Upright and at full size. Nobody writes to it."""
    source: str
    """The file, camera or stream that it came from; never holds a password."""
    index: int
    """Counts from 0 within that source."""
    captured: float
    """`time.perf_counter()` when it was decoded."""
    moving: bool
    """Whether it continues the frame before it, so that tracking applies. Stills are judged one by one."""
    played: float | None = None
    """Seconds into a video or the demo, however fast it is read."""

    @property
    def seconds(self) -> float:
        """When it happened, by the source's own clock."""
        return self.captured if self.played is None else self.played


class Source(ABC):
    """Yields frames, synchronously. Opening and reading may block, and raise CardcamError."""

    name: str
    """For people; never holds a password."""
    live: bool = False
    """Whether it is a camera or stream, which does not wait for its reader and may come back after a failure."""
    finite: bool = True
    """Whether it has an end. For a camera or a true stream, running out of frames is a failure."""
    fps: float | None = None
    """The rate to play it at. None for stills, and for live sources, which set their own pace."""
    frame_seconds: float | None = None
    """How long the frame that was read last stays on show, where a video states that."""
    length: int | None = None
    """How many frames there are, if it can `seek`. A video's count is an estimate until its end is reached."""
    position: int = 0
    """Which frame `read` gives next, counting from 0."""
    warning: str | None = None
    """What the user should know once `read` has given None, such as that the video is cut off."""
    notice: str | None = None
    """What the user should know while frames still come, such as that they are all the same."""

    @abstractmethod
    def read(self) -> Frame | None:
        """The next frame, or None at the end."""

    @abstractmethod
    def close(self) -> None: ...

    def seek(self, position: int) -> None:
        """Make `read` give this frame next. Only a source with a `length` can."""
        raise NotImplementedError

    def reconnect(self) -> None:
        """Open a live source again, with the same settings, after it failed or ended."""
        raise NotImplementedError

    def __iter__(self) -> Iterator[Frame]:
        return iter(self.read, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
