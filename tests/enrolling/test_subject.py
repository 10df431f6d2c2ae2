"""What gets enrolled of a picture, and what importing says about it."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from cardcam import GalleryFile, Recognizer, import_pictures, write_picture
from cardcam.enrolling import subject
from cardcam.enrolling.subject import subject_of
from cardcam.errors import CardcamError
from cardcam.imaging.blur import Blur
from cardcam.imaging.geometry import area
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render
from tests import scenes
from tests.recognition.decks import labels

SCANS = {name: art.card(name) for name in ("AS", "AD", "10H", "QS", "KH", "Edda", "Jonas")}
SCANS |= {"black border": scenes.bordered(art.generated_card(1)), "cover": scenes.cover(0)}


@pytest.mark.parametrize("noise", [0, 2])
@pytest.mark.parametrize("name", SCANS)
def test_a_scan_is_enrolled_whole(name, noise):
    assert subject_of(scenes.noisy(SCANS[name], noise)).area > 0.98 * SCANS[name][..., 0].size


PHOTOGRAPHS = {
    "white table": lambda: scenes.on_white(art.card("QH"), angle=20),
    "clutter": lambda: scenes.on_background(scenes.clutter(), art.card("QH"), angle=-10),
    "hand": lambda: scenes.held(art.card("QH"), background=scenes.room()),
    "cropped": lambda: scenes.on_background(scenes.wood(), art.card("QH"), angle=3)[105:375, 220:420],
    "dark border": lambda: scenes.shot(scenes.bordered(art.generated_card(1)), scenes.LIGHT_TABLE, angle=30),
}


@pytest.mark.parametrize("kind", PHOTOGRAPHS)
def test_the_card_of_a_photograph_is_enrolled_and_no_more(kind):
    found = subject_of(PHOTOGRAPHS[kind]())
    assert found.corners is not None
    assert found.area == pytest.approx(170 * 170 * 88 / 63, rel=0.05)


def test_a_shop_picture_keeps_its_white_parts():
    picture = np.full((300, 300, 3), 255, np.uint8)
    carton = np.array([[110, 60], [135, 20], [165, 20], [190, 60], [190, 285], [110, 285]])
    cv2.fillPoly(picture, [carton], (236, 238, 238))
    cv2.rectangle(picture, (120, 120), (180, 200), (40, 140, 30), -1)
    found = subject_of(picture)
    assert found.corners is None
    assert found.area == pytest.approx(area(carton), rel=0.06)


@pytest.mark.parametrize(
    "picture",
    [scenes.room(1), np.zeros((300, 200, 3), np.uint8), scenes.noisy(scenes.wood(), 2)],
    ids=["room", "black", "table"],
)
def test_a_picture_of_nothing_is_refused_by_name(picture, real_model):
    with pytest.raises(CardcamError, match=r"^a\.png shows no object"):
        subject_of(picture, "a.png")


def imported(tmp_path, pictures, **options):
    for name, picture in pictures.items():
        write_picture(tmp_path / f"{name}.png", picture) if isinstance(picture, np.ndarray) else picture.save(
            tmp_path / f"{name}.png"
        )
    with GalleryFile(tmp_path / "g.cardcam", create=True) as file:
        return import_pictures(file, [tmp_path / f"{name}.png" for name in pictures], **options), file.gallery


def test_the_opaque_part_of_a_png_is_the_object_however_dark(tmp_path):
    card, mask = Image.fromarray(SCANS["black border"]), Image.new("L", (315, 440))
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, 314, 439), 16, fill=255)
    sheet = Image.new("RGBA", (640, 480))
    sheet.paste(card, (100, 20), mask)
    account, gallery = imported(tmp_path, {"card": sheet})
    assert area(gallery.snapshots[0].outline) == pytest.approx(315 * 440, rel=0.02)
    assert account.warnings == []


def test_each_card_of_a_sheet_becomes_a_class_in_reading_order(tmp_path):
    names = ["AS", "KH", "4C", "QD", "7H", "Alba"]
    cards = [
        PlacedCard(art.card(name), (140 + 180 * (i % 3), 130 + 215 * (i // 3) + 6 * (i % 2)), 120)
        for i, name in enumerate(names)
    ]
    _, gallery = imported(tmp_path, {"sheet": render(cards, scenes.SIZE, background=scenes.FELT)}, subject="each")
    assert gallery.names == tuple(f"sheet {number}" for number in range(1, 7))
    shown = [scenes.shot(art.card(name)) for name in names[1::3]]
    assert [labels(Recognizer(gallery), picture) for picture in shown] == [["sheet 2"], ["sheet 5"]]


def test_whole_takes_a_picture_that_has_a_cameras_proportions(tmp_path):
    _, gallery = imported(tmp_path, {"wall": scenes.clutter()}, subject="whole")
    assert area(gallery.snapshots[0].outline) == 640 * 480


def test_importing_warns_as_capturing_does(tmp_path):
    pictures = {
        "6S": scenes.shot(art.card("6S")),
        "6C": scenes.shot(art.card("6C")),
        "again": scenes.shot(art.card("6S"), scenes.FELT, angle=100),
        "soft": scenes.shot(art.card("QH"), blur=Blur("defocus", 0.07)),
        "cut": scenes.shot(art.card("KC"), center=(320, 118), angle=14),
    }
    account, gallery = imported(tmp_path, pictures)
    said = [sentence.removeprefix(str(tmp_path))[1:].split(";")[0].split(",")[0] for sentence in account.warnings]
    assert said == [
        "soft.png is blurred",
        "cut.png is cut off by the picture's edge",
        "again.png is already enrolled as 6S",
    ]
    assert len(gallery.names) == 5


def test_a_card_with_a_thin_margin_of_wooden_table_is_no_scan():
    face = art.card("5D")
    margin = round(0.05 * face.shape[1])
    picture = cv2.resize(scenes.wood(), (face.shape[1] + 2 * margin, face.shape[0] + 2 * margin))
    picture[margin:-margin, margin:-margin] = face
    assert subject_of(picture).area == pytest.approx(face[..., 0].size, rel=0.04)


@pytest.mark.parametrize("angle", [20, 110, 200, 290])
def test_a_smeared_card_is_outlined_where_it_lies_whatever_its_print(angle):
    card = PlacedCard(art.card("Ines"), (240, 240), 190, angle, blur=Blur("motion", 0.25, 30))
    corners = subject_of(render([card], (480, 480))).corners
    assert np.hypot(*(corners[:, None] - card.corners).T).min(axis=0).max() < 9


def test_a_card_alone_needs_no_search_for_small_objects_but_one_of_two_does(monkeypatch):
    searches, search = [], subject.proposals_in
    monkeypatch.setattr(subject, "proposals_in", lambda *given: searches.append(given) or search(*given))
    main, other = PlacedCard(art.card("QH"), (300, 240), 170, 10), PlacedCard(art.card("5S"), (520, 250), 150, -5)
    for cards in ([main], [main, other]):
        corners = subject_of(render(cards, (640, 480))).corners
        assert np.hypot(*(corners[:, None] - main.corners).T).min(axis=0).max() < 2
        assert len(searches) == len(cards) - 1
