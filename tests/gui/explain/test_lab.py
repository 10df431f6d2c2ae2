import numpy as np
import pytest

from cardcam.errors import CardcamError
from cardcam.finding.proposal import Proposal
from cardcam.gallery.model import Gallery
from cardcam.imaging.light import to_light
from cardcam.invariants.phase import PAPER_RADIUS, frequencies, pbti, phase_distance
from cardcam.progress import unwatched
from cardcam.recognition.method import Sighting
from cardcam.recognition.recognizer import Recognizer
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render
from cardcam.teaching.lab import rivals, trial
from cardcam.teaching.lab.conditions import KNOBS, Conditions, degrade
from cardcam.teaching.lab.contest import contest
from cardcam.teaching.lab.insides import tiles_of
from cardcam.teaching.lab.scatter import Cloud, hues_apart, scatter
from cardcam.teaching.lab.scenes import BIRDS, scene
from cardcam.teaching.lab.stages import Phases, stages, wave_picture
from cardcam.teaching.lab.steps import steps
from cardcam.teaching.lab.swap import swap
from cardcam.teaching.lab.trial import Lab, Subject

FEW = BIRDS[:3]


def subject_of(picture, gallery):
    return Subject(picture, Recognizer(gallery, "pbti").recognize(picture).objects[0], gallery)


@pytest.fixture(scope="module")
def bird():
    return scene(FEW[0], FEW)


@pytest.mark.parametrize("blur", ["defocus", "motion", "shake"])
def test_blur_is_applied_in_linear_light_so_none_is_lost(bird, blur):
    blurred = degrade(bird.picture, bird.recognized.found, Conditions(**{blur: 20}))
    assert to_light(blurred).mean() == pytest.approx(to_light(bird.picture).mean(), rel=0.01)
    assert blurred.mean() > bird.picture.mean() + 1


@pytest.mark.parametrize("knob", KNOBS, ids=lambda knob: knob.field)
def test_every_slider_changes_the_picture(bird, knob):
    base = Conditions(motion=10)
    before, after = (
        degrade(bird.picture, bird.recognized.found, by) for by in (base, base.changed(knob.field, knob.high // 2))
    )
    assert np.abs(before.astype(int) - after).max() > 20


def test_the_dials_show_the_invariants_that_recognition_uses():
    gray = np.random.default_rng(0).random((128, 128))
    assert phase_distance(Phases.of(gray).pbti(frequencies()), pbti(gray)) < 1e-6


def test_the_wave_on_show_is_the_wave_in_the_view():
    u = np.array([3, -2])
    assert Phases.of(wave_picture(u, 1.0, (128, 128)).astype(np.float32)).at(u) == pytest.approx(1.0, abs=0.05)


@pytest.mark.parametrize("rotation", [40, 130, 180])
def test_a_turned_card_is_found_again_and_stood_upright(bird, rotation):
    turned = Lab().trial(bird, Conditions(rotation=rotation, shift=10, tripod=False), unwatched)
    assert np.corrcoef(turned.gray.ravel(), turned.specimen.gray.ravel())[0, 1] > 0.9


@pytest.mark.parametrize(("center", "width"), [((110, 150), 150), ((640, 360), 460)], ids=["in a corner", "large"])
def test_cutting_the_object_out_keeps_its_view(bird, center, width):
    subject = subject_of(render([PlacedCard(art.card(FEW[1]), center, width)]), bird.gallery)
    specimen = Lab().trial(subject, Conditions(), unwatched).specimen
    assert specimen.match.name == FEW[1]
    assert np.corrcoef(specimen.sighting.view.gray.ravel(), subject.recognized.view.gray.ravel())[0, 1] > 0.99


def test_a_neighbor_stays_out_of_the_held_view_and_flips_no_phase(bird):
    cards = [PlacedCard(art.card(FEW[0]), (300, 240), 200, 10), PlacedCard(art.card("AS"), (500, 240), 120, 10)]
    lab, subject = Lab(), subject_of(render(cards, (640, 480)), bird.gallery)
    for conditions in (Conditions(), Conditions(brightness=80)):
        shown = stages(lab.trial(subject, conditions, unwatched), unwatched, radius=PAPER_RADIUS)
        assert shown.doubled_flipped.mean() < 0.01


def test_a_sweep_is_kept_while_only_its_own_slider_moves(bird):
    lab, shift = Lab(), next(knob for knob in KNOBS if knob.field == "shift")

    def swept(earlier, **conditions):
        return contest(
            lab.trial(bird, Conditions(**conditions), unwatched), unwatched, knob=shift, earlier=earlier
        ).sweep

    first = swept(None)
    assert swept(first, shift=9) is first
    assert swept(first, brightness=50) is not first
    own = first.curves("pixels")[0]
    assert own[0] < own[1] < own[-1]


def test_a_large_gallery_is_stood_in_for_by_its_nearest_classes(bird, monkeypatch):
    monkeypatch.setattr(trial, "WHOLE_GALLERY", 2)
    monkeypatch.setattr(rivals, "NEAREST_CLASSES", 2)
    match = Lab().trial(bird, Conditions(), unwatched).match
    assert (match.name, len(match.rivals.gallery.classes)) == (FEW[0], 2)


def test_the_live_verdict_is_kept_for_the_stand_ins_and_a_turned_card_stands_as_its_snapshot(bird, monkeypatch):
    monkeypatch.setattr(trial, "WHOLE_GALLERY", 2)
    monkeypatch.setattr(rivals, "NEAREST_CLASSES", 2)
    picture = render([PlacedCard(art.card(FEW[2]), (200, 200), 150, 160)], (400, 400))
    (live,) = Recognizer(bird.gallery).recognize(picture).objects
    shown = steps(Lab().trial(Subject(picture, live, bird.gallery), Conditions(), unwatched), unwatched)
    assert [place.distance for place in shown.after_fit] == sorted(live.verdict.distances)[:2]
    assert shown.verification.nearest == FEW[2]
    snapshot = Sighting.of(live.verdict.snapshot)
    expected = tiles_of(snapshot.picture, Proposal(snapshot.found.corners, 1), snapshot.found.corners[0])
    assert np.corrcoef(np.ravel(shown.tiles.pictures), np.ravel(expected.pictures))[0, 1] > 0.7


def test_neighbors_differ_in_hue_when_classes_outnumber_hues():
    centers = np.random.default_rng(0).random((52, 2))
    cloud = Cloud(centers, np.arange(52), centers)
    hues = np.array(hues_apart((cloud, cloud), 10))
    neighbors = np.linalg.norm(centers[:, None] - centers, axis=2).argsort(axis=1)[:, 1:3]
    assert (hues[neighbors] != hues[:, None]).all()


def test_too_small_a_gallery_shows_what_it_can_and_says_what_it_lacks(bird):
    empty, single = (
        Lab().trial(subject_of(bird.picture, Gallery(bird.gallery.classes[:count])), Conditions(), unwatched)
        for count in (0, 1)
    )
    assert stages(empty, unwatched, radius=PAPER_RADIUS).comparison is None
    assert stages(single, unwatched, radius=PAPER_RADIUS).comparison.other is None
    unnamed = steps(empty, unwatched)
    assert unnamed.outlines.chosen and unnamed.tiles and "empty" in unnamed.obstacle
    with pytest.raises(CardcamError, match="empty"):
        contest(empty, unwatched, knob=KNOBS[0])
    with pytest.raises(CardcamError, match="second class"):
        swap(single, unwatched, partner="")
    with pytest.raises(CardcamError, match="three classes"):
        scatter(single, unwatched, method="ami-lda")
