import csv

import pytest

from cardcam.errors import CardcamError
from cardcam.gallery.model import Gallery, GalleryClass
from cardcam.tally.counting import Counting, place_of
from cardcam.tally.tally import MAX_WAITING, Tally, as_text, write_csv
from cardcam.tally.tally_folder import TallyFolder
from tests.results import GALLERY, Film, card, gallery_of, hand, snapshot


@pytest.fixture
def tally():
    return Tally(GALLERY)


def film_for(tally):
    counting = Counting(tally)
    return Film(unknowns=True, listener=lambda frame, events: counting.take(events, place_of(frame)))


def counts(tally):
    return {line.label: line.count for line in tally.table()}


def test_a_card_that_comes_back_counts_once(tally):
    film = film_for(tally)
    film.show(1, card("4S", 1), card("4S", 2, 100), card("KH", 3, 500))
    film.show(3, hand())
    film.show(1, card("4S", 1))
    assert list(counts(tally).items()) == [("KH", 1), ("4S", 2)]
    assert [line.label for line in tally.unseen()] == ["9C", "7D"]


def test_a_photograph_counts_once_however_often_it_is_shown(tally):
    for film in (film_for(tally), film_for(tally)):
        for name in ("1.jpg", "2.jpg", "1.jpg"):
            film.still(name, card("KH"), card(None, 2, 100))
    assert (counts(tally), len(tally.waiting)) == ({"KH": 2}, 2)


def test_a_video_played_again_counts_only_what_is_new(tally):
    for names in (["KH", "4S"], ["KH", "4S", "9C"]):
        film = film_for(tally)
        for name in names:
            film.show(1, card(name))
    assert counts(tally) == {"KH": 1, "4S": 1, "9C": 1}


def test_corrections_are_undone_in_order(tally):
    film_for(tally).still("1.jpg", card("KH"), card(None, 2, 100))
    tally.set_count("KH", 4)
    tally.set_count("7D", 1)
    tally.set_count("KH", 0)
    tally.name_unknown(tally.waiting[0], "7D")
    tally.clear()
    history = []
    for _ in range(5):
        tally.undo()
        history.append((counts(tally), len(tally.waiting)))
    assert history == [({"7D": 2}, 0), ({"7D": 1}, 1), ({"KH": 4, "7D": 1}, 1), ({"KH": 4}, 1), ({"KH": 1}, 1)]
    film_for(tally).still("1.jpg", card("KH"))
    assert counts(tally) == {"KH": 1}


@pytest.mark.parametrize("named_by_hand", [False, True])
def test_an_unknown_object_that_is_enrolled_counts_once(tally, named_by_hand):
    film = film_for(tally)
    film.still("1.jpg", card("KH", 1, 100), card(None, 2))
    film.gallery = tally.gallery = gallery = gallery_of("KH", "Joker")
    if named_by_hand:
        tally.name_unknown(tally.waiting[0], "Joker")
    film.still("1.jpg", card("KH", 2, 100, gallery=gallery), card("Joker", 1, gallery=gallery))
    assert (counts(tally), tally.waiting) == ({"KH": 1, "Joker": 1}, [])


def test_a_corrected_name_moves_its_count(tally):
    film = film_for(tally)
    film.show(1, card("KH"))
    film.gallery = tally.gallery = Gallery(GALLERY.classes)
    film.show(1, card("4S"))
    assert counts(tally) == {"4S": 1}


def test_counts_follow_a_merge_and_its_undoing(tally):
    film_for(tally).still("1.jpg", card("KH"), card("4S", 2, 100))
    tally.gallery = Gallery((GalleryClass("Both", GALLERY.snapshots[:2]),))
    assert counts(tally) == {"Both": 2}
    tally.gallery = GALLERY
    assert counts(tally) == {"KH": 1, "4S": 1}
    tally.gallery = Gallery()
    assert counts(tally) == {"KH": 1, "4S": 1}


def test_the_waiting_list_has_an_end(tally):
    assert [tally.add_unknown(snapshot(1)) for _ in range(MAX_WAITING + 1)][-2:] == [True, False]


def test_it_is_read_back_as_it_was_saved(tally):
    film_for(tally).still("1.jpg", card("KH"), card(None, 2, 100))
    folder = TallyFolder("mine")
    folder.saver(tally)()
    again = TallyFolder("mine").load(GALLERY)
    assert (again.counts, again.waiting, again.watched) == (tally.counts, tally.waiting, tally.watched)
    assert not TallyFolder("another").load(GALLERY).counts
    again.dismiss(again.waiting[0])
    folder.saver(again)()
    assert [path.name for path in folder.path.iterdir()] == ["tally.json"]


@pytest.mark.parametrize("content", ["", "[]", '{"counts": [[5, "", 1]]}'])
def test_a_damaged_tally_is_set_aside(tally, content):
    folder = TallyFolder("mine")
    folder.saver(tally)()
    (folder.path / "tally.json").write_text(content)
    with pytest.raises(CardcamError, match="damaged"):
        folder.load(GALLERY)
    assert (folder.path / "damaged.json").read_text() == content
    assert not folder.load(GALLERY).counts


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    tally = Tally(gallery_of("=1+1", 'Q♥, "red"'))
    for name in tally.gallery.names:
        tally.set_count(name, 2)
    write_csv(tmp_path / "tally.csv", tally.table())
    wanted = [["label", "count"], ["'=1+1", "2"], ['Q♥, "red"', "2"]]
    assert list(csv.reader((tmp_path / "tally.csv").read_text("utf-8-sig").splitlines())) == wanted
    assert list(csv.reader(as_text(tally.table()).splitlines(), delimiter="\t")) == wanted
