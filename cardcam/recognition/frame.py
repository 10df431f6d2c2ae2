"""One frame's way: propose, refine, rank, fit, judge, choose, track. A still picture is a source of one frame."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from cardcam.finding.proposal import PLAIN, Proposal
from cardcam.imaging.geometry import clockwise
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.contest import Contest
from cardcam.matching.template import Form
from cardcam.recognition.choice import choose
from cardcam.recognition.detection import Detection
from cardcam.recognition.method import Classifier, Sighting
from cardcam.recognition.proposers import PROPOSERS, Proposer
from cardcam.recognition.queue import Batch, Queue
from cardcam.recognition.scene import Scene
from cardcam.recognition.schedule import beside
from cardcam.recognition.track import Track
from cardcam.recognition.tracker import Tracker
from cardcam.recognition.verifier import Verifier

RANKING_COST, FIT_COST, JUDGE_COST = 1.0, 2.0, 2.0  # units of work
FAR = 0.55  # by the ranking; a guess that is no nearer to any template is not fitted
FOLLOWED, DISTURBED, COVERED = 2.0, 0.7, 0.6  # priorities of a track's proposals
IMPATIENCE = 0.05  # priority that a proposer gains with each frame that passes it over


def tracks_in(pyramid: Pyramid, classifier: Classifier | None, tracker: Tracker, names: tuple[str, ...]) -> list[Track]:
    """Find, name and number a frame's objects; largest first. `names` are the classifier's classes."""
    verifier = classifier if isinstance(classifier, Verifier) else None
    followed, due = tracker.follow(pyramid)
    scene = Scene(pyramid, verifier, tracker.schedule, [each.detection for each in followed if each not in due])

    queue = Queue(tracker.schedule)
    checks = {track: _add_checks(queue, scene, track, followed=track in followed) for track in due}
    searches = {
        each: queue.add(partial(each.propose, scene), _priority(each, tracker))
        for each in _due(scene, tracker, lost=not set(due) <= set(followed))
    }

    for proposal in queue:  # propose and refine
        if not scene.is_explained(proposal):
            detection = tracker.with_evidence(_examined(scene, proposal), pyramid.size)  # rank, fit and judge
            scene.add(detection)
            queue.report(success=detection.is_fitted)
            if detection.is_piece and detection.name is not None:
                queue.add(partial(_uncovered, scene, detection), PLAIN / 2)

    # What the budget did not reach keeps its reading, or is only outlined, and waits for the next frame.
    unchecked = [each.detection for each in followed if each not in due or checks[each].waiting]
    unexamined = [Detection.of(each, pyramid.size) for each in queue.left_over]
    chosen = choose([*unchecked, *scene.detections, *unexamined], pyramid.size)
    if classifier and not verifier:
        chosen = {old: _classified(each, classifier, names, pyramid) for old, each in chosen.items()}
    _note_searches(searches, list(chosen), pyramid, tracker)
    return tracker.update(chosen, pyramid)


def _examined(scene: Scene, proposal: Proposal) -> Detection:
    """Rank the gallery against a proposal, fit the leaders, and judge them."""
    verifier, size = scene.verifier, scene.pyramid.size
    if verifier is None or not (
        proposal.is_card or proposal.score > PLAIN or verifier.index.has_solids or verifier.index.has_rounds
    ):
        return Detection.of(proposal, size)
    matcher, contest = scene.matcher_at(proposal), None
    if proposal.is_piece and verifier.pieces:
        contest = verifier.pieces.contest(proposal, matcher)
    else:
        shortlist = matcher.ranker.shortlist(proposal)
        near = any(each.distance < FAR for each in shortlist.hypotheses)
        promising = near or proposal.score >= PLAIN or proposal.hypotheses
        contest = matcher.contest(proposal, shortlist) if promising else Contest(shortlist, [])
    fits, judged = (contest.fits, len(contest.candidates)) if contest else (1, 0)
    scene.spend(RANKING_COST + FIT_COST * fits + JUDGE_COST * judged)
    return Detection.of(proposal, size, contest)


def _classified(detection: Detection, classifier: Classifier, names: tuple[str, ...], pyramid: Pyramid) -> Detection:
    """The papers' methods are given each outlined object, in every frame."""
    verdict = classifier.judge(Sighting(pyramid.picture, detection.found))
    name = names[verdict.nearest] if verdict.accepted and verdict.nearest is not None else None
    return replace(detection, verdict=verdict, verdict_name=name)


def _add_checks(queue: Queue, scene: Scene, track: Track, *, followed: bool) -> Batch:
    """Queue what would confirm a track: its own template or outline where it should be, and later its corners alone.

    One that could not be followed waits until it is known what may have come to lie on it.
    """
    detection = track.detection

    def whole() -> Iterator[Proposal]:
        best = detection.best if detection.is_fitted else None
        if not detection.is_piece and not (followed and best):
            yield from scene.refine([clockwise(detection.face)])
        if best:
            own = replace(best.hypothesis, corners=detection.face, distance=0)
            outline = detection.found.outline if best.fit.template.form != Form.CARD else clockwise(detection.face)
            yield Proposal(outline, 0, best.fit.template.form == Form.CARD, (own,), is_piece=detection.is_piece)
        elif followed and detection.proposal.mask is None:
            yield Proposal(detection.found.outline, detection.proposal.score, detection.proposal.is_card)

    def corners() -> list[Proposal]:
        pieces, best = scene.verifier and scene.verifier.pieces, detection.best
        return pieces.of_card(best.snapshot, detection.face) if pieces and best else []

    if detection.name is not None and not detection.is_piece:
        queue.add(corners, COVERED)
    return queue.add(whole, FOLLOWED + track.change if followed else DISTURBED if detection.name else FOLLOWED)


def _uncovered(scene: Scene, piece: Detection) -> list[Proposal]:
    """A card that is known by a piece, with nothing known on top of it, may well show whole."""
    whole = Proposal(piece.found.outline, 0)
    return [] if set(scene.owned.shares(whole.region.places)) - {piece} else [whole]


def _due(scene: Scene, tracker: Tracker, *, lost: bool) -> Iterator[Proposer]:
    """The proposers that have rested long enough, and for which something has changed beside the named objects."""
    where = _beside_named(scene.followed if lost else [each.detection for each in tracker.in_view], scene.pyramid)
    for proposer in PROPOSERS:
        last = tracker.schedule.last_run(proposer.name)
        rested = tracker.seconds - last.seconds >= proposer.seconds or (lost and proposer.priority > PLAIN)
        if rested and (last.is_outdated(scene.pyramid, where) or (lost and proposer.priority > PLAIN)):
            yield proposer


def _priority(proposer: Proposer, tracker: Tracker) -> float:
    return proposer.priority + IMPATIENCE * tracker.schedule.last_run(proposer.name).passed_over


def _note_searches(
    searches: dict[Proposer, Batch], chosen: list[Detection], pyramid: Pyramid, tracker: Tracker
) -> None:
    where = _beside_named(chosen, pyramid) if searches else None
    for proposer, batch in searches.items():
        last = tracker.schedule.last_run(proposer.name)
        if batch.waiting:
            last.passed_over += 1
        else:
            last.renew(pyramid, where, tracker.seconds)


def _beside_named(detections: list[Detection], pyramid: Pyramid):
    """Most of a covered card's outline shows other things, which may change."""
    return beside([each.found.outline for each in detections if each.name and not each.is_piece], pyramid.size)
