"""What people try first either works, or says what to do instead."""

import base64
import re
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

import cardcam
from cardcam import CardcamError
from cardcam.gallery.model import Gallery, GalleryClass
from cardcam.imaging.given import as_picture

NAME = "<b>$x$</b>"


@pytest.fixture(scope="module")
def picture():
    return np.pad(cardcam.demo_card("Alba", 100), ((40, 40), (60, 60), (0, 0)))


@pytest.fixture(scope="module")
def file(picture, tmp_path_factory):
    with cardcam.GalleryFile(tmp_path_factory.mktemp("api") / "my.cardcam", create=True) as made:
        made.add(NAME, cardcam.snapshot_of(picture / 255))
        yield made


def test_any_number_type_gives_the_same_picture(picture):
    opaque = np.dstack([picture, np.full(picture.shape[:2], 255, np.uint8)])
    forms = [picture / 255, picture.astype(np.float32), picture.astype(int), picture * np.uint16(257), opaque]
    for form in (*forms, Image.fromarray(picture[..., ::-1])):
        assert np.array_equal(as_picture(form), picture)
    assert not as_picture(opaque * np.array([1, 1, 1, 0], np.uint8)).any()
    assert as_picture(picture[..., 0] > 0).max() == 255


def test_pillow_images_and_arrays_said_to_be_rgb_are_the_same_picture_everywhere(picture):
    rgb = cardcam.to_rgb(picture)
    assert np.array_equal(rgb, picture[..., ::-1])
    image = Image.fromarray(rgb)
    for same in (image, image.convert("RGBA"), *map(cardcam.from_rgb, (rgb, image, np.asarray(image.convert("RGBA"))))):
        assert np.array_equal(as_picture(same), picture)
        assert np.array_equal(cardcam.momi(same), cardcam.momi(picture))
    assert np.abs(as_picture(image.quantize()).astype(int) - picture).mean() < 2
    assert np.array_equal(as_picture(Image.fromarray(picture[..., 0] * np.uint16(257)))[..., 0], picture[..., 0])


def test_a_card_that_was_enrolled_lying_down_is_shown_lying_down(picture):
    gallery = Gallery((GalleryClass("wide", (cardcam.snapshot_of(np.rot90(picture)),)),))
    result = cardcam.Recognizer(gallery).recognize(picture)
    shown = cardcam.read_picture(base64.b64decode(re.search('base64,([^"]*)', result._repr_html_())[1]))
    assert result.objects[0].label == "wide" and shown.shape[1] > 1.2 * shown.shape[0]


def test_gray_and_float_pictures_are_recognized_annotated_and_saved(file, picture, tmp_path):
    recognizer, gray = cardcam.Recognizer(file), cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    for form in (gray, picture / 255):
        result = recognizer.recognize(form, region=(0.0, 0.0, 500.5, 500.5))
        assert [seen.label for seen in result.objects] == [NAME]
        assert cardcam.annotate(form, result).shape == picture.shape
    cardcam.write_picture(tmp_path / "gray.png", gray / 255)
    assert np.array_equal(cardcam.read_picture(tmp_path / "gray.png")[..., 0], gray)


def test_a_path_stands_for_a_gallery_a_list_of_paths_or_a_source(file, tmp_path):
    cardcam.export_gallery(file, tmp_path / "cards")
    with cardcam.GalleryFile(tmp_path / "copy.cardcam", create=True) as copy:
        assert cardcam.import_pictures(copy, str(tmp_path / "cards")).added == {NAME: 1}
        assert cardcam.import_pictures(copy, tmp_path / "cards").known == 1
    with cardcam.open_source(next(tmp_path.glob("cards/*/1.png"))) as source:
        assert cardcam.Recognizer(copy.path, "pbti").recognize(source.read()).objects[0].nearest == NAME


def test_a_number_is_a_camera(monkeypatch):
    monkeypatch.setattr("cardcam.sources.opening.Camera", lambda number: f"camera {number}")
    assert cardcam.open_source(0) == "camera 0"


@pytest.mark.parametrize(
    ("call", "remedy"),
    [
        (lambda file, picture: file.add("a", picture), "snapshot_of"),
        (lambda file, picture: file.add(7, file.gallery.snapshots[0]), "as text"),
        (lambda file, picture: cardcam.Recognizer(None), "GalleryFile"),
        (lambda file, picture: cardcam.Recognizer(file.path.with_name("no.cardcam")), "no gallery"),
        (lambda file, picture: cardcam.Recognizer(file, "pbti", {"invariants": 10}), "MethodOptions"),
        (lambda file, picture: cardcam.Recognizer(Gallery()).recognize(None), "is None"),
        (lambda file, picture: cardcam.Recognizer(Gallery()).recognize("a.png"), "read_picture"),
        (lambda file, picture: cardcam.Recognizer(Gallery()).recognize(picture.T), "height × width"),
        (lambda file, picture: cardcam.Recognizer(Gallery()).recognize(picture, cardcam.Tracker), r"Tracker\(\)"),
        (lambda file, picture: cardcam.Recognizer(Gallery()).recognize(picture, region=(1, 2)), "four numbers"),
        (lambda file, picture: cardcam.annotate(picture, None), "recognize"),
        (lambda file, picture: cardcam.read_picture(picture), "path"),
        (lambda file, picture: cardcam.open_source(None), "camera's number"),
        (lambda file, picture: cardcam.import_pictures(file.gallery, "cards"), "GalleryFile"),
        (lambda file, picture: cardcam.import_pictures(file, picture), "snapshot_of"),
        (lambda file, picture: cardcam.write_picture(file.path.with_name("a"), picture), r"\.png"),
        (lambda file, picture: cardcam.write_picture(file.path / "a.png", picture), "another folder"),
    ],
)
def test_a_mistake_gets_its_remedy(file, picture, call, remedy):
    with pytest.raises(CardcamError, match=remedy):
        call(file, picture)


def test_results_and_galleries_print_briefly_and_show_as_pictures(file, picture):
    result = cardcam.Recognizer(file).recognize(picture)
    crowd = replace(result, objects=result.objects * 40)
    large = Gallery(tuple(GalleryClass(f"{NAME}{n}", file.gallery.snapshots) for n in range(500)))
    for shown, pictures in ((result, 1), (crowd, 40), (file.gallery, 1), (large, 60)):
        assert NAME in repr(shown)
        assert len(repr(shown)) < 500
        assert shown._repr_html_().count('<img src="data:image/png') == pictures
        assert "<b>" not in shown._repr_html_()
    assert len(repr(result.objects[0].verdict)) < 300
