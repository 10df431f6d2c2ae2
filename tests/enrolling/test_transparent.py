"""Pictures with transparent parts: what is enrolled of them, how that is kept, and where it is named."""

from functools import cache

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from cardcam import GalleryFile, Recognizer, export_gallery, import_pictures, read_picture, snapshot_of, write_picture
from cardcam.errors import CardcamError
from cardcam.gallery.model import Gallery, GalleryClass
from cardcam.gallery.portrait import cutout, portrait
from cardcam.imaging.geometry import area
from cardcam.sources.demo import art
from tests import cut_outs, scenes
from tests.cut_outs import GROUNDS, RED, WHITE
from tests.recognition.decks import labels

DRAWINGS = {
    "boat": cut_outs.sailboat(),
    "white bicycle": cut_outs.bicycle(WHITE),
    "logo": cut_outs.logo(),
    "word": cut_outs.word("Maps", RED),
    "4S": cut_outs.framed("4S"),
}


def imported(folder, pictures, **options):
    for name, pixels in pictures.items():
        write_picture(folder / f"{name}.png", pixels)
    with GalleryFile(folder / "g.cardcam", create=True) as file:
        account = import_pictures(file, [folder / f"{name}.png" for name in pictures], **options)
    with GalleryFile(folder / "g.cardcam") as file:
        return account, file.gallery


def with_round_corners(picture, radius=18):
    mask = Image.new("L", picture.shape[1::-1])
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, mask.width - 1, mask.height - 1), radius, fill=255)
    return np.dstack([picture, mask])


def with_holes(picture, where):
    pixels = cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA)
    pixels[where] = 0
    return pixels


def shown_colors(pixels):
    return sorted(pixels[pixels[..., 3] > 0].tolist())


def test_every_part_and_its_alpha_go_through_the_store_an_export_and_an_import(tmp_path):
    soft = cut_outs.logo()
    soft[..., 3] = cv2.erode(soft[..., 3], None) // 2 + soft[..., 3] // 2
    drawings = {"boat": DRAWINGS["boat"], "logo": soft}
    account, gallery = imported(tmp_path, drawings)
    assert account.warnings == account.skipped == []
    for snapshot, drawing in zip(gallery.snapshots, drawings.values(), strict=True):
        assert shown_colors(snapshot.stored()) == shown_colors(drawing)
    export_gallery(gallery, tmp_path / "out")
    assert shown_colors(cv2.imread(str(tmp_path / "out/logo/1.png"), cv2.IMREAD_UNCHANGED)) == shown_colors(soft)
    without_alpha = cv2.imread(str(tmp_path / "out/boat/1.png"))
    assert np.array_equal(without_alpha, gallery.snapshots[0].load())
    with GalleryFile(tmp_path / "again.cardcam", create=True) as file:
        import_pictures(file, tmp_path / "out")
        assert file.gallery.snapshots == gallery.snapshots


def test_a_large_drawing_is_scaled_without_the_colors_that_its_transparency_hides():
    large = cv2.resize(cut_outs.word("Maps", RED), None, fx=5, fy=5, interpolation=cv2.INTER_NEAREST)
    large[large[..., 3] == 0, :3] = 0, 255, 0
    stored = snapshot_of(large).stored()
    assert np.abs(stored[stored[..., 3] > 60, :3] - np.array(RED[:3])).max() < 6
    assert not stored[stored[..., 3] == 0].any()


@pytest.mark.parametrize(("color", "ground"), [((0, 0, 0, 255), 255), (WHITE, 0), (RED, 0)])
def test_a_drawing_is_shown_and_read_on_a_ground_against_which_it_shows(tmp_path, color, ground):
    drawing = cut_outs.sailboat(color)
    write_picture(tmp_path / "boat.png", drawing)
    snapshot = snapshot_of(drawing)
    for picture in (portrait(snapshot), read_picture(tmp_path / "boat.png")):
        assert np.unique(picture.reshape(-1, 3), axis=0).tolist() == sorted([[ground] * 3, list(color[:3])])
    assert shown_colors(cutout(snapshot)) == shown_colors(drawing)


def test_a_drawing_in_black_and_in_white_lies_on_gray():
    assert snapshot_of(np.vstack([cut_outs.word("Day", WHITE), cut_outs.word("Night")])).load()[0, 0, 0] == 128


def test_a_speck_far_from_a_drawing_is_no_part_of_it():
    sheet = np.pad(DRAWINGS["logo"], ((0, 300), (0, 300), (0, 0)))
    clean = snapshot_of(sheet)
    sheet[500:502, 580:582] = RED
    assert snapshot_of(sheet) == clean


def test_a_picture_that_is_all_transparent_is_refused():
    with pytest.raises(CardcamError, match="shows no object"):
        snapshot_of(np.zeros((200, 300, 4), np.uint8))


def test_each_thing_of_a_sheet_keeps_its_small_parts_and_none_of_its_neighbor(tmp_path):
    sheet = np.zeros((200, 320, 4), np.uint8)
    for center, radius, color in (((80, 110), 60, RED), ((80, 36), 8, RED), ((212, 110), 60, cut_outs.BLUE)):
        cv2.circle(sheet, center, radius, color, -1)
    _, gallery = imported(tmp_path, {"sheet": sheet}, subject="each")
    kept = [shown_colors(snapshot.stored()) for snapshot in gallery.snapshots]
    assert kept == [shown_colors(sheet[:, :146]), shown_colors(sheet[:, 146:])]


@pytest.mark.parametrize(
    "spoil",
    [
        with_round_corners,
        lambda picture: with_holes(picture, np.s_[3, 5:9]),
        lambda picture: with_holes(picture, np.s_[:, 0]),
        lambda picture: np.dstack([picture, np.full(picture.shape[:2], 254, np.uint8)]),
    ],
    ids=["round corners", "stray pixels", "one edge", "nearly opaque"],
)
def test_a_photograph_with_a_little_transparency_is_the_photograph(tmp_path, spoil):
    photograph = scenes.on_background(scenes.wood(), art.card("QH"), angle=-10)
    [snapshot] = imported(tmp_path, {"card": spoil(photograph)})[1].snapshots
    assert area(snapshot.outline) == pytest.approx(170 * 170 * 88 / 63, rel=0.05)
    assert snapshot.stored().shape[2] == 3


def test_a_scan_with_transparent_corners_is_the_card(tmp_path):
    scan = scenes.bordered(art.generated_card(1))
    _, gallery = imported(tmp_path, {"card": with_round_corners(scan)})
    assert np.array_equal(gallery.snapshots[0].stored()[..., 3], with_round_corners(scan)[..., 3])
    assert labels(Recognizer(gallery), scenes.shot(scan, scenes.LIGHT_TABLE, angle=30)) == ["card"]


@cache
def recognizer():
    drawings = DRAWINGS | {"QH": art.card("QH")}
    return Recognizer(Gallery(tuple(GalleryClass(name, (snapshot_of(each),)) for name, each in drawings.items())))


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("name", DRAWINGS)
def test_a_drawing_is_named_as_one_thing_on_any_ground(name, ground):
    color = (185, 185, 185) if (name, ground) == ("white bicycle", "light") else GROUNDS[ground]
    objects = recognizer().recognize(cut_outs.shown_on(color, DRAWINGS[name], angle=25)).objects
    assert [each.label for each in objects] == [name]


@pytest.mark.parametrize(
    "stranger",
    [cut_outs.framed("7S"), cut_outs.word("Lamp"), DRAWINGS["logo"] * (np.arange(300) > 140)[:, None].astype(np.uint8)],
    ids=["more ink", "another word", "blank shapes"],
)
def test_a_drawing_does_not_lend_its_name(stranger):
    assert labels(recognizer(), cut_outs.shown_on(GROUNDS["light"], stranger)) == []


def test_parts_that_no_gallery_knows_stay_objects_of_their_own():
    picture = cut_outs.shown_on(GROUNDS["dark"], DRAWINGS["logo"])
    assert len(Recognizer(Gallery()).recognize(picture).objects) == 3
