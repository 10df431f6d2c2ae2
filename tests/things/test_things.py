"""Solid things from enrolling to events, with the real backbone."""

import threading
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from sklearn.datasets import load_sample_image

from cardcam import GalleryFile, Recognizer, Tracker, export_gallery, import_pictures, snapshot_of, write_picture
from cardcam.gallery.model import Gallery, GalleryClass, take_snapshot
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import UNIT_SQUARE
from cardcam.recognition import thing_search
from cardcam.recognition.events import EventDetector
from cardcam.sources.demo import art
from cardcam.sources.source import Frame
from cardcam.things import index
from cardcam.things.appearance import Appearance
from cardcam.things.backbone import Backbone
from cardcam.things.search import survey_of
from cardcam.things.subject import thing_in
from tests.mugs import with_mug

RED, GREEN = (30, 30, 190), (60, 160, 40)


@cache
def garden():
    return cv2.GaussianBlur(cv2.resize(load_sample_image("china.jpg")[..., ::-1], (640, 480)), (0, 0), 3)


def with_card(picture, left=30):
    picture = picture.copy()
    picture[150:332, left : left + 130] = cv2.resize(art.card("QH"), (130, 182), interpolation=cv2.INTER_AREA)
    return picture


@pytest.fixture(scope="module")
def gallery(real_model):
    pictures = {"blue": with_mug(), "QH": art.card("QH"), "red": with_mug(degrees=120, color=RED)}
    return Gallery(tuple(GalleryClass(name, (snapshot_of(each),)) for name, each in pictures.items()))


@pytest.fixture(scope="module")
def recognizer(gallery, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CARDCAM_HOME", str(tmp_path_factory.mktemp("home")))
        return Recognizer(gallery)


def names(result):
    return sorted(each.label for each in result.objects if each.label)


def frames(pictures):
    return [Frame(picture, "clip", place, 0.0, True, place / 15) for place, picture in enumerate(pictures)]


def test_a_held_thing_is_outlined_without_the_hand_and_only_its_margin_is_stored(real_model):
    picture = garden().copy()
    for start, end, width in (((250, 330), (60, 520), 90), *(((250, 320), (235, 190 + 35 * i), 26) for i in range(3))):
        for share in np.linspace(1, 0.2, 8):  # lighter toward the middle, so that it looks round
            skin = np.multiply((125, 150, 210), 1.1 - 0.4 * share**3).tolist()
            cv2.line(picture, start, end, skin, int(width * share), cv2.LINE_AA)
    found = thing_in(with_mug(picture))
    assert found.solid and found.contains(320, 240) and not found.contains(170, 410)
    assert 30_000 < found.area < 50_000
    assert take_snapshot(picture, found).load().size < 0.6 * picture.size


@pytest.mark.parametrize("color", [(25, 25, 25), (90, 60, 50), (125, 150, 210)])
def test_a_sleeve_with_nothing_in_it_is_no_thing_unless_it_is_clicked(real_model, color):
    lake = cv2.resize(garden()[:, 380:], (640, 480))
    picture = cv2.line(lake, (330, 260), (700, 400), color, 90)
    assert thing_in(picture) is None
    assert thing_in(picture, (420, 295)).contains(420, 295)


def test_a_click_chooses_another_thing(real_model):
    picture = with_mug(with_mug(center=(130, 220), color=RED), center=(420, 260))
    assert thing_in(picture).contains(420, 260)
    clicked = thing_in(picture, (130, 220))
    assert clicked.contains(130, 220) and not clicked.contains(420, 260)


def test_a_thing_is_named_elsewhere_turned_and_smaller(recognizer):
    turn = cv2.getRotationMatrix2D((320, 240), 70, 0.6)
    picture = cv2.warpAffine(with_mug(garden(), degrees=20), turn, (640, 480), borderValue=(110, 120, 110))
    (seen,) = [each for each in recognizer.recognize(picture).objects if each.label]
    assert (seen.label, seen.angle, seen.found.contains(320, 240)) == ("blue", None, True)
    assert seen.verdict.distances.argmin() == 0 and len(seen.verdict.distances) == 3


def test_another_mug_is_outlined_as_unknown(recognizer):
    result = recognizer.recognize(with_mug(garden(), degrees=240, color=GREEN))
    assert names(result) == [] and any(each.found.contains(320, 240) for each in result.objects)


def test_in_black_and_white_a_mug_is_named_and_another_one_does_not_pass_for_it(real_model):
    def gray(picture):
        noise = np.random.default_rng(0).normal(0, 2, picture.shape)  # differs between the channels
        return np.uint8(np.clip(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)[..., None] + noise, 0, 255))

    recognizer = Recognizer(Gallery((GalleryClass("blue", (snapshot_of(gray(with_mug())),)),)))
    assert names(recognizer.recognize(gray(with_mug(garden(), degrees=10)))) == ["blue"]
    assert names(recognizer.recognize(gray(with_mug(garden(), degrees=120, color=GREEN)))) == []


def test_a_card_and_a_thing_are_each_named_once_in_one_frame(recognizer):
    assert names(recognizer.recognize(with_card(with_mug(center=(400, 240), degrees=120, color=RED)))) == ["QH", "red"]


def test_a_small_thing_is_named_beside_a_large_one(recognizer):
    shrink = np.array([[0.4, 0, 0], [0, 0.4, 250]])
    red = with_mug(np.zeros((480, 640, 3), np.uint8), degrees=120, color=RED)
    small, picture = cv2.warpAffine(red, shrink, (640, 480), flags=cv2.INTER_NEAREST), with_mug(center=(420, 240))
    assert names(recognizer.recognize(np.where(small.any(axis=2, keepdims=True), small, picture))) == ["blue", "red"]


def test_a_large_thing_takes_the_survey_and_one_more_pass(recognizer, monkeypatch):
    passes, usual = [], Backbone.patches
    monkeypatch.setattr(Backbone, "patches", lambda *given: passes.append(given) or usual(*given))
    assert names(recognizer.recognize(with_mug(garden())[60:420, 120:540])) == ["blue"]
    assert len(passes) == 2


def test_a_frame_is_searched_for_the_sides_that_it_may_show(real_model, monkeypatch):
    monkeypatch.setattr(index, "LIKELY_SIDES", 1)
    pictures = (art.card("QH"), with_mug(degrees=120, color=RED)[130:350, 230:410], art.card("2C"))
    sides = [Appearance.of(each, np.ones((8, 8), bool)) for each in pictures]
    survey = survey_of(with_mug(degrees=120, color=RED))
    among, alone = (
        index.ThingIndex(each, np.arange(len(each))).glance(survey.features) for each in (sides, sides[1:2])
    )
    assert np.allclose(among.familiarity, alone.familiarity)


def test_a_video_is_read_alike_however_far_the_backbone_runs_ahead(recognizer):
    pictures = [garden()] + [with_mug(with_mug(center=(130, 220), degrees=120, color=RED), (420, 260))] * 11

    def read(between_frames):
        tracker = Tracker()
        return [(names(recognizer.recognize(each, tracker)), between_frames())[0] for each in frames(pictures)]

    usual = read(int)
    assert usual == read(lambda: thing_search._BESIDE.submit(int).result())
    assert (usual[2], usual[-1]) == ([], ["blue", "red"])


def test_a_thing_that_crosses_a_video_appears_once_and_its_name_goes_with_it(recognizer):
    pictures = [with_mug(garden(), (200 + 12 * step, 240), 2 * step) for step in range(14)] + [garden()] * 12
    tracker, detector, events, seen = Tracker(), EventDetector(), [], []
    for frame in frames(pictures):
        result = recognizer.recognize(frame, tracker)
        events += detector.update(frame, result)
        seen.append([each for each in result.objects if each.label])
    assert [(event.kind, event.label) for event in events + detector.finish()] == [
        ("appeared", "blue"),
        ("left", "blue"),
    ]
    assert all(each.found.contains(200 + 12 * step, 240) for step, (each,) in enumerate(seen[:14]))
    assert not any(seen[14:])


def test_no_live_frame_waits_for_the_backbone(recognizer, monkeypatch):
    may_answer, usual = threading.Event(), Backbone.patches
    monkeypatch.setattr(Backbone, "patches", lambda *given: may_answer.wait(30) and usual(*given))
    tracker, shown = Tracker(live=True), frames([with_card(with_mug(center=(400, 240)))] * 5)
    assert [names(recognizer.recognize(frame, tracker)) for frame in shown[:4]][-1] == ["QH"]
    may_answer.set()
    thing_search._BESIDE.submit(int).result()
    assert names(recognizer.recognize(shown[4], tracker)) == ["QH", "blue"]


def test_a_solid_thing_stays_one_in_its_file_and_an_export_whatever_its_outline(tmp_path, hub):
    hub.go_offline()
    box = take_snapshot(with_mug(), FoundObject.of(UNIT_SQUARE * (160, 190) + (240, 145), solid=True))
    with GalleryFile(tmp_path / "a.cardcam", create=True) as file:
        file.add("box", box)
        file.remove("box")
        assert not file.gallery.needs_model
        file.undo()
    with GalleryFile(tmp_path / "a.cardcam") as file, GalleryFile(tmp_path / "b.cardcam", create=True) as copy:
        export_gallery(file.gallery, tmp_path / "export")
        import_pictures(copy, tmp_path / "export")
        assert file.gallery.needs_model and copy.gallery.needs_model


def test_without_the_model_cards_go_on_and_one_sentence_says_why(gallery, hub, tmp_path):
    hub.go_offline()
    recognizer = Recognizer(gallery)
    assert "was not downloaded" in recognizer.model_missing
    assert names(recognizer.recognize(with_card(garden()))) == ["QH"]
    write_picture(tmp_path / "mug.png", with_mug(garden()))
    write_picture(tmp_path / "AS.png", art.card("AS"))
    with GalleryFile(tmp_path / "g.cardcam", create=True) as file:
        imported = import_pictures(file, [tmp_path / "mug.png", tmp_path / "AS.png"])
    assert (list(imported.added), imported.needs_model, len(imported.skipped)) == (["AS"], True, 1)


def test_a_gallery_of_cards_leaves_the_backbone_alone(gallery):
    assert Recognizer(replace(gallery, classes=gallery.classes[1:2])).things is None


def test_a_doubtful_picture_among_scans_is_one_more_scan(hub, tmp_path):
    hub.go_offline()
    for seed in range(5):
        write_picture(tmp_path / f"{seed}.png", art.generated_card(seed, 160))
    write_picture(tmp_path / "cover.png", cv2.resize(with_mug(garden(), degrees=120)[:, 140:500], (168, 224)))
    with GalleryFile(tmp_path / "g.cardcam", create=True) as file:
        assert import_pictures(file, tmp_path / "cover.png").needs_model
        imported = import_pictures(file, sorted(tmp_path.glob("*.png")))
        assert (len(imported.added), imported.needs_model, file.gallery.needs_model) == (6, False, False)


def on_white(seed, *, slanted):
    """A shop's picture of a box: seen from the front it is square, like a scan."""
    picture, face = np.full((300, 300, 3), 255, np.uint8), cv2.resize(np.roll(garden(), 90 * seed, axis=1), (150, 220))
    picture[40:260, 75:225] = np.minimum(face, 220)
    if slanted:
        cv2.fillConvexPoly(picture, np.int32([(75, 40), (150, 40), (75, 110)]), (255, 255, 255))
    return picture


@pytest.mark.parametrize("products", [0, 5])
def test_a_square_picture_on_white_is_a_box_only_among_a_shops_products(hub, tmp_path, products):
    hub.go_offline()
    for seed in range(6):
        write_picture(tmp_path / f"{seed}.png", on_white(seed, slanted=seed < products))
    with GalleryFile(tmp_path / "g.cardcam", create=True) as file:
        import_pictures(file, sorted(tmp_path.glob("*.png")))
        assert [each.solid for each in file.gallery.snapshots] == [bool(products)] * 6


def test_no_template_is_fitted_for_a_gallery_of_solid_things_alone(real_model, monkeypatch):
    solid = Recognizer(Gallery((GalleryClass("blue", (snapshot_of(with_mug(garden())),)),)))
    monkeypatch.setattr("cardcam.recognition.frame._shortlist", None)
    assert names(solid.recognize(with_card(with_mug(garden())))).count("blue") == 1
