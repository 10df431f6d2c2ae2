"""Folders and zips are read as a person would read them."""

import zipfile
from contextlib import closing

import pytest

from cardcam.enrolling.labelled import labelled_pictures
from cardcam.enrolling.layout import Doubt
from cardcam.enrolling.zips import Zips

SUITS = "d/hearts/ace/1, d/hearts/king/1, d/spades/ace/1"


@pytest.mark.parametrize(
    ("files", "given", "labels", "doubt"),
    [
        ("d/AH, d/KS", "d", "AH, KS", None),
        ("d/AH, d/7", "d/*", "7, AH", None),
        ("d/IMG_1, d/IMG_2", "d/*", "IMG_1, IMG_2", None),
        ("d/mug/1, d/mug/2, d/pen/1", "d", "mug, mug, pen", None),
        ("d/mug/1, d/pen/IMG_0042", "d/*", "mug, pen", None),
        ("d/mug/1, d/pen/1", "d/*/*", "mug, pen", None),
        ("d/mug/mug, d/mug/Mug (2), d/pen/pen_1", "d/*", "mug, mug, pen", Doubt.NUMBERS_JOINED),
        ("d/mug/left_1, d/mug/left_2", "d", "mug, mug", None),
        ("d/1, d/2", "d", "1, 2", Doubt.NUMBERS_APART),
        (SUITS, "d", "hearts ace, king, spades ace", Doubt.NAMESAKES_APART),
        (SUITS, "d/*", "hearts ace, king, spades ace", Doubt.NAMESAKES_APART),
        ("d/a/x/y/1, d/b/x/y/1", "d", "a x y, b x y", Doubt.NAMESAKES_APART),
        ("d/hearts/ace, d/spades/ace", "d/*", "hearts ace, spades ace", Doubt.NAMESAKES_APART),
        ("d/hearts/ace, d/hearts/king", "d", "hearts, hearts", Doubt.NAMES_JOINED),
        ("d/hearts/2H, d/hearts/3H", "d", "hearts, hearts", Doubt.NAMES_JOINED),
        (", ".join(f"d/base/{n}" for n in range(12)), "d", ", ".join(["base"] * 12), Doubt.NUMBERS_JOINED),
        ("d/a/20 Euro/1, d/b/20 euro/1", "d", "20 Euro, 20 Euro", Doubt.CASES_JOINED),
        ("d/capital/A/1, d/small/a/1", "d", "A, a", None),
        ("Cat-samples/0, Cat-samples/1", "*", "Cat, Cat", None),
        ("d/Cat-samples (1)/0, d/Dog-samples/0", "d", "Cat, Dog", None),
        ("Cat-samples (1).zip/0, Cat-samples (1).zip/1", "*", "Cat, Cat", None),
        ("Cat-samples (1).zip/0, Cat-samples.zip/0", "*", "Cat, Cat", Doubt.DOWNLOADS_JOINED),
        ("d.zip/AH, d.zip/KS", "*", "AH, KS", Doubt.NAMES_APART),
        ("d.zip/deck/2H, d.zip/deck/3H", "*", "2H, 3H", Doubt.NAMES_APART),
        ("mug.zip/photos/IMG_1, mug.zip/photos/IMG_2", "*", "mug, mug", Doubt.NUMBERS_JOINED),
        ("backup.zip/QH/1", "*", "QH", None),
        ("backup.zip/backup/QH/1", "*", "QH", None),
        ("all.zip/cat/1, all.zip/dog/1", "*", "cat, dog", None),
        ("d/cat.zip/1, d/dog.zip/1", "d", "cat, dog", None),
    ],
)
def test_each_picture_gets_its_class_and_an_assumption_is_told(tmp_path, files, given, labels, doubt):
    for file in files.split(", "):
        archive, zipped, member = f"{file}.jpg".partition(".zip/")
        (tmp_path / archive).parent.mkdir(parents=True, exist_ok=True)
        if zipped:
            with zipfile.ZipFile(tmp_path / f"{archive}.zip", "a") as opened:
                opened.writestr(member, b"")
        else:
            (tmp_path / archive).touch()
    with closing(Zips()) as zips:
        filings = [filing for _, filing in labelled_pictures(sorted(tmp_path.glob(given)), zips, pytest.fail)]
    assert [filing.label for filing in filings] == labels.split(", ")
    assert {each for filing in filings for each, _ in filing.doubts} == {doubt} - {None}
