import sqlite3
from contextlib import closing

import numpy as np
import pytest

from cardcam.gallery.cache import erase_features
from cardcam.gallery.row_file import RowFile
from cardcam.gallery.store import GalleryFile
from cardcam.progress import unwatched
from cardcam.recognition import feature_cache, verifier
from cardcam.recognition.feature_cache import cache_file, cached_features, storing
from cardcam.recognition.feature_table import FeatureTable
from cardcam.recognition.recognizer import Recognizer
from cardcam.sources.demo import art
from tests.scenes import gallery_of, shot

SNAPSHOTS = gallery_of({name: shot(art.card(name)) for name in ("AS", "QH")}).snapshots


def fetch(recipe="middle row"):
    """The features, and how many had to be computed."""
    calls = []

    def compute(sighting):
        calls.append(sighting)
        return sighting.view.gray[56]

    return np.array(cached_features(SNAPSHOTS, recipe, compute, unwatched)), len(calls)


def test_features_are_computed_once_per_recipe():
    (first, computed), (second, again) = fetch(), fetch()
    assert (computed, again, fetch("another")[1]) == (2, 0, 2)
    assert np.array_equal(first, second)


def overwrite_file():
    cache_file().write_bytes(b"not a database" * 500)


def cut_file():
    cache_file().write_bytes(cache_file().read_bytes()[:5000])


def spoil_rows():
    with closing(sqlite3.connect(cache_file())) as database, database:
        database.execute("UPDATE features SET data = substr(data, 1, 60)")


@pytest.mark.parametrize("damage", [overwrite_file, cut_file, spoil_rows])
def test_a_damaged_cache_is_rebuilt(damage):
    whole, _ = fetch()
    damage()
    rebuilt, computed = fetch()
    assert np.array_equal(whole, rebuilt)
    assert (computed, fetch()[1]) == (2, 0)


def test_recognition_works_where_no_cache_can_be_kept(cardcam_home):
    (cardcam_home / "cache").write_text("a file in the folder's place")
    assert [fetch()[1], fetch()[1]] == [2, 2]


@pytest.mark.parametrize(
    "take_out",
    [lambda file: file.remove("b"), lambda file: file.remove_snapshot("b", SNAPSHOTS[1]), GalleryFile.undo],
)
def test_nothing_of_a_deleted_snapshot_stays_in_the_cache_or_comes_back(tmp_path, take_out):
    pictures = np.random.default_rng(0).random((2, 5000), np.float32)

    def cached():
        return [picture[:8].tobytes() in cache_file().read_bytes() for picture in pictures]

    def compute():
        for snapshot, picture in zip(SNAPSHOTS, pictures, strict=True):
            cached_features([snapshot], "picture", lambda _, picture=picture: picture, unwatched)

    with GalleryFile(tmp_path / "g.cardcam", create=True) as file:
        file.add("a", SNAPSHOTS[0])
        compute()
        file.rename("a", "renamed")
        file.add("b", SNAPSHOTS[1])
        assert cached() == [True, True]
        take_out(file)
    assert cached() == [True, False]
    compute()  # as a recognizer of the old gallery may
    assert cached() == [True, False]


def test_a_table_keeps_arrays_of_differing_shapes_through_an_edit():
    shapes = iter([(0, 3), (2, 3)])
    first = FeatureTable(SNAPSHOTS, "points", lambda _: np.ones(next(shapes), np.float16), unwatched, None)
    for earlier in (first, None):
        turned = FeatureTable(SNAPSHOTS[::-1], "points", None, unwatched, earlier)
        assert [each.tolist() for each in turned.arrays] == [[[1] * 3] * 2, []]


@pytest.mark.parametrize("has_room", [True, False])
def test_a_large_gallery_keeps_its_rows_on_disk_if_it_can_and_ranks_the_same(monkeypatch, tmp_path, has_room):
    gallery, picture = gallery_of({name: shot(art.card(name)) for name in ("AS", "QH", "7D")}), shot(art.card("QH"))
    (small,) = Recognizer(gallery).recognize(picture).objects
    monkeypatch.setattr(verifier, "LARGE_GALLERY", 3)
    if not has_room:
        (tmp_path / "file").touch()
        monkeypatch.setattr(verifier, "cache_folder", lambda: tmp_path / "file" / "cache")
    recognizer = Recognizer(gallery)
    (large,) = recognizer.recognize(picture).objects
    assert isinstance(recognizer.classifier.entries, RowFile) == has_room
    assert large.label == "QH"
    assert np.array_equal(large.verdict.distances, small.verdict.distances)


def test_erasing_one_snapshot_keeps_those_that_were_stored_with_it():
    whole, _ = fetch()
    erase_features([SNAPSHOTS[0].digest])
    assert [each.tobytes() in cache_file().read_bytes() for each in whole] == [False, True]
    again, computed = fetch()
    assert (computed, again.tolist()) == (1, whole.tolist())


def test_a_feature_that_was_stored_twice_leaves_no_copy():
    whole, _ = fetch()
    with storing("middle row") as keep:
        keep(SNAPSHOTS[0].digest, whole[0])
    erase_features([SNAPSHOTS[0].digest])
    assert whole[0].tobytes() not in cache_file().read_bytes()


def gallery_file(path, *snapshots):
    with GalleryFile(path, create=True) as file:
        file.add_all([("card", each) for each in snapshots])
    return path


@pytest.mark.parametrize("successor", ["other.cardcam", "gone.cardcam"])
def test_a_deleted_gallerys_features_go_when_the_next_one_opens(tmp_path, successor):
    gallery_file(tmp_path / "kept.cardcam", SNAPSHOTS[1])
    gone = gallery_file(tmp_path / "gone.cardcam", *SNAPSHOTS)
    whole, _ = fetch()
    gone.unlink()
    gallery_file(tmp_path / successor)
    assert [each.tobytes() in cache_file().read_bytes() for each in whole] == [False, True]
    noted = "".join(note.read_text() for note in cache_file().parent.rglob("*.json"))
    assert ("gone.cardcam" in noted, "kept.cardcam" in noted) == (successor == "gone.cardcam", True)


def test_a_gallery_that_was_moved_keeps_its_features(tmp_path):
    path = gallery_file(tmp_path / "g.cardcam", *SNAPSHOTS)
    fetch()
    GalleryFile(path.rename(tmp_path / "moved.cardcam")).close()
    assert fetch()[1] == 0


@pytest.mark.parametrize("name", ["judge.onnx", "projection.npz"])
def test_other_weights_give_another_cache(tmp_path, monkeypatch, name):
    def computed_with(weights, folder):
        (models := tmp_path / folder).mkdir()
        (models / name).write_bytes(weights)
        monkeypatch.setattr(feature_cache, "MODELS", models)
        return fetch()[1]

    assert [computed_with(b"old", "a"), computed_with(b"old", "b"), computed_with(b"new", "c")] == [2, 0, 2]
