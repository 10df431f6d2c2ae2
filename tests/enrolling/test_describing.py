"""Fields, pictures and sounds on their way into a gallery, and out of it."""

import shutil

import pytest

from cardcam.enrolling.exporting import export_gallery
from cardcam.enrolling.transfer import import_pictures
from cardcam.errors import CardcamError
from cardcam.gallery.attachments import Attachment
from cardcam.gallery.details import Details
from cardcam.gallery.store import GalleryFile
from tests.gallery.samples import card_photo, encoded, save, snapshot, wav

TABLE = "file,name\nelf.png,Elf\nimp.png,Imp\n"


@pytest.fixture
def file(tmp_path):
    with GalleryFile(tmp_path / "a.cardcam", create=True) as opened:
        yield opened


@pytest.fixture
def folder(tmp_path):
    for seed, name in enumerate(["elf", "orc"]):
        save(tmp_path / "scans" / f"{name}.png", card_photo(seed))
    return tmp_path / "scans"


def fields(file):
    return {each.name: each.fields for each in file.gallery.classes}


def test_a_catalog_fills_fields_names_what_did_not_match_and_is_undone_with_its_import(file, folder, tmp_path):
    (catalog := tmp_path / "list.txt").write_text(TABLE)
    imported = import_pictures(file, folder, subject="whole", catalog=catalog)
    assert fields(file) == {"elf": {"name": "Elf"}, "orc": {}}
    assert str(imported).endswith(f"1 of 2 rows in {catalog} matched 1 class.")
    assert "1 class: orc." in imported.unmatched[0] and "1 row: “imp.png” (line 3)." in imported.unmatched[1]
    file.undo()
    assert (fields(file), file.undo_title) == ({}, None)
    file.redo()
    assert fields(file)["elf"] == {"name": "Elf"}


def test_a_catalog_alone_updates_the_whole_gallery_and_keeps_other_fields(file, tmp_path):
    file.add("elf", snapshot(0))
    file.set_fields("elf", {"name": "old", "note": "mine"})
    (catalog := tmp_path / "list.csv").write_text(TABLE)
    import_pictures(file, catalog)
    assert fields(file) == {"elf": {"name": "Elf", "note": "mine"}}


def test_a_damaged_catalog_changes_nothing(file, folder, tmp_path):
    (catalog := tmp_path / "list.csv").write_text(TABLE + 'orc.png,"Orc')
    before = file.path.read_bytes()
    with pytest.raises(CardcamError, match="line 4"):
        import_pictures(file, folder, catalog=catalog)
    assert file.path.read_bytes() == before


@pytest.mark.parametrize("zipped", [False, True])
def test_a_catalog_among_the_pictures_is_used_or_named(file, folder, tmp_path, zipped):
    (folder / "list.csv").write_text(TABLE)
    (folder / "prices.xlsx").write_bytes(b"PK\x03\x04")
    source = shutil.make_archive(tmp_path / "all", "zip", folder) if zipped else folder
    imported = import_pictures(file, source, subject="whole")
    assert fields(file)["elf"] == {"name": "Elf"} and not imported.skipped
    assert "prices.xlsx" in imported.unmatched[0] and "workbook" in imported.unmatched[0]
    (other := tmp_path / "other.csv").write_text("file,name\nelf.png,Other\n")
    imported = import_pictures(file, [source, other], subject="whole")
    assert fields(file)["elf"] == {"name": "Other"}
    assert "list.csv" in imported.unmatched[0] and "not used" in imported.unmatched[0]


@pytest.mark.parametrize("way", ["export", "merge"])
def test_details_survive_and_fill_only_gaps(file, tmp_path, way):
    file.add_all([("a/b", snapshot(0)), ("a/b", snapshot(1)), ("c", snapshot(2))])
    whole = Details({"name": "红桃", "text": "one\ntwo"}, Attachment.of(encoded(card_photo(0))), Attachment.of(wav()))
    file.set_details({"a/b": whole, "c": Details({"name": "theirs", "set": "x"})}, "Describe")
    export_gallery(file.gallery, tmp_path / "out")
    with GalleryFile(tmp_path / "b.cardcam", create=True) as other:
        other.add("c", snapshot(2))
        other.set_fields("c", {"name": "mine"})
        import_pictures(other, tmp_path / "out" if way == "export" else file.path)
        details = other.gallery.by_name["a/b"].details
        assert details == whole and details.sound.content() == wav()
        assert fields(other)["c"] == {"name": "mine", "set": "x"}
