"""Where an object is, and how it is turned."""

from dataclasses import replace

import pytest

from cardcam.errors import CardcamError
from cardcam.recognition.recognizer import Recognizer
from cardcam.recognition.zones import parse_zones, zone_at, zone_specs
from cardcam.sources.demo import art
from tests.results import Film, card, hand
from tests.scenes import gallery_of, shot


@pytest.fixture(scope="module")
def recognizer():
    return Recognizer(
        gallery_of({"upright": shot(art.generated_card(1)), "sideways": shot(art.generated_card(2), angle=90)})
    )


def test_zones_are_in_pixels_or_shares_and_the_smallest_wins():
    zones = parse_zones(["left=0,0,0.5,1", " a=b  c =10, 10, 50, 50"])
    assert parse_zones(zone_specs(zones)) == zones
    assert [zone_at(zones, point, (640, 480)) for point in [(20, 20), (319, 479), (320, 9)]] == ["a=b c", "left", None]


@pytest.mark.parametrize(
    "specs", [["left"], ["=0,0,1,1"], ["a=0,0,1"], ["a=0,0,0,1"], ["a=0,0,nan,1"], ["a=0,0,1,1"] * 2]
)
def test_what_is_no_zone_is_refused(specs):
    with pytest.raises(CardcamError, match="zone"):
        parse_zones(specs)


def test_zones_are_in_the_whole_picture_s_pixels(recognizer):
    picture, zones = (
        shot(art.generated_card(1), center=(450, 240)),
        {"left": (0, 0, 320, 480), "right": (0.5, 0, 0.5, 1)},
    )
    assert [each.zone for each in recognizer.recognize(picture, region=(300, 0, 340, 480), zones=zones).objects] == [
        "right"
    ]


@pytest.mark.parametrize("angle", [10, 90, 200, 290])
def test_the_angle_is_clockwise_from_how_it_was_enrolled(recognizer, angle):
    upright = shot(art.generated_card(1), angle=angle)
    pictures = upright, shot(art.generated_card(2), angle=90 + angle), upright[:, ::-1].copy()
    angles = [recognizer.recognize(picture).objects[0].angle for picture in pictures]
    assert angles == pytest.approx([angle, angle, 360 - angle], abs=2)
    assert hand().angle is None


def test_an_object_that_changes_zones_leaves_one_and_comes_again_in_the_other():
    film = Film()
    film.show(1, replace(card("KH", x=300), zone="left"))
    for _ in range(3):  # on the line
        film.show(0.1, replace(card("KH", x=321), zone="right"))
        film.show(0.1, replace(card("KH", x=319), zone="left"))
    film.show(1, replace(card("KH", x=340), zone="right"))
    assert film.story == "+KH -KH ~KH" and len({each.number for each in film.events}) == 1
    assert [(each.zone, each.center[0]) for each in film.events] == [("left", 300), ("left", 340), ("right", 340)]
