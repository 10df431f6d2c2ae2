import shutil
from pathlib import Path

import pytest

from cardcam.enrolling.transfer import import_pictures
from cardcam.gallery.shifting import shifted_names
from cardcam.gallery.store import GalleryFile
from tests.gallery.samples import digests, snapshot

SNAPSHOTS = [snapshot(seed) for seed in range(4)]


def contents(gallery):
    """Such as "a0 b12": each name with the numbers of its snapshots."""
    return " ".join(e.name + "".join(str(SNAPSHOTS.index(each)) for each in e.snapshots) for e in gallery.classes)


@pytest.mark.parametrize(
    ("names", "wanted"),
    [
        (lambda _: {"a": "c", "c": "a"}, "a2 b1 c0 d3"),
        (lambda _: {"a": "c", "d": "c"}, "b1 c023"),
        (lambda gallery: shifted_names(gallery, "bcd", 1)[0], "a0 c1 d2 Unnamed 13"),
        (lambda gallery: shifted_names(gallery, "abc", -1)[0], "a1 b2 d3 Unnamed 10"),
    ],
    ids=["swap", "merge", "shift on", "shift back"],
)
def test_names_change_hands_in_one_edit(file, path, any_size, names, wanted):
    file.add_all(list(zip("abcd", SNAPSHOTS, strict=True)))
    file.reassign(names(file.gallery))
    with GalleryFile(path) as again:
        assert contents(again.gallery) == wanted
    file.undo()
    assert contents(file.gallery) == "a0 b1 c2 d3"
    file.redo()
    assert contents(file.gallery) == wanted


def test_another_gallery_is_merged_in(file, tmp_path, any_size):
    file.add_all([("a", SNAPSHOTS[0]), ("b", SNAPSHOTS[1])])
    with GalleryFile(tmp_path / "other.cardcam", create=True) as other:
        other.add_all(list(zip("axac", SNAPSHOTS, strict=True)))
    imported = import_pictures(file, [other.path, tmp_path / "missing.cardcam"])
    assert (contents(file.gallery), imported.known) == ("a02 b1 c3", 1)
    assert "x in other.cardcam is already enrolled as b" in imported.skipped[0]
    assert "missing.cardcam" in imported.skipped[1] and not (tmp_path / "missing.cardcam").exists()
    file.undo()
    assert contents(file.gallery) == "a0 b1"


def test_a_first_version_gallery_is_merged_and_left_as_it_was(file, tmp_path):
    original = Path(__file__).with_name("version-1.cardcam")
    copy = Path(shutil.copy(original, tmp_path))
    import_pictures(file, [copy])
    assert copy.read_bytes() == original.read_bytes()
    with GalleryFile(copy) as old:
        assert digests(file.gallery) == digests(old.gallery)
