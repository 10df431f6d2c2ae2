import pytest

from tests.results import Film, card, gallery_of, hand

ORDER = ["KH", "4S", "9C", "KH", "KH", "7D", "4S"]


@pytest.fixture(params=[10, 30, 60])
def film(request):
    return Film(request.param, unknowns=True)


def arrivals(film):
    return [event.label for event in film.events if event.kind == "appeared" and not event.again]


def test_a_card_appears_once_and_leaves_once(film):
    film.show(3, card("KH"))
    assert [event.label for event in film.detector.present] == ["KH"]
    film.show(3)
    assert film.story == "+KH -KH"
    assert film.events[0].frame <= 0.1 * film.rate + 1


def test_a_name_in_a_single_result_is_nothing(film):
    film.show(0, card("9C", 5))
    film.show(1)
    film.show(1, card("KH"))
    film.show(0.1, card("4S"))
    film.show(1, card("KH"))
    assert film.story == "+KH"


def test_a_name_that_comes_and_goes_appears_once(film):
    for _ in range(10):
        film.show(0, card("KH"))
        film.show(0.2, card(None, nearest="KH"))
    assert film.story == "+KH"


@pytest.mark.parametrize("track", [1, 2])
def test_a_passing_hand_makes_no_event(film, track):
    film.show(1, card("KH"))
    film.show(1.5, hand())
    film.show(3, card("KH", track))
    assert film.story == "+KH"


@pytest.mark.parametrize("track", [1, 2])
def test_after_a_resting_hand_the_card_is_the_same(film, track):
    film.show(1, card("KH"))
    film.show(3, hand())
    film.show(1, card("KH", track))
    assert film.story == "+KH -KH ~KH"
    assert {event.number for event in film.events} == {1}


def test_a_moving_card_that_loses_its_track_is_the_same(film):
    for step in range(2 * film.rate):
        lost = 1 <= step / film.rate < 1.3
        film.show(0, *[card("KH", 1 + (step > film.rate), 100 + 150 * step / film.rate)] * (not lost))
    assert film.story == "+KH"


@pytest.mark.parametrize("way_out", [0, 640])
def test_cards_shown_one_by_one(film, way_out):
    for track, name in enumerate(ORDER):
        film.slide(name, track, 640, 320)
        film.show(0.4, card(name, track))
        film.slide(name, track, 320, way_out)
        film.show(0.2)
    assert arrivals(film) == ORDER


def test_cards_dealt_exactly_onto_a_pile(film):
    top = []
    for track, name in enumerate(ORDER):
        film.slide(name, track, 640, 360, *top)
        film.show(0.4, *(top := [card(name, track)]))
    assert arrivals(film) == ORDER


def test_a_card_that_takes_the_track_of_the_one_it_lands_on(film):
    film.show(1, card("KH", 1))
    film.slide("7D", 2, 640, 360, card("KH", 1))
    film.show(0, card("7D", 2, 325))
    film.show(3, card("7D", 1))
    assert film.story == "+KH +7D -KH"


def test_cards_that_land_on_a_pile_unseen(film):
    for track, name in enumerate(ORDER):
        film.show(0.3, hand())
        film.show(0.4, card(name, track, 320 + 6 * (track % 3)))
    assert arrivals(film) == ORDER


def test_a_card_that_peeps_from_under_the_pile_is_not_new(film):
    film.show(1, card("KH", 1))
    film.show(8, card("4S", 2, 350))
    film.show(1, card("4S", 2, 350), card("KH", 3, 323, covered=True))
    assert film.story == "+KH +4S -KH ~KH"


def test_a_card_swapped_in_place_is_another(film):
    for name in ("KH", "4S", "KH"):
        film.show(0.4, card(name))
    assert film.story == "+KH -KH +4S -4S +KH"


def test_copies_side_by_side_each_appear(film):
    film.show(1, card("KH", 1, 100), card("KH", 2, 300))
    assert film.story == "+KH +KH"


def test_tracks_numbered_anew_are_the_same_cards(film):
    film.show(1, card("KH", 1, 100), card("4S", 2, 300))
    film.index += 100 * film.rate
    film.detector.renumber()
    film.show(3, card("KH", 2, 110), card("4S", 1, 300))
    assert film.story == "+KH +4S"


def test_a_camera_that_comes_back_shows_the_same_card(film):
    film.show(1, card("KH", 7))
    film.events += film.detector.finish()
    film.index += 100 * film.rate
    film.show(1, card("KH", 1))
    assert film.story == "+KH -KH ~KH"


def test_a_renamed_class_is_the_same_object(film):
    film.show(1, card("KH"))
    film.gallery = gallery_of("King")
    film.show(1, card("King", gallery=film.gallery))
    assert film.story == "+KH -KH ~King"


def test_an_unknown_object_gives_way_to_its_name(film):
    film.show(1, card(None))
    film.show(1, card("KH"))
    assert film.story == "+? !? +KH"
    assert film.events[1].became == film.events[2].number
    assert film.events[0].snapshot.load().shape[1] < 200


def test_unknown_objects_have_no_events_unless_asked():
    film = Film()
    film.show(1, card(None))
    film.show(1, card("KH"))
    assert film.story == "+KH"


def test_each_still_is_a_scene_of_its_own(film):
    film.still("1.jpg", card("KH", 1, 100), card("KH", 2, 300))
    film.still("1.jpg", card("KH", 2, 100), card("KH", 1, 300))
    film.still("2.jpg", card("KH", 1, 100))
    assert film.story == "+KH +KH -KH -KH +KH"
    assert [(event.source, event.track) for event in film.events[3:]] == [("1.jpg", None), ("2.jpg", None)]
