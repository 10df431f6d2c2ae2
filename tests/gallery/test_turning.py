"""Which way up a snapshot is shown, and turning it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest

from cardcam import GalleryFile, Recognizer, snapshot_of
from cardcam.gallery.model import take_snapshot
from cardcam.gallery.portrait import cutout, portrait, shown_turns, turned_snapshot
from cardcam.imaging.found import FoundObject
from cardcam.recognition.method import Sighting
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render
from tests import cut_outs, scenes
from tests.recognition.decks import labels

FACE = art.card("Edda")


def held_at(angle):
    card = PlacedCard(FACE, scenes.MIDDLE, 170, angle)
    return take_snapshot(render([card], scenes.SIZE), FoundObject.of(card.corners))


def turns_between(picture, other):
    """The clockwise quarter turns that make the first look most like the second."""
    first, second = (cv2.resize(each, (32, 32), interpolation=cv2.INTER_AREA).ravel() for each in (picture, other))
    turned = [np.rot90(first.reshape(32, 32, 3), -turns).ravel() for turns in range(4)]
    return int(np.argmax([np.corrcoef(each, second)[0, 1] for each in turned]))


@pytest.mark.parametrize(("angle", "turns"), [(0, 0), (-40, 0), (40, 0), (50, 1), (100, 1), (190, 2), (275, 3)])
def test_a_card_is_shown_as_it_was_held(angle, turns):
    snapshot = held_at(angle)
    for picture in (portrait(snapshot), cutout(snapshot)[..., :3]):
        assert (picture.shape[1] > picture.shape[0]) == (turns % 2 == 1)
        assert turns_between(FACE, picture) == turns
    view = Sighting.of(snapshot).view.picture(shown_turns(snapshot))
    assert turns_between(view[16:-16, 16:-16], portrait(snapshot)) == 0


@pytest.mark.parametrize("angle", [0, 44, 45, 46, 135, 250])
def test_each_turn_turns_what_is_shown_by_a_quarter(angle):
    snapshot = held_at(angle)
    shown = [portrait(turned_snapshot(snapshot, turns)) for turns in (1, 2, -1)]
    assert [turns_between(portrait(snapshot), each) for each in shown] == [1, 2, 3]


def test_a_drawing_turns_with_its_alpha_and_its_outline():
    snapshot = snapshot_of(cut_outs.logo())
    assert np.array_equal(cutout(turned_snapshot(snapshot, 1)), np.rot90(cutout(snapshot), -1))
    assert turned_snapshot(turned_snapshot(snapshot, 1), -1) == snapshot


def test_a_turned_snapshot_keeps_its_place_and_its_name_and_undo_brings_the_old_one_back(tmp_path):
    first, second, other = held_at(0), held_at(20), snapshot_of(art.card("QH"))
    with GalleryFile(tmp_path / "g.cardcam", create=True) as file:
        file.add_all([("QH", other), ("Edda", first), ("Edda", second)])
        file.turn_snapshot("QH", other, -1)
        file.turn_snapshot("Edda", first, 1)
        with GalleryFile(file.path) as reopened:
            assert reopened.gallery.snapshots == (turned_snapshot(other, 3), turned_snapshot(first, 1), second)
            assert labels(Recognizer(reopened.gallery), scenes.shot(art.card("QH"), angle=10)) == ["QH"]
        assert file.undo() == "Turn a snapshot of Edda"
        file.undo()
        assert file.gallery.snapshots == (other, first, second)


@pytest.mark.parametrize("version", [1, 2])
def test_an_old_gallery_keeps_its_version_through_a_turn_but_not_when_it_gains_alpha(tmp_path, version):
    def stated():
        with closing(sqlite3.connect(path)) as database:
            return database.execute("PRAGMA user_version").fetchone()[0]

    path = shutil.copy(Path(__file__).with_name(f"version-{version}.cardcam"), tmp_path)
    with GalleryFile(path) as file:
        last = file.gallery.classes[-1]
        file.turn_snapshot(last.name, last.snapshots[-1], 1)
        assert np.array_equal(file.gallery.snapshots[-1].load(), np.rot90(last.snapshots[-1].load(), -1))
        assert stated() == version
        file.add("logo", snapshot_of(cut_outs.logo()))
    assert stated() == 3
