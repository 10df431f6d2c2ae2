"""Each lesson's scene shows what its text claims."""

import numpy as np
import pytest

import cardcam
from cardcam.gui.explain.clouds import CLASS_COLORS
from cardcam.gui.explain.probe import arithmetic
from cardcam.gui.explain.topics.topic import SYMMETRIC
from cardcam.invariants.moments import central_moments
from cardcam.invariants.phase import PAPER_RADIUS, frequencies
from cardcam.progress import unwatched
from cardcam.teaching.lab.conditions import KNOBS
from cardcam.teaching.lab.contest import contest, standings
from cardcam.teaching.lab.lessons import LESSONS
from cardcam.teaching.lab.rivals import view_of
from cardcam.teaching.lab.scatter import hues_apart, scatter
from cardcam.teaching.lab.scenes import scene
from cardcam.teaching.lab.stages import stages
from cardcam.teaching.lab.steps import steps
from cardcam.teaching.lab.swap import swap
from cardcam.teaching.lab.tiling import tiling
from cardcam.teaching.lab.trial import Lab
from cardcam.teaching.lab.weighing import ORDERS, weighing

LESSON = {lesson.button: lesson for lesson in LESSONS}


@pytest.fixture(scope="module")
def trial():
    lab = Lab()

    def of(button, **changes):
        lesson = LESSON[button]
        conditions = lesson.conditions
        for field, value in changes.items():
            conditions = conditions.changed(field, value)
        return lab.trial(scene(lesson.card, lesson.deck), conditions, unwatched)

    return of


def pipeline(trial):
    return stages(trial, unwatched, radius=PAPER_RADIUS)


def apart(a, b):
    """Degrees, the shorter way around."""
    return np.abs((np.subtract(a, b) + 180) % 360 - 180)


def lead(places):
    return min(each.distance for each in places if not each.own) - next(each.distance for each in places if each.own)


def table(shown, frequency):
    """How far the two columns of the arithmetic differ, row by row."""
    return apart(arithmetic(shown.phases, frequency), arithmetic(shown.comparison.phases, frequency))


@pytest.mark.parametrize("lesson", LESSONS, ids=list(LESSON))
def test_a_lesson_recognizes_its_card_and_fits_the_sliders(lesson, trial):
    assert trial(lesson.button).match.name == lesson.card
    assert all(knob.low <= getattr(lesson.conditions, knob.field) <= knob.high for knob in KNOBS)
    assert 2 <= lesson.text.count(".") <= 3
    assert lesson.question.endswith("?")


def test_a_mixture_looks_like_the_card_that_gave_its_phases(trial):
    pictures = swap(trial("Phase"), unwatched, partner=LESSON["Phase"].partner).pictures
    rows, columns = pictures[0].shape
    faces = [picture[rows // 4 : -rows // 4, columns // 4 : -columns // 4].ravel() for picture in pictures]
    likeness = np.corrcoef(faces)
    assert likeness[2, 1] > likeness[2, 0] + 0.2
    assert likeness[3, 0] > likeness[3, 1] + 0.2


def test_motion_flips_phases_but_not_doubled_phases_nor_dials(trial):
    shown = pipeline(trial("Blur"))
    assert shown.flipped.mean() > 0.25
    assert shown.doubled_flipped.mean() < 0.05
    assert shown.comparison.distance < shown.comparison.other[1] / 3
    single, _, doubled, invariant = table(shown, LESSON["Blur"].frequency)
    assert single > 170
    assert doubled < 15
    assert invariant < 20


def test_doubling_does_not_remove_shake(trial):
    symmetric, lopsided = pipeline(trial("Blur")), pipeline(trial("Blur", motion=0, shake=25))
    assert lopsided.doubled_flipped.mean() > symmetric.doubled_flipped.mean() + 0.04
    assert lopsided.comparison.distance > 2 * symmetric.comparison.distance


def test_shift_changes_doubled_phases_but_not_dials(trial):
    shown = pipeline(trial("Shift"))
    assert shown.doubled_flipped.mean() > 0.25
    assert shown.comparison.distance < shown.comparison.other[1] / 3
    single, double, _, invariant = table(shown, LESSON["Shift"].frequency)
    assert single > 25
    assert double == pytest.approx(2 * single, abs=6)
    assert invariant < 8


def test_pbtis_outlast_pixels_under_shift_and_need_flattening_under_rotation(trial):
    shifted = standings(trial("Limits"), unwatched)
    assert shifted["pbti"].right
    assert not shifted["pixels"].right
    assert not standings(trial("Limits", shift=0, rotation=36), unwatched)["pbti"].right
    assert standings(trial("Limits", shift=0, rotation=36, tripod=False), unwatched)["pbti"].right


@pytest.mark.parametrize("change", [{"rotation": 180}, {"scale": 60}], ids=str)
def test_a_card_that_is_held_still_is_compared_as_it_lies(trial, change):
    held = trial("Limits", shift=0, **change)
    apart = cardcam.phase_distance(cardcam.pbti(held.gray), cardcam.pbti(view_of(held.match.snapshot).gray))
    shown = standings(held, unwatched)["pbti"]
    assert shown.own == pytest.approx(apart, abs=0.01) and shown.own > 5
    assert standings(trial("Limits", shift=0, tripod=False, **change), unwatched)["pbti"].own < 2


def test_the_present_answer_is_wrong_just_where_the_plot_is_shaded(trial):
    rotation, sweep, answers = next(knob for knob in KNOBS if knob.field == "rotation"), None, set()
    for angle in (2, 8, 12, 180):
        shown = contest(trial("Limits", shift=0, rotation=angle), unwatched, knob=rotation, earlier=sweep)
        sweep = shown.sweep
        for name, now in shown.now.items():
            assert any(start <= angle <= end for start, end in shown.plotted.wrong_spans(name)) != now.right
            answers.add(now.right)
    assert answers == {True, False}


def test_a_symmetric_card_has_no_pbtis_to_speak_of(trial):
    shown, bird = pipeline(trial("Symmetry")), pipeline(trial("Blur"))
    assert np.median(apart(np.degrees(shown.phases.pbti(frequencies())), 0)) < 6
    assert (shown.trial.specimen.symmetric, bird.trial.specimen.symmetric) == (True, False)
    assert str(LESSONS.index(LESSON["Symmetry"]) + 1) in SYMMETRIC
    assert shown.comparison.other[1] < bird.comparison.other[1] / 2
    verdict = trial("Symmetry").verdict(unwatched)
    assert (verdict.accepted, verdict.nearest) == (True, shown.trial.match.index)


def test_tiles_tell_a_symmetric_card_until_blur_is_heavy(trial):
    def uprightness(pbtis):
        return pbtis.real.sum(axis=1) / np.abs(pbtis).sum(axis=1)

    shown = tiling(trial("Tiles"), unwatched)
    assert uprightness(shown.whole.pbtis) > 0.75
    assert (uprightness(shown.tiles.pbtis) > 0.6).tolist() == [tile == 4 for tile in range(9)]
    assert np.vdot(shown.tiles.pbtis, shown.snapshot_tiles.pbtis).real > 0.6 * np.linalg.norm(shown.tiles.pbtis) ** 2
    assert lead(shown.by_tiles) > 0.5
    assert lead(tiling(trial("Tiles", defocus=14), unwatched).by_tiles) < lead(shown.by_tiles) / 3


def test_among_symmetric_cards_the_whole_misleads_and_tiles_do_not():
    lab, lesson = Lab(), LESSON["Tiles"]
    each = [
        tiling(lab.trial(scene(name, lesson.deck), lesson.conditions, unwatched), unwatched) for name in lesson.deck
    ]
    assert all(shown.by_tiles[0].own for shown in each)
    assert sum(shown.by_whole[0].own for shown in each) <= len(each) / 2


def test_pbtis_widen_the_rankings_lead_and_under_heavy_blur_the_fit_takes_over(trial):
    on, off = (steps(trial("Tiles"), unwatched, pbtis=pbtis) for pbtis in (True, False))
    assert lead(on.first_ranking) > lead(off.first_ranking) > 0
    assert on.by_pbtis[0].own and not (off.by_pbtis or off.tiles)
    heavy = steps(trial("Tiles", defocus=14), unwatched)
    assert max(lead(heavy.by_pbtis), lead(heavy.first_ranking)) < 0.15 < lead(heavy.after_fit)
    assert heavy.first_ranking[0].distance > 3 * heavy.after_fit[0].distance


def test_amis_ignore_turn_and_size_and_momis_blur_and_lda_parts_what_pca_does_not(trial):
    posed = weighing(trial("Moments"), unwatched, order=(2, 0))
    assert posed.changes["AMIs"] < 0.02 and min(posed.changes["Moments"], posed.changes["MOMIs"]) > 0.5
    blurred = weighing(trial("Moments", rotation=0, scale=100, defocus=15), unwatched, order=(2, 0)).changes
    assert blurred["MOMIs"] < 0.03 < 0.05 < min(blurred["Moments"], blurred["AMIs"])
    by_pca, by_lda = map(posed.split.parted, posed.split.directions.values())
    assert by_pca < 0.7 and by_lda > 0.85


@pytest.mark.parametrize("order", ORDERS)
def test_the_moment_on_show_is_the_real_one(trial, order):
    shown = weighing(trial("Moments"), unwatched, order=order)
    gray = shown.trial.gray
    assert shown.value == pytest.approx(central_moments(gray, 3)[order] / len(gray) ** (sum(order) + 2), rel=1e-2)


def test_learning_separates_the_classes(trial):
    shown = scatter(trial("LDA"), unwatched, method=LESSON["LDA"].learned)
    before, after = shown.clouds
    assert before.purity < 0.5
    assert after.purity > 0.75
    assert np.linalg.norm(after.centers - shown.spots[1], axis=1).argmin() == shown.trial.match.index
    assert len(set(hues_apart(shown.clouds, len(CLASS_COLORS)))) == len(after.centers)
    assert scatter(trial("LDA"), unwatched, method=LESSON["LDA"].learned, axes=3).clouds[1].purity > after.purity
