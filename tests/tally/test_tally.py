import pytest

from cardcam.errors import CardcamError
from cardcam.gallery.model import Gallery
from cardcam.recognition.arguments import as_gallery
from cardcam.tally.counting import Counting
from cardcam.tally.entries import Entry
from cardcam.tally.observing import observe
from cardcam.tally.recordings import place_of
from cardcam.tally.tally import MAX_WAITING, Tally
from tests.results import GALLERY, Film, card, gallery_of, hand


@pytest.fixture
def tally():
    return Tally(GALLERY)


def film_for(tally):
    counting = Counting()

    def listen(events, frame, result):
        counting.take(tally, observe(events, frame, result), place_of(frame))

    return Film(unknowns=True, listener=listen)


def line_of(tally, label):
    return next(line for line in tally.seen() + tally.unseen() if line.label == label)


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
    assert (counts(tally), len(tally.waiting())) == ({"KH": 2}, 2)


def test_a_video_played_again_counts_only_what_is_new(tally):
    for names in (["KH", "4S"], ["KH", "4S", "9C"]):
        film = film_for(tally)
        for track, name in enumerate(names):
            film.show(1, card(name, track))
    assert counts(tally) == {"KH": 1, "4S": 1, "9C": 1}


def test_corrections_are_undone_in_order(tally):
    film_for(tally).still("1.jpg", card("KH"), card(None, 2, 100))
    tally.step(line_of(tally, "KH"), 3)
    tally.step(line_of(tally, "7D"), 1)
    tally.step(line_of(tally, "KH"), -4)
    tally.give(tally.waiting()[0].entries, "7D")
    tally.clear()
    history = []
    for _ in range(5):
        tally.undo()
        history.append((counts(tally), len(tally.waiting())))
    assert history == [({"7D": 2}, 0), ({"7D": 1}, 1), ({"KH": 4, "7D": 1}, 1), ({"KH": 4}, 1), ({"KH": 1}, 1)]
    film_for(tally).still("1.jpg", card("KH"))
    assert counts(tally) == {"KH": 1}


@pytest.mark.parametrize("named_by_hand", [False, True])
def test_an_unknown_object_that_is_enrolled_counts_once(tally, named_by_hand):
    film = film_for(tally)
    film.still("1.jpg", card("KH", 1, 100), card(None, 2))
    film.gallery = tally.gallery = gallery = gallery_of("KH", "Joker")
    if named_by_hand:
        tally.give(tally.waiting()[0].entries, "Joker")
    film.still("1.jpg", card("KH", 2, 100, gallery=gallery), card("Joker", 1, gallery=gallery))
    assert (counts(tally), tally.waiting()) == ({"KH": 1, "Joker": 1}, [])


def test_a_corrected_name_moves_its_count(tally):
    film = film_for(tally)
    film.show(1, card("KH"))
    film.gallery = tally.gallery = Gallery(GALLERY.classes)
    film.show(1, card("4S"))
    assert counts(tally) == {"4S": 1}


def test_another_video_under_the_same_name_counts(tally, tmp_path):
    film = film_for(tally)
    film.source = str(video := tmp_path / "clip.mp4")
    for content in (b"first take", b"first take", b"later take"):
        video.unlink(missing_ok=True)
        video.write_bytes(content)
        film.index = 0
        film.show(1, card("KH"))
        film.detector.finish()
    assert counts(tally) == {"KH": 2}


@pytest.mark.parametrize("meanwhile", [[card(None, 2)], []], ids=["outlined", "not found"])
@pytest.mark.parametrize("seconds", [0.1, 8])
@pytest.mark.parametrize("name", ["KH", "King"])
def test_a_card_counts_once_though_its_class_was_deleted_for_a_while(tally, meanwhile, seconds, name):
    film, again = film_for(tally), gallery_of(name, "4S")
    film.show(1, card("KH", 2))
    film.gallery = tally.gallery = Gallery(GALLERY.classes[1:2])
    film.show(seconds if meanwhile or name == "KH" else 1, *meanwhile)
    film.gallery = tally.gallery = again
    film.show(3, card(name, 2, gallery=again))
    assert (tally.total, tally.waiting()) == (1, [])
    film.show(6)
    film.show(1, card(name, 5, gallery=again))
    assert tally.total == 2


def test_an_entry_keeps_its_object_and_place_but_not_the_frame(tally):
    film_for(tally).still("1.jpg", card("KH", 1, 100), card("KH", 2, 400), card(None, 3, 550, nearest="9C"))
    first, second = sorted((entry.seen for entry in line_of(tally, "KH").entries), key=lambda seen: seen.center)
    assert (first.source, first.center, second.center) == ("1.jpg", (100, 150), (400, 150))
    assert first.snapshot.load().shape == (191, 151, 3)
    assert tally.waiting()[0].candidates[0] == "9C" and len(tally.waiting()[0].candidates) == 3


def test_one_copy_can_be_foil_worn_or_another_class(tally):
    film_for(tally).still("1.jpg", *(card("KH", number, 150 * number) for number in (1, 2, 3)))
    one, two, _ = line_of(tally, "KH").entries
    tally.set_foil([one], True)
    tally.set_condition([one], "Damaged")
    tally.give([two], "4S")
    lines = sorted((line.label, line.count, line.foil, line.condition) for line in tally.seen())
    assert lines == [("4S", 1, False, ""), ("KH", 1, False, ""), ("KH", 1, True, "Damaged")]
    assert line_of(tally, "4S").entries[0].seen == two.seen


def test_a_corrected_line_stays_in_its_place(tally):
    for time, label in enumerate(["KH", "4S", "KH", "9C"]):
        tally.add(Entry("", time, label))
    for by in (1, -1, -1):
        tally.step(line_of(tally, "KH"), by)
        assert [line.label for line in tally.seen()] == ["9C", "KH", "4S"]
    assert line_of(tally, "KH").count == 1


def test_lists_count_apart_and_a_deleted_one_comes_back(tally):
    film_for(tally).still("1.jpg", card("KH"))
    tally.add_list(" For  trade ")
    assert not tally.total
    film_for(tally).still("1.jpg", card("KH"), card("4S", 2, 100))
    with pytest.raises(CardcamError, match="already a list"):
        tally.rename_list("Tally")
    tally.delete_list()
    assert (list(tally.lists.values()), counts(tally)) == (["Tally"], {"KH": 1})
    tally.undo()
    assert (tally.lists[tally.current], counts(tally)) == ("For trade", {"KH": 1, "4S": 1})


def test_the_waiting_list_has_an_end(tally):
    assert [tally.add(Entry("", 0, None)) for _ in range(MAX_WAITING + 1)][-2:] == [True, False]


def test_the_lines_of_a_deck_show_suits_and_keep_their_labels():
    line = Tally(as_gallery("demo")).unseen()[0]
    assert (line.title, line.label) == ("A♠", "AS")
