"""The papers' methods, through the recognizer."""

from functools import cache

import numpy as np
import pytest

from cardcam.enrolling.subject import main_object
from cardcam.errors import CardcamError
from cardcam.gallery.model import Gallery, GalleryClass, Snapshot, take_snapshot
from cardcam.imaging.blur import Blur
from cardcam.progress import Cancelled
from cardcam.recognition.method import MethodOptions, Sighting
from cardcam.recognition.methods import METHOD_NAMES, method_named
from cardcam.recognition.recognizer import Recognizer
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render

PAPER_METHODS = [name for name in METHOD_NAMES if name != "verified"]
NAMES = art.PICTURE_NAMES[:4]


def photo(name, **pose):
    return render([PlacedCard(art.card(name), (180, 180), 150, **pose)], (360, 360))


@cache
def enrolled(name):
    return GalleryClass(name, (take_snapshot(photo(name), main_object(photo(name))),))


def gallery(names=NAMES):
    return Gallery(tuple(map(enrolled, names)))


def named(recognizer, picture):
    (seen,) = recognizer.recognize(picture).objects
    return seen


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_every_method_names_the_pictures_it_enrolled(method):
    recognizer = Recognizer(gallery(), method)
    seen = [Sighting.of(snapshot) for snapshot in recognizer.gallery.snapshots]
    assert tuple(recognizer.identify(each.picture, each.found).nearest for each in seen) == NAMES


@pytest.mark.parametrize("method", ["pbti", "pbti-lda"])
def test_phase_methods_name_a_turned_and_blurred_card(method):
    recognizer = Recognizer(gallery(), method)
    shown = [photo(name, angle=25 + 90 * turn, blur=Blur("defocus", 0.03)) for turn, name in enumerate(NAMES)]
    assert tuple(named(recognizer, picture).label for picture in shown) == NAMES


def test_tiles_name_symmetric_cards_at_any_turn():
    names = ("QH", "QS", "KH", "10D", "4C")
    recognizer = Recognizer(gallery(names), "pbti-tiles")
    shown = [photo(name, angle=25 + 70 * turn, blur=Blur("defocus", 0.02)) for turn, name in enumerate(names)]
    assert tuple(named(recognizer, picture).label for picture in shown) == names
    assert named(recognizer, photo("JC")).label is None


def test_the_turn_stands_the_view_as_its_snapshot():
    recognizer = Recognizer(gallery(), "pbti")
    upright, turned = (named(recognizer, photo(NAMES[0], angle=angle)) for angle in (0, 180))
    a, b = (np.rot90(seen.view.gray, seen.verdict.turns).ravel() for seen in (upright, turned))
    assert np.corrcoef(a, b)[0, 1] > 0.98


@pytest.mark.parametrize("classes", [1, 4])
def test_pbti_leaves_strangers_unknown(classes):
    recognizer = Recognizer(gallery(NAMES[:classes]), "pbti")
    assert named(recognizer, photo(NAMES[0], angle=40)).label == NAMES[0]
    assert [named(recognizer, photo(name)).label for name in ("7H", "AS", art.PICTURE_NAMES[7])] == [None] * 3


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_one_class_gives_a_usable_rejection_line(method):
    verdict = named(Recognizer(gallery(NAMES[:1]), method), photo(NAMES[0])).verdict
    assert 1e-8 < verdict.limit < verdict.axis < np.inf


def test_a_class_with_a_close_neighbor_gets_a_tighter_limit():
    picture = photo(NAMES[0], angle=10)
    lookalike = GalleryClass("lookalike", (take_snapshot(picture, main_object(picture)),))
    recognizer = Recognizer(Gallery((*gallery().classes, lookalike)), "pbti")
    crowded, alone = (named(recognizer, photo(name, blur=Blur("defocus", 0.06))) for name in NAMES[:2])
    assert crowded.verdict.limit < alone.verdict.limit / 2
    assert alone.label == NAMES[1]


def test_one_picture_under_two_names_gets_neither():
    twins = Gallery((*gallery().classes, GalleryClass("twin", enrolled(NAMES[0]).snapshots)))
    assert named(Recognizer(twins, "pbti"), photo(NAMES[0])).label is None


@pytest.mark.parametrize("method", ["pbti", "ami-lda"])
def test_an_edit_reuses_the_other_classes_and_gives_the_same_numbers(method, tmp_path, monkeypatch):
    fresh = named(Recognizer(gallery(NAMES[:0:-1]), method), photo(NAMES[1])).verdict
    earlier = Recognizer(gallery(NAMES[:3]), method)
    monkeypatch.setenv("CARDCAM_HOME", str(tmp_path))
    unreadable = [GalleryClass(n, (Snapshot(enrolled(n).snapshots[0].digest, None, None),)) for n in NAMES[2:0:-1]]
    edited = Recognizer(Gallery((enrolled(NAMES[3]), *unreadable)), method, earlier=earlier)
    verdict = named(edited, photo(NAMES[1])).verdict
    np.testing.assert_allclose([*verdict.distances, verdict.limit], [*fresh.distances, fresh.limit], 1e-3, 1e-3)


@pytest.mark.parametrize(
    ("method", "options", "count"),
    [
        ("pbti", MethodOptions(), 18),
        ("pbti", MethodOptions(invariants=10, slices=3), 30),
        ("pbi", MethodOptions(invariants=11), 12),
        ("momi", MethodOptions(invariants=10), 10),
    ],
)
def test_options_set_the_number_of_invariants(method, options, count):
    assert Recognizer(gallery(NAMES[:2]), method, options).classifier.table.rows.shape[-1] == count


def test_the_degradation_model_changes_what_is_learned():
    models = [MethodOptions(), MethodOptions(degradations=("noise",)), MethodOptions(strength=2)]
    assert len({Recognizer(gallery(NAMES[:2]), "ami-lda", model).classifier.spacing for model in models}) == 3
    assert method_named("ami-lda").options == ("degradations", "strength")


@pytest.mark.parametrize("bad", [{"invariants": 0}, {"slices": 99}, {"degradations": ("rain",)}, {"strength": np.nan}])
def test_impossible_options_are_refused(bad):
    with pytest.raises(CardcamError):
        MethodOptions(**bad)


def test_a_view_lands_among_its_own_class_in_the_scatter():
    recognizer = Recognizer(gallery(), "pbti-lda")
    points, classes = recognizer.classifier.scatter()
    here = recognizer.classifier.locate(named(recognizer, photo(NAMES[2], angle=200)).view)
    assert classes[np.linalg.norm(points - here, axis=1).argmin()] == 2


def test_training_can_be_cancelled():
    def cancel(done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        Recognizer(gallery(), "pbti-lda", progress=cancel)
