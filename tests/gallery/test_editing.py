import threading
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardcam.errors import CardcamError
from cardcam.gallery import store
from cardcam.gallery.model import MAX_CROP_SIDE, MAX_NAME_LENGTH, take_snapshot
from cardcam.gallery.store import GalleryFile
from cardcam.imaging.found import FoundObject
from cardcam.progress import Cancelled
from tests.gallery.samples import digests, snapshot

A, B, C = (snapshot(seed) for seed in range(3))


def test_snapshots_come_back_exactly_after_a_restart(file, path, any_size):
    file.add("Dáma ♥", A)
    file.add("红桃", B)
    file.add("Dáma ♥", C)
    with GalleryFile(path) as again:
        assert digests(again.gallery) == [("Dáma ♥", [A.digest, C.digest]), ("红桃", [B.digest])]
    assert np.array_equal(again.gallery.snapshots[0].load(), A.load())
    assert np.array_equal(again.gallery.snapshots[0].outline, A.outline)


def test_the_same_snapshot_twice_is_no_edit(file):
    assert file.add("a", A)
    before = file.gallery
    assert not file.add("a", A)
    assert file.gallery is before
    assert (file.undo(), file.undo()) == ("Enroll a", None)


def test_an_edit_keeps_the_other_classes_as_they_are(file):
    file.add_all([("a", A), ("b", B)])
    before = file.gallery
    file.rename("a", "c")
    assert file.gallery.names == ("c", "b")
    assert file.gallery.classes[1] is before.classes[1]
    assert before.names == ("a", "b")


_names, _snapshots = st.sampled_from("abc"), st.sampled_from([A, B, C])
_edits = st.one_of(
    st.tuples(st.just("add_all"), st.lists(st.tuples(_names, _snapshots), min_size=1, max_size=3)),
    st.tuples(st.just("rename"), _names, _names),
    st.tuples(st.just("remove"), _names),
    st.tuples(st.just("remove_snapshot"), _names, _snapshots),
)


@pytest.mark.parametrize("held_bytes", [0, 2**30])
@settings(max_examples=8)
@given(edits=st.lists(_edits, min_size=4, max_size=10))
def test_any_edits_are_undone_and_redone_in_their_old_order(tmp_path_factory, held_bytes, edits):
    path = tmp_path_factory.mktemp("edits") / "deck.cardcam"
    with pytest.MonkeyPatch.context() as patch, GalleryFile(path, create=True) as file:
        patch.setattr("cardcam.gallery.connection.HELD_BYTES", held_bytes)
        states = [[]]
        for action, *arguments in [("add_all", [("a", A), ("b", B), ("a", C)]), *edits]:
            try:
                getattr(file, action)(*arguments)
            except CardcamError:
                assert digests(file.gallery) == states[-1]
            if digests(file.gallery) != states[-1]:
                states.append(digests(file.gallery))
        for step, expected in [(file.undo, states[-2::-1]), (file.redo, states[1:])]:
            for state in expected:
                assert step()
                assert digests(file.gallery) == state
                assert all(each.load().any() for each in file.gallery.snapshots)
            assert step() is None
        with GalleryFile(path) as again:
            assert digests(again.gallery) == states[-1]


def test_a_new_edit_ends_what_can_be_redone(file):
    file.add("a", A)
    file.undo()
    assert (file.undo_title, file.redo_title) == (None, "Enroll a")
    file.add("b", B)
    assert (file.undo_title, file.redo_title) == ("Enroll b", None)


def test_a_cancelled_import_keeps_what_it_had_as_one_edit(file, monkeypatch):
    def slow():
        yield "a", A
        yield "b", B
        raise Cancelled

    monkeypatch.setattr(store, "BATCH_SECONDS", -1)
    with pytest.raises(Cancelled):
        file.add_all(slow())
    assert file.gallery.names == ("a", "b")
    file.undo()
    assert file.gallery.names == ()


def test_a_list_with_one_bad_name_adds_nothing(file):
    with pytest.raises(CardcamError, match="needs a name"):
        file.add_all([("a", A), (" ", B)])
    assert file.gallery.names == ()


def test_renaming_never_merges_two_classes(file):
    file.add_all([("a", A), ("b", B)])
    with pytest.raises(CardcamError, match="already a class called b"):
        file.rename("a", "b")


def test_names_are_tidied_and_limited(file):
    file.add(" Da\u0301ma\t♥ ", A)
    file.add("caf\udce9", B)
    file.add("x" * MAX_NAME_LENGTH, C)
    assert file.gallery.names[:2] == ("Dáma ♥", "caf\\xe9")
    for name, cause in [("x" * (MAX_NAME_LENGTH + 1), "longer than 100"), ("\x1b[31m", "control character")]:
        with pytest.raises(CardcamError, match=cause):
            file.add(name, A)


def test_a_snapshot_of_a_huge_photo_is_small_and_holds_only_the_object():
    photo = np.zeros((6000, 8000, 3), np.uint8)
    photo[1000:3800, 3000:5000] = 200
    photo[:, :2000] = 255  # the face behind it
    taken = take_snapshot(photo, FoundObject(np.array([[3000, 1000], [4999, 1000], [4999, 3799], [3000, 3799]], float)))
    crop = taken.load()
    ys, xs = np.nonzero(crop[..., 0] > 100)
    assert (max(crop.shape), crop.max()) == (MAX_CROP_SIDE, 200)
    assert taken.outline[[0, 2]].ravel() == pytest.approx([xs.min(), ys.min(), xs.max(), ys.max()], abs=1)


def test_a_snapshot_of_a_slanted_object_holds_nothing_past_its_margin():
    photo = np.full((600, 600, 3), (0, 0, 255), np.uint8)  # the face behind it
    margin, card = (cv2.boxPoints(((300, 300), size, 45)) for size in ((160, 260), (100, 200)))
    cv2.fillConvexPoly(photo, margin.astype(np.int32), (30, 30, 30))
    cv2.fillConvexPoly(photo, card.astype(np.int32), (200, 200, 200))
    crop = take_snapshot(photo, FoundObject(card)).load()
    assert set(np.unique(crop)) == {30, 200}
    assert np.count_nonzero(crop == 200) == np.count_nonzero(photo == 200)


def test_an_old_gallery_keeps_the_pixels_of_a_deleted_snapshot(file, any_size):
    file.add("a", A)
    old = file.gallery
    file.rename("a", "b")
    file.remove("b")
    file.close()
    with ThreadPoolExecutor() as pool:
        assert np.array_equal(pool.submit(old.snapshots[0].load).result(), A.load())


def test_an_old_gallery_survives_a_deletion_by_another_program(file, path):
    file.add("a", A)
    with GalleryFile(path) as other:
        other.remove("a")
    assert np.array_equal(file.gallery.snapshots[0].load(), A.load())


def test_in_a_large_gallery_such_a_snapshot_is_an_error_and_never_a_blank(large, file, path):
    file.add("a", A)
    with GalleryFile(path) as other:
        other.remove("a")
    with pytest.raises(CardcamError, match="changed or replaced"):
        file.gallery.snapshots[0].load()


def test_refresh_shows_another_programs_edits_and_keeps_the_rest(file, path):
    file.add_all([("a", A), ("b", B)])
    before = file.gallery
    assert not file.refresh()
    with GalleryFile(path) as other:
        other.rename("b", "c")
    assert file.refresh()
    assert file.gallery.names == ("a", "c")
    assert file.gallery.classes[0] is before.classes[0]


def test_undo_leaves_another_programs_work_alone(file, path):
    file.add("a", A)
    file.add("b", B)
    with GalleryFile(path) as other:
        other.add("a", C)
        other.rename("b", "c")
    with pytest.raises(CardcamError, match="Another program"):
        file.undo()
    assert file.undo() == "Enroll a"
    assert digests(file.gallery) == [("a", [C.digest]), ("c", [B.digest])]


def test_writers_that_create_and_fill_one_gallery_at_once_lose_nothing(path):
    together = threading.Barrier(4)

    def write(writer):
        together.wait()
        with GalleryFile(path, create=True) as file:
            for number in range(5):
                file.add("shared", snapshot(10 * writer + number))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    with GalleryFile(path) as file:
        assert len(file.gallery.snapshots) == 20
    assert list(path.parent.iterdir()) == [path]


def test_a_copy_is_edited_without_the_original(file, tmp_path):
    file.add("a", A)
    with file.copy_to(tmp_path / "mine" / "Dáma #1 100%.cardcam") as copy:
        copy.add("b", B)
    file.refresh()
    assert (file.gallery.names, copy.gallery.names) == (("a",), ("a", "b"))
    with pytest.raises(CardcamError, match="already exists"):
        file.copy_to(copy.path)


@pytest.mark.parametrize(
    ("target", "after"), [("b", [("b", [A.digest, B.digest])]), ("c", [("c", [A.digest]), ("b", [B.digest])])]
)
def test_a_snapshot_moves_to_another_class_as_one_edit(any_size, file, target, after):
    file.add_all([("a", A), ("b", B)])
    file.move_snapshots("a", [A], target)
    assert digests(file.gallery) == after
    file.undo()
    assert digests(file.gallery) == [("a", [A.digest]), ("b", [B.digest])]
