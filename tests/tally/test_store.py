"""The tally in the gallery's file."""

import hashlib
import os
import shutil
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pytest

from cardcam.errors import CardcamError
from cardcam.folders import data_folder
from cardcam.gallery import database
from cardcam.gallery.store import GalleryFile
from cardcam.tally.entries import Entry, Seen, packed
from cardcam.tally.store import TallyFile
from cardcam.tally.tally import Tally
from tests.gallery.samples import digests, snapshot

TESTS = Path(__file__).parents[1]
A, B, C = (snapshot(seed, 64) for seed in range(3))


class Window:
    def __init__(self, stack, path, **options):
        self.file = stack.enter_context(GalleryFile(path))
        self.tallies = stack.enter_context(closing(TallyFile(self.file, **options)))
        self.tallies.open()
        self.edit = self.tallies.edit

    def count(self, *labels):
        for label in labels:
            seen = Seen("a.jpg", 3, (4.0, 5.0), *packed(snapshot(9, 64), lossless=True))
            digest = self.file.gallery.by_name[label].snapshots[0].digest
            self.edit(
                lambda tally, new=(label, digest), seen=seen: tally.add(Entry(tally.current, 1.0, *new, seen=seen))
            )

    @property
    def tally(self):
        self.file.refresh()
        self.tallies.refresh()
        return self.tallies.tally

    @property
    def counts(self):
        return {line.label: line.count for line in self.tally.table()}


@pytest.fixture
def path(tmp_path):
    with GalleryFile(tmp_path / "deck.cardcam", create=True) as file:
        file.add_all([("KH", A), ("4S", B)])
    return file.path


@pytest.fixture
def window():
    with ExitStack() as stack:
        yield lambda path, **options: Window(stack, path, **options)


def test_it_is_read_back_as_it_was_wherever_the_gallery_goes(path, window):
    first = window(path)
    first.edit(lambda tally: tally.add_list("Trade"))
    first.count("KH", "4S")
    first.edit(lambda tally: tally.set_foil(tally.entries[:1], True))
    first.edit(lambda tally: tally.records.watched.update({(tally.current, "bad \udcff name"): ((0, 5),)}))
    again = window(Path(shutil.copy(path, path.with_stem("moved")))).tally
    assert (again.records, again.lists[again.current]) == (first.tally.records, "Trade")
    assert np.array_equal(again.entries[0].seen.snapshot.load(), snapshot(9, 64).load())


def test_a_window_that_changes_nothing_writes_nothing(path, window):
    idle, busy = window(path), window(path)
    busy.count("KH")
    before = path.read_bytes()
    idle.edit(lambda _: None)
    idle.tallies.close()
    assert path.read_bytes() == before


def test_two_windows_lose_none_of_each_other_s_counts(path, window):
    one, other = window(path), window(path)
    one.count("KH")
    other.count("KH", "4S")
    line = one.tally.table()[0]
    for each in (one, other):
        each.edit(lambda tally: tally.step(line, 2))
    one.edit(Tally.undo)
    assert one.counts == other.counts == window(path).counts == {"KH": 4, "4S": 1}


def test_counts_that_could_not_be_written_go_in_with_the_next(path, window, monkeypatch):
    monkeypatch.setattr(database, "BUSY_TIMEOUT", 0.01)
    one, other = window(path), window(path)
    with closing(sqlite3.connect(path, isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        with pytest.raises(CardcamError, match="held by another program"):
            one.count("KH")
    other.count("4S")
    assert one.counts == {"KH": 1, "4S": 1}
    one.count("KH")
    assert other.counts == {"KH": 2, "4S": 1}


def test_counts_follow_every_edit_of_any_program_and_its_undoing(path, window):
    counting = window(path)
    counting.count("KH", "KH", "4S")
    with GalleryFile(path) as file:
        steps = [
            (lambda: file.reassign({"KH": "4S", "4S": "KH"}), {"KH": 1, "4S": 2}),
            (lambda: file.add("KH", C), {"KH": 1, "4S": 2}),
            (lambda: file.remove_snapshot("KH", B), {"KH": 1, "4S": 2}),
            (lambda: file.rename("KH", "King"), {"King": 1, "4S": 2}),
            (lambda: file.reassign({"4S": "King"}), {"King": 3}),
            (lambda: file.remove("King"), {"King": 3}),
        ]
        for edit, wanted in steps:
            edit()
            assert counting.counts == wanted
        file.undo()
        file.add("other", B)
        file.undo()
        assert counting.counts == {"King": 3}
        file.undo()
        assert counting.counts == {"King": 1, "4S": 2}


def test_a_cleared_tally_comes_back_with_its_pictures_under_the_new_names(path, window):
    counting = window(path)
    counting.count("KH")
    counting.edit(Tally.clear)
    assert packed(snapshot(9, 64), lossless=True)[1].content()[100:120] not in path.read_bytes()
    counting.file.rename("KH", "King")
    counting.edit(Tally.undo)
    (entry,) = window(path).tally.entries
    assert entry.label == "King" and entry.seen.snapshot.load().shape == (64, 64, 3)


def test_a_deleted_class_leaves_no_picture_and_its_name_only_while_it_has_a_line(path, window):
    counting = window(path)
    counting.file.rename("KH", "secret name")
    counting.count("secret name")
    counting.file.remove("secret name")
    assert packed(snapshot(9, 64), lossless=True)[1].content()[100:120] not in path.read_bytes()
    counting.edit(lambda tally: tally.remove(tally.seen()[0]))
    assert b"secret" not in path.read_bytes()


def test_a_deleted_class_leaves_no_path_and_is_no_longer_offered(path, window):
    counting = window(path)
    counting.count("KH")
    counting.edit(lambda tally: tally.add(Entry(tally.current, 2.0, None, candidates=("KH", "4S"))))
    counting.file.rename("KH", "secret name")
    assert counting.tally.waiting()[0].candidates == ("secret name", "4S")
    counting.file.remove("secret name")
    assert counting.tally.waiting()[0].candidates == ("4S",)
    assert counting.counts == {"secret name": 1} and b"a.jpg" not in path.read_bytes()


def test_a_gallery_that_must_not_be_written_has_a_tally_and_later_takes_it_in(path, window):
    window(path).count("KH")
    before = path.read_bytes()
    with ExitStack() as stack:
        Window(stack, path, read_only=True).count("4S")
        assert Window(stack, path, read_only=True).counts == {"KH": 1, "4S": 1}
    assert path.read_bytes() == before
    assert window(path).counts == window(shutil.copy(path, path.with_stem("moved"))).counts == {"KH": 1, "4S": 1}
    assert not list((data_folder() / "tallies").iterdir())


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE entry SET count = -1",
        "UPDATE entry SET label = char(27)",
        "UPDATE entry SET seen = '[]'",
        "UPDATE entry SET candidates = '[5]'",
        "UPDATE entry SET time = 'noon'",
        "INSERT INTO watched VALUES ('', '\"a\"', '[[1]]')",
    ],
)
def test_a_damaged_tally_is_named_and_leaves_the_classes_usable(path, window, sql):
    window(path).count("KH")
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute(sql)
    with GalleryFile(path) as file:
        with pytest.raises(CardcamError, match="damaged"):
            TallyFile(file).open()
        assert file.gallery.names == ("KH", "4S")


def old_folder(path):
    return data_folder() / "tallies" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16]


@pytest.mark.parametrize("read_only", [False, True])
@pytest.mark.parametrize(
    ("version", "wanted"), [(1, {"Dáma ♥": 3, "红桃": 1, "gone": 2}), (2, {"scan": 3, "photo": 1, "gone": 2})]
)
def test_earlier_galleries_and_tallies_migrate_whole(tmp_path, window, version, wanted, read_only):
    path = Path(shutil.copy(TESTS / "gallery" / f"version-{version}.cardcam", tmp_path))
    with GalleryFile(path) as file:
        before = digests(file.gallery), [each.load().tobytes() for each in file.gallery.snapshots]
    for _ in range(2):  # the second time, as after a crash just before the old folder was removed
        shutil.copytree(TESTS / "tally" / f"tally-1-of-gallery-{version}", old_folder(path))
        window(path, read_only=read_only)
    assert not old_folder(path).exists()
    opened = window(path, read_only=read_only)
    tally, gallery = opened.tally, opened.file.gallery
    assert (digests(gallery), [each.load().tobytes() for each in gallery.snapshots]) == before
    assert opened.counts == wanted and [line.label for line in tally.seen()] == list(wanted)[::-1]
    (unknown,) = tally.waiting()
    assert np.array_equal(unknown.snapshot.load(), snapshot(5).load())
    assert np.array_equal(unknown.snapshot.outline, snapshot(5).outline)
    assert tally.records.watched == {("", "a.jpg 0000beef"): ((0, 0),), ("", "demo"): ((0, 40), (90, 95))}


@pytest.mark.parametrize("content", ["", "[]", '{"counts": [[5, "", 1]]}'])
def test_a_damaged_earlier_tally_is_set_aside(path, window, content):
    old_folder(path).mkdir(parents=True)
    (old_folder(path) / "tally.json").write_text(content)
    with pytest.raises(CardcamError, match="damaged"):
        window(path)
    assert [each.read_text() for each in old_folder(path).parent.glob("*.json")] == [content]
    assert not window(path).counts
