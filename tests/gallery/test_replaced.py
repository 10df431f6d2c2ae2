"""A gallery that a sync service overwrites or replaces while it is open."""

import os
import shutil

import pytest

from cardcam.enrolling.exporting import export_gallery
from cardcam.errors import CardcamError
from cardcam.gallery.store import GalleryFile
from tests.gallery.samples import digests, snapshot

A, B, C, D = map(snapshot, range(4))
posix_only = pytest.mark.skipif(os.name != "posix", reason="Windows replaces no open file")


@pytest.fixture
def theirs(any_size, file, tmp_path):
    """A copy of `file`, open on another computer."""
    file.add_all([("a", A), ("b", B)])
    with GalleryFile(shutil.copy(file.path, tmp_path / "theirs.cardcam")) as copy:
        yield copy


def sync(theirs, file, how=shutil.copy2):
    theirs.close()
    os.utime(theirs.path, (10**9, 10**9))
    how(theirs.path, file.path)


@pytest.mark.parametrize("how", [shutil.copy2, pytest.param(os.replace, marks=posix_only)])
@pytest.mark.parametrize("polled", [True, False])
def test_a_copy_with_as_many_edits_is_noticed_and_not_undone(file, theirs, how, polled):
    theirs.rename("b", "theirs")
    file.rename("a", "mine")
    sync(theirs, file, how)
    assert not polled or (file.refresh() and file.gallery.names == ("a", "theirs"))
    file.add("c", C)
    with GalleryFile(file.path) as again:
        assert again.gallery.names == file.gallery.names == ("a", "theirs", "c")


def test_undo_restores_a_snapshot_whose_place_the_copy_has_given_away(file, theirs):
    theirs.add("d", D)
    file.add("c", C)
    file.remove("c")
    sync(theirs, file)
    file.undo()
    assert digests(file.gallery)[2:] == [("d", [D.digest]), ("c", [C.digest])]


def test_half_a_copy_is_never_edited_and_is_called_damaged_only_if_it_stays_so(file, theirs):
    theirs.add("d", D)
    whole = theirs.path.read_bytes()
    file.path.write_bytes(whole[: len(whole) // 2])
    assert not file.refresh()
    for attempt in (file.refresh, lambda: file.add("c", C)):
        with pytest.raises(CardcamError, match="damaged"):
            attempt()
    file.path.write_bytes(whole)
    assert file.refresh()
    assert file.gallery.names == ("a", "b", "d")


def test_an_export_says_what_it_lacks_and_writes_no_blank(large, file, tmp_path):
    file.add_all([("a", A), ("b", B)])
    with GalleryFile(tmp_path / "older.cardcam", create=True) as older:
        older.add("b", B)
    sync(older, file)
    with pytest.raises(CardcamError, match=r"lacks 1 of 2 snapshots.*replaced"):
        export_gallery(file.gallery, tmp_path / "out")
    assert [path.parent.name for path in tmp_path.glob("out/*/*.png")] == ["b"]
