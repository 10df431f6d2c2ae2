"""Whatever an import assumes can be answered beforehand, or put right afterwards."""

import re

import cv2
import pytest

from cardcam import demo_card
from cardcam.enrolling.exporting import export_gallery
from cardcam.enrolling.layout import UNASKED
from cardcam.enrolling.questions import open_question
from cardcam.enrolling.transfer import import_pictures
from cardcam.gallery.store import GalleryFile
from tests import scenes
from tests.gallery.samples import card_photo, save, snapshot


@pytest.fixture
def file(tmp_path):
    with GalleryFile(tmp_path / "g.cardcam", create=True) as opened:
        yield opened


def sizes(file):
    return {entry.name: len(entry.snapshots) for entry in file.gallery.classes}


def laid_out(folder, files):
    for seed, name in enumerate(files.split(", ")):
        save(folder / f"{name}.png", card_photo(seed))
    return folder


@pytest.mark.parametrize(
    ("files", "assumed", "other"),
    [
        ("one/elf, one/orc, two/imp, two/ox", {"one": 2, "two": 2}, {"elf": 1, "orc": 1, "imp": 1, "ox": 1}),
        ("1, 2", {"1": 1, "2": 1}, {"d": 2}),
        ("a/ace/1, b/ace/1", {"a ace": 1, "b ace": 1}, {"ace": 2}),
        ("a/20 Euro/1, b/20 euro/1", {"20 Euro": 2}, {"20 Euro": 1, "20 euro": 1}),
        ("Cat-samples/0, Cat-samples (1)/0", {"Cat": 2}, {"Cat-samples": 1, "Cat-samples (1)": 1}),
    ],
)
def test_the_advice_works_without_undoing_and_is_the_questions_other_answer(file, tmp_path, files, assumed, other):
    folder = laid_out(tmp_path / "d", files)
    (likelier, _), (unlikelier, answer) = open_question([folder], UNASKED, ()).answers
    assert (f": {len(assumed)} class" in likelier, f": {len(other)} class" in unlikelier) == (True, True)
    assert open_question([folder], answer, ()) is None

    (advice,) = import_pictures(file, folder).assumed
    assert sizes(file) == assumed
    option, value = re.search(r"add --(\S+) (\w+)", advice).groups()
    assert getattr(answer, option.replace("-", "_")) == value
    again = import_pictures(file, folder, **{option.replace("-", "_"): value})
    assert (sizes(file), again.skipped, again.assumed, again.warnings) == (other, [], [], [])


def test_numbered_sets_keep_their_folders_names_and_a_class_named_by_hand_keeps_its_picture(file, tmp_path):
    folder = laid_out(tmp_path / "d", "base/1, base/2, fossil/1, fossil/3")
    import_pictures(file, folder / "base" / "2.png", "dragon")
    imported = import_pictures(file, folder, class_per="picture")
    assert file.gallery.names == ("dragon", "base 1", "fossil 1", "fossil 3")
    assert "already enrolled as dragon" in imported.skipped[0]


def test_a_name_in_another_case_joins_the_enrolled_class(file, tmp_path):
    file.add("20 Euro", snapshot(0))
    picture = save(tmp_path / "20 euro.png", card_photo(0))
    assert "20 Euro" in open_question([picture], UNASKED, file.gallery.names).text
    import_pictures(file, picture)
    assert sizes(file) == {"20 Euro": 2}


def test_an_export_raises_no_question(file, tmp_path):
    file.add_all([("mug", snapshot(seed)) for seed in range(12)])
    export_gallery(file.gallery, tmp_path / "out")
    assert open_question([tmp_path / "out"], UNASKED, ()) is None


@pytest.mark.parametrize("name", ["deck", None])
def test_each_counts_on_from_sheet_to_sheet_and_from_import_to_import(file, tmp_path, name):
    def add_sheet(number, *seeds):
        save(tmp_path / "box" / "deck" / f"Scan {number}.png", cv2.hconcat([card_photo(seed) for seed in seeds]))

    add_sheet(1, 0, 1)
    add_sheet(2, 2, 3)
    import_pictures(file, tmp_path / "box", name, subject="each")
    add_sheet(0, 4)
    again = import_pictures(file, tmp_path / "box", name, subject="each")
    assert sizes(file) == {f"deck {number}": 1 for number in range(1, 6)}
    assert (again.known, again.added, again.skipped) == (4, {"deck 5": 1}, [])


def test_a_twin_that_would_be_named_in_the_others_absence_is_not_called_enrolled(file, tmp_path):
    first = scenes.cover(1)
    second = cv2.putText(first.copy(), "2nd ed.", (90, 340), cv2.FONT_HERSHEY_SIMPLEX, 1.2, (255, 255, 255), 3)
    pictures = {"first": first, "second": second, "AS": demo_card("AS"), "AC": demo_card("AC")}
    paths = [save(tmp_path / f"{name}.png", picture) for name, picture in pictures.items()]
    assert import_pictures(file, paths, subject="whole").warnings == []
