"""What there is to do in one frame: the tracks to check and the searches to run, in one queue."""

from collections.abc import Iterator, Sequence
from functools import partial

from cardcam.finding.outlines import DOUBTFUL
from cardcam.finding.proposal import PLAIN, Proposal
from cardcam.imaging.arrays import Mask
from cardcam.recognition import checks
from cardcam.recognition.detection import Detection
from cardcam.recognition.proposers import LARGE, PROPOSERS, Proposer
from cardcam.recognition.queue import Batch, Queue
from cardcam.recognition.scene import Scene
from cardcam.recognition.schedule import beside
from cardcam.recognition.track import Track
from cardcam.recognition.tracker import Tracker

# Priorities. A track that could not be followed waits until it is known what may have come to lie on it.
FOLLOWED, DISTURBED, COVERED, INSET, UNCOVERED = 2.0, 0.7, 0.6, 0.48, 0.25
SECOND_LOOK = 12  # the budget that must be left for it
OVERDUE = 30  # frames that a proposer may be passed over, for each second that it rests
NEXT = 1e-6


class Agenda:
    """Yields the proposals that are worth examining, the most promising first, while the budget lasts."""

    def __init__(self, scene: Scene, tracker: Tracker, followed: Sequence[Track], due: Sequence[Track]) -> None:
        """`followed` and `due` are what `Tracker.follow` gave."""
        self._scene, self._tracker, self._followed = scene, tracker, followed
        self._queue = Queue(scene.schedule)
        self._checks = {track: self._add_checks(track) for track in due}
        self._searches = {each: self._add_search(each) for each in self._due_proposers()}

    def __iter__(self) -> Iterator[Proposal]:
        return (proposal for proposal in self._queue if not self._scene.is_explained(proposal))

    def note(self, detection: Detection) -> None:
        """Take what came of the last proposal."""
        self._scene.add(detection)
        self._queue.report(detection.proposal, success=detection.is_fitted)
        if detection.is_piece and detection.name is not None:
            self._queue.add(partial(checks.uncovered, self._scene, detection), UNCOVERED, needs=SECOND_LOOK)
        proposal = detection.proposal
        was_tried = detection.contest and detection.contest.shortlist.hypotheses and not detection.is_put_off
        if was_tried and detection.name is None and proposal.is_card and proposal.mask:
            looks = {checks.cut_by_the_frame: proposal.score > DOUBTFUL, checks.inset: proposal.score > PLAIN}
            for look in filter(looks.get, looks):
                self._queue.add(partial(look, self._scene, detection), INSET, needs=SECOND_LOOK)

    def carried_over(self) -> list[Detection]:
        """The objects that were not examined: they keep their earlier reading, or are only outlined for now."""
        unchecked = [each for each in self._followed if each not in self._checks or self._checks[each][1].waiting]
        size = self._scene.pyramid.size
        outlined = [Detection.of(each, size).unread() for each in self._queue.left_over if each.score > PLAIN]
        return [*(each.detection for each in unchecked), *outlined]

    def close(self, chosen: Sequence[Detection]) -> None:
        """Remember what the searches have seen. One that did not finish is due again, once it has rested."""
        where = self._beside_named(chosen)
        for proposer, batch in self._searches.items():
            last = self._scene.schedule.last_runs[proposer.name]
            last.passed_over = 0 if batch.has_run else last.passed_over + 1
            if batch.has_run:
                last.seconds, last.in_vain = self._tracker.seconds, 0 if batch.has_succeeded else last.in_vain + 1
            if not batch.waiting:
                last.renew(self._scene.pyramid, where)

    def _add_checks(self, track: Track) -> list[Batch]:
        """Queue the ways of confirming a track, each for the case that the one before fails."""
        first = FOLLOWED + track.change if track.is_followed or track.detection.name is None else DISTURBED
        ways = {checks.by_outline: first, checks.by_template: first - NEXT, checks.by_corners: COVERED}
        return [self._queue.add(partial(way, self._scene, track), priority) for way, priority in ways.items()]

    def _add_search(self, proposer: Proposer) -> Batch:
        """One that has often been passed over goes first, or clutter could use up every frame's budget."""
        propose = partial(proposer.propose, self._scene)
        if self._scene.schedule.last_runs[proposer.name].passed_over > OVERDUE * proposer.seconds[0]:
            return self._queue.add(propose, FOLLOWED - NEXT)
        return self._queue.add(propose, proposer.priority, needs=proposer.needs)

    def _due_proposers(self) -> Iterator[Proposer]:
        """Those that have rested, and for which something has changed; and the quick ones, if a name is lost."""
        where = self._beside_named([each.detection for each in self._followed])
        flat = (each for each in self._tracker.in_view if not each.place.solid)
        is_lost = any(each.name is not None and each not in self._followed for each in flat)
        may_wait = not self._tracker.live or self._tracker.is_frozen
        for proposer in (each for each in PROPOSERS if may_wait or each.is_ready(self._scene)):
            last = self._scene.schedule.last_runs[proposer.name]
            rest = proposer.seconds[min(last.in_vain, len(proposer.seconds) - 1)]
            has_rested = self._tracker.seconds - last.seconds >= rest or (proposer in LARGE and not self._followed)
            if (is_lost and proposer.priority > PLAIN) or (has_rested and last.is_outdated(self._scene.pyramid, where)):
                yield proposer

    def _beside_named(self, detections: Sequence[Detection]) -> Mask:
        """Most of a covered card's outline shows other things, which may change."""
        named = [each.found.outline for each in detections if each.name is not None and not each.is_piece]
        return beside(named, self._scene.pyramid.size)
