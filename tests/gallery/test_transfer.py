import shutil
import unicodedata
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from cardcam.enrolling import zips
from cardcam.enrolling.exporting import export_gallery
from cardcam.enrolling.file_names import FileNames, file_name
from cardcam.enrolling.transfer import import_pictures
from cardcam.errors import CardcamError
from cardcam.gallery.store import GalleryFile
from tests.gallery.samples import card_photo, digests, encoded, save, snapshot

AWKWARD_NAMES = ["../x", "..", "CON", "nul.txt", "qh", "QH", "a/b", "a:b", "end.", ".hidden", "__MACOSX", "红桃" * 50]


def sizes(file):
    return [(entry.name, len(entry.snapshots)) for entry in file.gallery.classes]


def pack(path, members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, encoded(card_photo(content)) if isinstance(content, int) else content)
    return path


def test_the_later_pages_of_a_scan_are_not_dropped_in_silence(file, tmp_path):
    first, *later = (Image.fromarray(card_photo(seed)) for seed in range(3))
    first.save(tmp_path / "scan.tif", save_all=True, append_images=later)
    imported = import_pictures(file, [tmp_path / "scan.tif"])
    assert (sizes(file), ["has 3 pages" in each for each in imported.skipped]) == ([("scan", 1)], [True])


def test_pictures_are_named_by_stem_and_subfolder_and_clutter_is_ignored(file, tmp_path):
    folder = tmp_path / "Karty č. 1"
    for seed, name in enumerate(["card10.PNG", "card2.jpg", "Da\u0301ma/a.png", "Da\u0301ma/b.png", "x/deep/c.png"]):
        save(folder / name, card_photo(seed))
    (folder / "__MACOSX").mkdir()
    for name in [".DS_Store", "Thumbs.db", "._card2.jpg", "__MACOSX/card2.jpg", "notes.txt"]:
        (folder / name).write_bytes(b"clutter")
    imported = import_pictures(file, [folder])
    assert sizes(file) == [("card2", 1), ("card10", 1), ("Dáma", 2), ("deep", 1)]
    assert str(imported) == "Enrolled 5 snapshots of 4 classes."
    file.undo()
    assert sizes(file) == []


def test_one_name_can_take_every_picture(file, tmp_path):
    import_pictures(file, [save(tmp_path / f"{seed}.png", card_photo(seed)) for seed in range(2)], "mug")
    assert sizes(file) == [("mug", 2)]


def test_the_same_picture_twice_adds_nothing(file, tmp_path):
    picture = save(tmp_path / "a.png", card_photo(0))
    import_pictures(file, [picture])
    again = import_pictures(file, [picture, save(tmp_path / "a copy.png", card_photo(0))])
    assert (sizes(file), again.known) == ([("a", 1)], 1)
    assert "a copy.png is already enrolled as a" in again.skipped[0]


def test_each_bad_input_is_named_and_the_rest_go_on(file, tmp_path):
    (tmp_path / "cut.jpg").write_bytes(encoded(card_photo(0), ".jpg")[:1500])
    (tmp_path / "broken.zip").write_bytes(b"PK")
    (tmp_path / "empty").mkdir()
    save(tmp_path / "table.png", np.full((120, 160, 3), 20, np.uint8))
    save(tmp_path / f"{'x' * 101}.png", card_photo(2))
    bad = ["broken.zip", "empty", "cut.jpg", "missing.png", "table.png", f"{'x' * 101}.png"]
    imported = import_pictures(file, [*(tmp_path / name for name in bad), save(tmp_path / "good.png", card_photo(1))])
    assert sizes(file) == [("good", 1)]
    for name, sentence in zip(bad, imported.skipped, strict=True):
        assert name in sentence


@pytest.mark.parametrize(
    ("name", "members", "expected"),
    [
        ("Class 1-samples.zip", {"0.jpg": 0, "1.jpg": 1}, [("Class 1", 2)]),
        ("mug.zip", {"photos/1.png": 0, "__MACOSX/photos/._1.png": b"", "photos/.DS_Store": b""}, [("mug", 1)]),
        ("all.zip", {"all/cat/a.png": 0, "all\\红桃\\a.png": 1}, [("cat", 1), ("红桃", 1)]),
    ],
)
def test_a_zip_is_a_class_or_a_class_per_folder(file, tmp_path, name, members, expected):
    assert import_pictures(file, [pack(tmp_path / name, members)]).skipped == []
    assert sizes(file) == expected


def test_an_unreadable_subfolder_costs_only_its_own_class(file, tmp_path, monkeypatch):
    def listing(folder, usual=Path.iterdir):
        if folder.name == "locked":
            raise PermissionError
        return usual(folder)

    for seed, name in enumerate(["locked", "open"]):
        save(tmp_path / "deck" / name / "a.png", card_photo(seed))
    monkeypatch.setattr(Path, "iterdir", listing)
    (sentence,) = import_pictures(file, [tmp_path / "deck"]).skipped
    assert "locked cannot be read" in sentence
    assert sizes(file) == [("open", 1)]


def test_a_zip_from_a_mac_keeps_its_accents(file, tmp_path):
    from_mac = zipfile.ZipInfo("DXXma/a.png")
    from_mac.create_system = 3  # Unix, wherever the test runs
    path = pack(tmp_path / "all.zip", {from_mac: 0, "b/a.png": 1})
    path.write_bytes(path.read_bytes().replace(b"DXXma", "Dáma".encode()))
    import_pictures(file, [path])
    assert file.gallery.names == ("b", "Dáma")


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MAX_ZIP_ENTRIES", 1, "holds more"),
        ("MAX_ZIP_BYTES", 99, "holds more"),
        ("_MAX_DIRECTORY_BYTES", 99, "holds more"),
        ("MAX_ZIP_PICTURE_BYTES", 99, "larger"),
    ],
)
def test_a_zip_past_a_limit_is_refused_without_unpacking(file, tmp_path, monkeypatch, limit, value, cause):
    path = pack(tmp_path / "big.zip", {"a.png": 0, "b.png": 1})
    monkeypatch.setattr(zips, limit, value)
    monkeypatch.delattr(zipfile.ZipFile, "open")
    assert cause in import_pictures(file, [path]).skipped[0]
    assert sizes(file) == []


def test_a_damaged_zip_entry_is_skipped(file, tmp_path):
    path = pack(tmp_path / "mug.zip", {"1.png": 0, "2.png": 1}, zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b"IDAT", b"XXXX", 1))
    assert "1.png in" in import_pictures(file, [path]).skipped[0]
    assert sizes(file) == [("mug", 1)]


@pytest.mark.parametrize("zipped", [False, True])
def test_an_export_imports_back_the_same(file, tmp_path, zipped):
    file.add_all([(name, snapshot(seed)) for seed, name in enumerate(AWKWARD_NAMES)])
    file.add_all([("QH", snapshot(seed)) for seed in range(12)])
    folder = tmp_path / "out" / "export"
    export_gallery(file.gallery, folder)
    assert list(folder.parent.iterdir()) == [folder]
    assert len({path.name.casefold() for path in folder.iterdir()}) == len(AWKWARD_NAMES)
    if zipped:
        shutil.make_archive(str(folder), "zip", folder)
        folder = folder.with_suffix(".zip")
    with GalleryFile(tmp_path / "again.cardcam", create=True) as again:
        assert import_pictures(again, [folder]).skipped == []
        assert dict(digests(again.gallery)) == dict(digests(file.gallery))


@pytest.mark.parametrize("given", ["out/*", "out/*/*.png", "with folder.zip", "contents.zip"])
@pytest.mark.parametrize("names", [["a/b"], ["a/b", "QH"]])
def test_an_export_keeps_its_names_however_it_is_given(file, tmp_path, given, names):
    file.add_all([(name, snapshot(10 * place + take)) for place, name in enumerate(names) for take in range(2)])
    export_gallery(file.gallery, tmp_path / "out")
    shutil.make_archive(str(tmp_path / "with folder"), "zip", tmp_path, "out")
    shutil.make_archive(str(tmp_path / "contents"), "zip", tmp_path / "out")
    with GalleryFile(tmp_path / "again.cardcam", create=True) as again:
        assert import_pictures(again, sorted(tmp_path.glob(given))).assumed == []
        assert dict(digests(again.gallery)) == dict(digests(file.gallery))


def test_renaming_an_exported_folder_renames_the_class(file, tmp_path):
    file.add("old", snapshot(0))
    export_gallery(file.gallery, tmp_path / "out")
    (tmp_path / "out" / "old").rename(tmp_path / "out" / "new")
    file.remove("old")
    import_pictures(file, [tmp_path / "out"])
    assert digests(file.gallery) == [("new", [snapshot(0).digest])]


def test_an_export_never_mixes_with_other_files(file, tmp_path):
    with pytest.raises(CardcamError, match="not empty"):
        export_gallery(file.gallery, tmp_path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("Dáma ♥", "Dáma ♥"), ("../x", "__x"), ("CON", "CON_"), ("com1.png", "com1_.png"), ("end.", "end_")],
)
def test_file_names_stay_readable(text, expected):
    assert file_name(text) == expected


@given(st.lists(st.sampled_from(AWKWARD_NAMES) | st.text(min_size=1), max_size=8))
def test_file_names_are_distinct_and_legal_everywhere(texts):
    names = list(map(FileNames().take, texts))
    assert len({unicodedata.normalize("NFD", name).casefold() for name in names}) == len(texts)
    for name in names:
        assert not set(name) & set('<>:"/\\|?*\0')
        assert not name.startswith(".")
        assert not name.endswith((".", " "))
        assert len(name.encode()) < 240
