"""Fields, and a class's own picture and sound."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cardcam.errors import CardcamError
from cardcam.gallery import own_media
from cardcam.gallery.attachments import Attachment
from cardcam.gallery.details import MAX_FIELD_LENGTH, Details
from cardcam.gallery.search import called, search, suggestions
from cardcam.gallery.store import GalleryFile
from tests.gallery.samples import digests, snapshot, wav

BOLT = {"name": "Lightning Bolt", "set": "lea"}
SOUND = Attachment.of(wav())


@pytest.fixture
def cards(file):
    file.add_all([("a", snapshot(1)), ("b", snapshot(2))])
    file.set_details({"a": Details(BOLT, sound=SOUND), "b": Details({"name": "Élan", "price": "2"})}, "Describe")
    return file


def fields(file):
    with GalleryFile(file.path) as again:
        assert again.gallery.classes == file.gallery.classes
    return {each.name: each.fields for each in file.gallery.classes}


def test_fields_are_tidied_and_each_edit_is_undone(cards):
    cards.set_fields("a", {" Set  Name ": " e\u0301\r\nx\t", "empty": " "})
    assert fields(cards)["a"] == {"set name": "é\nx"}
    cards.undo()
    assert fields(cards)["a"] == BOLT and cards.gallery.by_name["a"].title == "Lightning Bolt"
    cards.undo()
    assert fields(cards) == {"a": {}, "b": {}}
    cards.redo()
    assert cards.gallery.by_name["a"].details.sound.content() == wav()


@pytest.mark.parametrize("bad", [{"price": 3}, {"": "x"}, {"text": "x" * (MAX_FIELD_LENGTH + 1)}, ["name"]])
def test_what_is_no_field_is_refused(cards, bad):
    with pytest.raises(CardcamError, match="ield"):
        cards.set_fields("a", bad)


@pytest.mark.parametrize(
    ("edit", "wanted"),
    [
        (lambda file: file.rename("a", "c"), {"c": BOLT, "b": {"name": "Élan", "price": "2"}}),
        (lambda file: file.reassign({"a": "b", "b": "a"}), {"a": BOLT, "b": {"name": "Élan", "price": "2"}}),
        (lambda file: file.reassign({"a": "b", "b": "c"}), {"b": {"name": "Élan", "price": "2"}, "c": {}}),
        (lambda file: file.reassign({"b": "a"}), {"a": BOLT | {"price": "2"}}),
        (lambda file: file.remove("a", "b"), {}),
    ],
    ids=["rename", "swap", "shift", "merge", "delete"],
)
def test_details_go_with_a_name_that_stays_and_else_with_its_snapshots(cards, any_size, edit, wanted):
    before = fields(cards)
    edit(cards)
    assert fields(cards) == wanted
    cards.undo()
    assert fields(cards) == before and cards.gallery.by_name["a"].details.sound.content() == wav()
    cards.redo()
    assert fields(cards) == wanted


def test_a_deleted_class_s_details_leave_the_file(cards):
    cards.remove("a")
    assert b"Lightning" not in cards.path.read_bytes() and wav()[100:120] not in cards.path.read_bytes()


def test_undo_leaves_fields_that_another_program_has_changed(cards):
    with GalleryFile(cards.path) as other:
        other.set_fields("a", {"name": "theirs"})
    with pytest.raises(CardcamError, match="Another program"):
        cards.undo()
    assert fields(cards)["a"] == {"name": "theirs"}


@pytest.mark.parametrize("text", ["[]", '{"a": 1}', "{", '{"a": "\\ud800"}'])
def test_damaged_fields_are_refused(cards, text):
    with closing(sqlite3.connect(cards.path, isolation_level=None)) as connection:
        connection.execute("UPDATE detail SET fields = ?", (text,))
    with pytest.raises(CardcamError, match="damaged"):
        GalleryFile(cards.path)


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_gallery_migrates_whole_with_its_first_field(path, any_size, version):
    shutil.copy(Path(__file__).with_name(f"version-{version}.cardcam"), path)
    with GalleryFile(path) as file:
        before = digests(file.gallery), [each.load().tobytes() for each in file.gallery.snapshots]
        file.set_fields(name := file.gallery.names[0], BOLT)
    with GalleryFile(path) as file:
        assert (digests(file.gallery), [each.load().tobytes() for each in file.gallery.snapshots]) == before
        assert file.gallery.by_name[name].fields == BOLT


def test_search_finds_words_of_names_and_fields(cards):
    cards.add("bolt cutter", snapshot(3))
    gallery = cards.gallery
    assert [each.name for each in search(gallery, "LEA lightning")] == ["a"]
    assert [each.name for each in suggestions(gallery, "bolt", 5)] == ["bolt cutter", "a"]
    assert [[each.name for each in called(gallery, typed)] for typed in ("elan", "a", "light")] == [["b"], ["a"], []]


def test_an_own_picture_is_small_keeps_transparency_and_loses_its_metadata(tmp_path):
    pixels = np.full((1000, 2000, 4), 200, np.uint8)
    pixels[:, :1000, 3] = 0
    Image.fromarray(pixels).save(tmp_path / "a.webp", xmp=b"secret", lossless=True)
    picture = own_media.own_picture(tmp_path / "a.webp")
    assert own_media.media_type(picture.content()) == "image/png" and b"secret" not in picture.content()
    assert own_media.decoded_picture(picture).shape == (450, 900, 3)


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "no sound"), (b"RIFF and no more", "no sound"), (bytes(4 * 2**20), "larger")], ids=len
)
def test_a_sound_must_play(tmp_path, content, cause):
    (path := tmp_path / "a.wav").write_bytes(wav())
    assert own_media.own_sound(path) == SOUND
    path.write_bytes(content)
    with pytest.raises(CardcamError, match=cause):
        own_media.own_sound(path)
