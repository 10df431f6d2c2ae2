"""The one queue of a frame's work: proposals to examine, and proposers to run."""

import heapq
import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from cardcam.finding.proposal import PLAIN, Proposal
from cardcam.recognition.schedule import FRAME_BUDGET, Schedule
from cardcam.stopwatch import stage

MERE_SHAPE, COVERED = 0.75, 0.25  # the share of its score that a shape keeps, and that a hidden outline loses

Propose = Callable[[], Iterable[Proposal]]


@dataclass(eq=False)
class Batch:
    """The proposals of one proposer, which runs when its turn comes."""

    propose: Propose
    priority: float
    needs: float | None
    """The budget that a search must find left, to be begun. None for a check of something known."""
    patience: int
    """How many more of its guesses may come to nothing. What is plainly an object is no guess."""
    waiting: int = 1
    """Its entries in the queue."""
    has_run: bool = False
    has_succeeded: bool = False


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

    def add(self, propose: Propose, priority: float, *, needs: float | None = None) -> Batch:
        batch = Batch(propose, priority, needs, self._schedule.patience)
        heapq.heappush(self._entries, (-priority, next(self._order), batch, None))
        return batch

    def __iter__(self) -> Iterator[Proposal]:
        while self._entries and self._schedule.budget > -FRAME_BUDGET:
            entry = *_, batch, proposal = heapq.heappop(self._entries)
            if batch.needs is not None and self._schedule.budget <= (0 if proposal else batch.needs):
                self._set_aside.append(entry)
                continue
            self._current, batch.waiting = batch, batch.waiting - 1
            if proposal is None:
                self._run(batch)
            elif batch.patience > 0 or proposal.score >= PLAIN:
                yield proposal

    @stage("propose")
    def _run(self, batch: Batch) -> None:
        batch.has_run = True
        for each in batch.propose():
            batch.waiting += 1
            heapq.heappush(self._entries, (-_priority(each, batch), next(self._order), batch, each))

    def report(self, proposal: Proposal, *, success: bool) -> None:
        """Say what came of the last proposal."""
        assert self._current
        self._current.has_succeeded |= success
        self._current.patience += 1 if success else -(proposal.score < PLAIN)

    @property
    def left_over(self) -> list[Proposal]:
        return [proposal for *_, proposal in (*self._entries, *self._set_aside) if proposal]


def _priority(proposal: Proposal, batch: Batch) -> float:
    """Its batch's priority, unless it is an outline that a search has found.

    That gets its score, less for what is covered, so that what lies on top is known when its turn comes.
    """
    if proposal.hypotheses or batch.needs is None or not proposal.score:
        return batch.priority
    if proposal.mask is None:
        return proposal.score * (1 if proposal.is_card else MERE_SHAPE)
    return proposal.score * (1 - COVERED * (1 - proposal.visible))
