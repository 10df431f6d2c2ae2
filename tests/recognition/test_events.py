import pytest

from tests.results import Film, card, gallery_of, hand


@pytest.fixture(params=[10, 30, 60])
def film(request):
    return Film(request.param, unknowns=True)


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
    film.show(0, card("4S", 6))
    film.show(1, card("KH"))
    assert film.story == "+KH"


def test_a_name_that_comes_and_goes_appears_once(film):
    for _ in range(10):
        film.show(0, card("KH"))
        film.show(0.2, card(None, nearest="KH"))
    assert film.story == "+KH"


def test_a_passing_hand_makes_no_event(film):
    film.show(1, card("KH"))
    film.show(1.5, hand())
    film.show(3, card("KH"))
    assert film.story == "+KH"


def test_after_a_resting_hand_the_card_is_the_same(film):
    film.show(1, card("KH"))
    film.show(3, hand())
    film.show(1, card("KH"))
    assert film.story == "+KH -KH ~KH"
    assert {event.number for event in film.events} == {1}


def test_a_card_leaves_as_soon_as_another_appears_in_its_place(film):
    for track, name in enumerate(("KH", "4S", "KH")):
        film.show(0.4, card(name, track))
    assert film.story == "+KH -KH +4S -4S +KH"


def test_a_card_that_moves_away_leaves_sooner_than_one_that_is_covered(film):
    film.slide("KH", 1, 320, 0, card("4S", 2, 500))
    film.show(1)
    assert film.story == "+KH +4S -KH"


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
