"""One frame's way: propose, refine, rank, fit, judge, choose, track. A still picture is a source of one frame."""

from dataclasses import replace

from cardcam.finding.proposal import PLAIN, Proposal
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.contest import FAR, Contest, Matcher
from cardcam.matching.ranking import Shortlist
from cardcam.recognition.agenda import Agenda
from cardcam.recognition.choice import choose
from cardcam.recognition.coins import Coins
from cardcam.recognition.detection import Detection
from cardcam.recognition.method import Classifier, Sighting
from cardcam.recognition.scene import VIEW_COST, Scene
from cardcam.recognition.sleeves import ROOMS, may_be_sleeved, within_sleeve
from cardcam.recognition.things import Things
from cardcam.recognition.track import Track
from cardcam.recognition.tracker import Tracker
from cardcam.recognition.verifier import Verifier

RANKING_COST, FIT_COST, JUDGE_COST = 0.7, 2.0, 2.2  # units of work


def tracks_in(
    pyramid: Pyramid,
    classifier: Classifier | None,
    things: Things | None,
    coins: Coins,
    names: tuple[str, ...],
    tracker: Tracker,
) -> list[Track]:
    """Find, name and number a frame's objects; largest first. `names` are the classifier's classes."""
    verifier = classifier if isinstance(classifier, Verifier) else None
    if things:
        tracker.search.begin(pyramid, is_frozen=tracker.is_frozen)
    followed, due = tracker.follow(pyramid)
    scene = Scene(pyramid, verifier, tracker, [each.detection for each in followed if each not in due])
    agenda = Agenda(scene, tracker, followed, due)

    for proposal in agenda:  # propose and refine, while the budget lasts
        detection = _examined(scene, proposal, things)  # rank, fit and judge
        agenda.note(coins.named(tracker.with_evidence(detection), pyramid))

    detections = [*agenda.carried_over(), *scene.detections]
    chosen = choose(_with_things(detections, things, pyramid, tracker) if things else detections, pyramid.size)
    chosen |= {each: chosen[each].exact(pyramid) for each in scene.detections if each in chosen and not each.is_fitted}
    if classifier and not verifier:
        chosen = {key: _classified(each, classifier, names, pyramid) for key, each in chosen.items()}
    agenda.close([each for each in chosen if not each.found.solid])
    return tracker.update(chosen, pyramid)


def _with_things(flat: list[Detection], things: Things, pyramid: Pyramid, tracker: Tracker) -> list[Detection]:
    """Add the backbone's readings. Beside a named object, an unknown thing is only clutter."""
    cards = [each.found.outline for each in flat if each.name is not None and each.found.corners is not None]
    detections = [*flat, *tracker.things_in(things, pyramid, cards)]
    is_any_named = any(each.name is not None for each in detections)
    return [each for each in detections if each.name is not None or not (each.found.solid and is_any_named)]


def _examined(scene: Scene, proposal: Proposal, things: Things | None) -> Detection:
    """Rank the gallery against a proposal, fit the leaders, and judge them."""
    verifier, size = scene.verifier, scene.pyramid.size
    if verifier is None or (things and things.are_all_solid):
        return Detection.of(proposal, size)
    if not (proposal.is_card or verifier.index.has_solids or verifier.index.has_rounds):
        return Detection.of(proposal, size)
    matcher, is_long_shot = scene.matcher_at(proposal), False
    scene.spend(RANKING_COST)
    if proposal.is_piece and verifier.pieces:
        contest = verifier.pieces.contest(proposal, matcher)
    else:
        contest = Contest(shortlist := _shortlist(scene, matcher, proposal, things), [])
        is_promising = proposal.hypotheses or any(each.distance < FAR for each in shortlist.hypotheses)
        is_long_shot = not is_promising and proposal.score >= PLAIN and bool(shortlist.hypotheses)
        if is_long_shot and not scene.schedule.allows_long_shots:
            return replace(Detection.of(proposal, size, contest), is_put_off=True)
        if is_promising or is_long_shot:
            contest = matcher.contest(proposal, shortlist)
    scene.spend(FIT_COST * contest.fits + JUDGE_COST * len(contest.candidates) if contest else FIT_COST)
    detection = Detection.of(proposal, size, verifier.reprints.merged(contest))
    if is_long_shot and not detection.is_fitted:
        scene.schedule.long_shot_failed = scene.schedule.frame
    return Detection.of(proposal, size) if things and things.knows_better(detection) else detection


def _shortlist(scene: Scene, matcher: Matcher, proposal: Proposal, things: Things | None) -> Shortlist:
    shortlist = matcher.ranker.shortlist(proposal)
    if may_be_sleeved(matcher, proposal, shortlist):
        shortlist = within_sleeve(matcher, proposal, shortlist)
        scene.spend(VIEW_COST * len(ROOMS))
    if things and all(things.is_solid[each.template] for each in shortlist.hypotheses):
        return replace(shortlist, hypotheses=[])  # the backbone names those
    return shortlist


def _classified(detection: Detection, classifier: Classifier, names: tuple[str, ...], pyramid: Pyramid) -> Detection:
    """Have one of the papers' methods name an outlined object."""
    verdict = classifier.judge(Sighting(pyramid.picture, detection.found))
    name = names[verdict.nearest] if verdict.accepted and verdict.nearest is not None else None
    return replace(detection, verdict=verdict, verdict_name=name)
