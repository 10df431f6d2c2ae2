"""The one interface that every source has."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from cardcam.vision.arrays import Picture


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


class Source(ABC):
    """Yields frames, synchronously. Opening and reading may block, and raise CardcamError."""

    name: str
    """For people; never holds a password."""

    @abstractmethod
    def read(self) -> Frame | None:
        """The next frame, or None at the end."""

    @abstractmethod
    def close(self) -> None: ...

    def __iter__(self) -> Iterator[Frame]:
        return iter(self.read, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
