"""What a benchmark is given, and what it answers."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Plan:
    short: bool
    """Small sizes and few repeats: enough to see that everything runs, too few to quote."""
    scratch: Path
    chart: Path
    baseline: Path | None = None
    """A checkout of another version of cardcam."""
    pictures: Sequence[Sequence[Path]] = ()
    """Pairs: what to enroll, and a folder of labelled pictures of it."""

    def size(self, full: int, short: int) -> int:
        return short if self.short else full


@dataclass(frozen=True)
class Figure:
    measure: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    detail: str = ""

    @property
    def met(self) -> bool:
        return (self.at_most is None or self.value <= self.at_most) and (
            self.at_least is None or self.value >= self.at_least
        )

    def cells(self) -> list[str]:
        bounds = (("≤", self.at_most), ("≥", self.at_least))
        target = ", ".join(f"{sign} {self._amount(bound)}" for sign, bound in bounds if bound is not None)
        measured = self._amount(self.value) + (f" ({self.detail})" if self.detail else "")
        return [self.measure, measured, target, "" if not target else "yes" if self.met else "**no**"]

    def _amount(self, value: float) -> str:
        number = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
        return number + ("" if self.unit in ("×", "%") else " ") + self.unit


@dataclass(frozen=True)
class Findings:
    figures: list[Figure] = field(default_factory=list)
    text: str = ""
    """Markdown to print below the table of figures."""


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])


def timed(work: Callable[..., T], *arguments: object) -> tuple[T, float]:
    """The answer, and the milliseconds that it took by the clock on the wall."""
    start = time.perf_counter()
    return work(*arguments), 1000 * (time.perf_counter() - start)
