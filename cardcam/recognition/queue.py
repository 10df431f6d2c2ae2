"""The one queue of a frame's work: proposals to examine, and proposers to run."""

import heapq
import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from cardcam.finding.proposal import PLAIN, Proposal
from cardcam.recognition.schedule import FRAME_BUDGET, Schedule

MERE_SHAPE, COVERED = 0.75, 0.25  # the share of its score that a shape keeps, and that a hidden outline loses

Propose = Callable[[], Iterable[Proposal]]


@dataclass(eq=False)
class Batch:
    """The proposals of one proposer, which runs when its turn comes."""

    propose: Propose
    priority: float
    is_search: bool
    """A search's outlines take their places by their own scores. All other proposals take their batch's place."""
    patience: int
    """How many more of its guesses may come to nothing. What is plainly an object is no guess."""
    waiting: int = 1
    """Its entries in the queue."""


class Queue:
    """Yields proposals, the most promising first, until none is left or the budget is spent.

    Searches stop there. Checks of what is known may overdraw by one frame's budget, since a name would go without them.
    """

    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule
        self._entries: list[tuple[float, int, Batch, Proposal | None]] = []
        self._set_aside: list[tuple[float, int, Batch, Proposal | None]] = []
        self._order = itertools.count()
        self._current: Batch | None = None

    def add(self, propose: Propose, priority: float, *, is_search: bool = False) -> Batch:
        batch = Batch(propose, priority, is_search, self._schedule.patience)
        heapq.heappush(self._entries, (-priority, next(self._order), batch, None))
        return batch

    def __iter__(self) -> Iterator[Proposal]:
        while self._entries and self._schedule.budget > -FRAME_BUDGET:
            entry = *_, batch, proposal = heapq.heappop(self._entries)
            if batch.is_search and self._schedule.budget <= 0:
                self._set_aside.append(entry)
                continue
            self._current, batch.waiting = batch, batch.waiting - 1
            if proposal is None:
                for each in batch.propose():
                    batch.waiting += 1
                    heapq.heappush(self._entries, (-_priority(each, batch), next(self._order), batch, each))
            elif batch.patience > 0 or proposal.score > PLAIN:
                yield proposal

    def report(self, *, success: bool) -> None:
        """Say what came of the last proposal."""
        assert self._current
        self._current.patience += 1 if success else -1

    @property
    def left_over(self) -> list[Proposal]:
        return [proposal for *_, proposal in (*self._entries, *self._set_aside) if proposal]


def _priority(proposal: Proposal, batch: Batch) -> float:
    """An outline's score, less for what is covered, so that what lies on top is known when its turn comes."""
    if proposal.hypotheses or not batch.is_search:
        return batch.priority
    if proposal.mask is None:
        return proposal.score * (1 if proposal.is_card else MERE_SHAPE)
    return proposal.score * (1 - COVERED * (1 - proposal.visible))
