"""Each command, run in this process."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pytest

from cardcam.cli import main
from cardcam.recognition.feature_cache import cache_file
from cardcam.sources import camera
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render
from cardcam.sources.image_file import read_picture
from tests.gallery.samples import save

NAMES = ["=1+1", "[red]", "红桃"]


@dataclass
class Run:
    status: int
    lines: list[str]
    complaints: list[str]


@pytest.fixture
def cardcam(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return Run(ending.value.code, out.splitlines(), err.splitlines())

    return run


def photo(number, angle=0):
    """One generated card, or an empty table."""
    cards = [] if number is None else [PlacedCard(art.generated_card(number), (160, 120), 110, angle)]
    return render(cards, (320, 240))


@pytest.fixture
def deck(cardcam, tmp_path):
    for number, name in enumerate(NAMES):
        save(tmp_path / "deck" / f"{name}.png", photo(number))
    assert cardcam("enroll", "g.cardcam", "deck") == Run(0, ["Enrolled 3 snapshots of 3 classes."], [])
    return "g.cardcam"


def test_pbti_on_an_ordinary_deck_says_why_it_fails_and_tiles_name_the_card(cardcam, tmp_path):
    save(tmp_path / "queen.png", render([PlacedCard(art.card("QS"), (200, 200), 180, 20)], (400, 400)))
    whole, tiles = (cardcam("recognize", "demo", "queen.png", "--method", name) for name in ("pbti", "pbti-tiles"))
    assert whole.status == 0 and "--method pbti-tiles" in whole.complaints[0]
    assert "QS" in tiles.lines[0] and not tiles.complaints


def test_recognize_prints_a_line_of_json_per_frame(cardcam, deck, tmp_path):
    save(tmp_path / "shown" / "a.jpg", photo(2, 90))
    save(tmp_path / "shown" / "b.jpg", photo(None))
    run = cardcam("recognize", deck, "shown", "--json")
    card, nothing = map(json.loads, run.lines)
    (found,) = card["objects"]
    assert (run.status, card["frame"], nothing["objects"]) == (0, 0, [])
    assert (tmp_path / card["source"]).samefile("shown/a.jpg")
    assert (found["label"], found["nearest"], found["track"]) == ("红桃", "红桃", None)
    assert np.ptp(found["outline"], axis=0) == pytest.approx([154, 110], abs=6)
    assert card["ms"] > 0
    assert cardcam("recognize", deck, "shown/b.jpg").lines[0].startswith(f"{nothing['source']}: no object")


def test_names_stay_text_in_the_terminal_and_in_csv(cardcam, deck, tmp_path):
    run = cardcam("recognize", deck, "deck", "--csv", "log.csv")
    assert [line.rpartition(": ")[2] for line in run.lines] == NAMES
    with (tmp_path / "log.csv").open(encoding="utf-8-sig") as file:
        assert [row["label"] for row in csv.DictReader(file)] == ["'=1+1", "[red]", "红桃"]


def test_annotating_into_the_source_folder_keeps_the_originals(cardcam, deck, tmp_path):
    originals = [save(tmp_path / "shown" / name, photo(0)) for name in ("a.jpg", "a.png")]
    before = [path.read_bytes() for path in originals]
    assert cardcam("recognize", deck, "shown", "--annotate", "shown").status == 0
    assert [path.read_bytes() for path in originals] == before
    for name in ("a-annotated.jpg", "a (2)-annotated.jpg"):
        assert cv2.absdiff(read_picture(tmp_path / "shown" / name), photo(0)).max() > 100


@pytest.mark.parametrize("name", ["inventory.csv", "notes.txt"])
def test_csv_replaces_only_an_earlier_table(cardcam, deck, tmp_path, name):
    for _ in range(2):
        assert cardcam("recognize", deck, "deck", "--csv", name).status == 0
    assert len((tmp_path / name).read_bytes().splitlines()) == 4
    annotated_by_hand = (tmp_path / name).read_bytes().replace(b"ms\r\n", b"ms,price\r\n")
    for own in (b"my,own,data\n", annotated_by_hand):
        (tmp_path / name).write_bytes(own)
        assert cardcam("recognize", deck, "deck", "--csv", name).status == 2
        assert (tmp_path / name).read_bytes() == own


def write_video(path, frames):
    writer = cv2.VideoWriter(str(path), cv2.CAP_OPENCV_MJPEG, cv2.VideoWriter.fourcc(*"MJPG"), 10, (320, 240))
    for _ in range(frames):
        writer.write(photo(1))
    writer.release()


def test_a_video_in_a_folder_is_tracked_and_a_cut_off_one_gives_what_it_has(cardcam, deck, tmp_path):
    (tmp_path / "clips").mkdir()
    clip = tmp_path / "clips" / "clip.avi"
    write_video(clip, 8)
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size * 2 // 3])
    run = cardcam("recognize", deck, "clips", "--json")
    records = [json.loads(line) for line in run.lines][:3]
    assert [record["frame"] for record in records] == [0, 1, 2]
    assert len({record["objects"][0]["track"] for record in records}) == 1
    assert run.status == 1
    assert "clip.avi is cut off" in run.complaints[0]


def test_a_bad_file_is_named_and_skipped(cardcam, deck, tmp_path):
    (tmp_path / "deck" / "bad.jpg").write_bytes(b"not a picture")
    for command, lines in [("recognize", 3), ("enroll", 1)]:
        run = cardcam(command, deck, "deck")
        assert (run.status, len(run.lines), len(run.complaints)) == (1, lines, 1)
        assert "bad.jpg" in run.complaints[0]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("enroll new.cardcam table.png", "table.png shows no object"),
        ("enroll new.cardcam missing.png", "missing.png cannot be opened"),
        ("enroll table.png deck", "table.png is not a cardcam gallery"),
        ("enroll table.png/new.cardcam deck", "cannot be kept there"),
        ("recognize new.cardcam table.png", "no gallery new.cardcam"),
        ("recognize deck table.png", "deck is not a cardcam gallery"),
        ("recognize g.cardcam missing.png --csv new.csv", "missing.png"),
        ("recognize g.cardcam camera:0", "No camera"),
        ("recognize g.cardcam deck --method magic", "choose one of verified, pbti"),
        ("recognize g.cardcam deck --method hu --slices 2", "no use for --slices"),
        ("recognize g.cardcam deck --csv g.cardcam", "would overwrite"),
        ("recognize g.cardcam deck --csv table.png/log.csv", "Cannot write"),
        ("recognize g.cardcam deck --annotate table.png", "Cannot write"),
        ("evaluate g.cardcam table.png", "has no class"),
        ("gallery remove g.cardcam QH", "no class called QH"),
        ("gallery rename g.cardcam [red] 红桃", "already a class"),
        ("gallery export g.cardcam deck", "not empty"),
        ("cameras", "No camera"),
    ],
)
def test_when_nothing_can_be_done_one_sentence_says_why(cardcam, deck, tmp_path, monkeypatch, command, cause):
    monkeypatch.setattr(camera, "list_cameras", list)
    save(tmp_path / "table.png", photo(None))
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    run = cardcam(*command.split())
    assert (run.status, run.lines, len(run.complaints)) == (2, [], 1)
    assert cause in run.complaints[0]
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("command", ["gui {}", "recognize {} g.cardcam", "enroll g.cardcam {}"])
def test_an_address_in_the_wrong_place_does_not_give_its_password_away(cardcam, command):
    run = cardcam(*command.format("rtsp://me:secret@127.0.0.1/live").split())
    assert run.status == 2
    assert "secret" not in str(run)


def test_a_terminal_is_never_sent_control_codes(cardcam, deck):
    (complaint,) = cardcam("enroll", deck, "a\x1b[2J\nb.png").complaints
    assert complaint.startswith("a\\x1b[2J\\x0ab.png")


def test_a_damaged_feature_cache_changes_nothing(cardcam, deck):
    before = cardcam("recognize", deck, "deck")
    cache_file().write_bytes(b"damaged" * 1000)
    assert cardcam("recognize", deck, "deck") == cardcam("recognize", deck, "deck") == before
    assert cache_file().read_bytes().startswith(b"SQLite")


def test_method_options_change_the_distance(cardcam, deck, tmp_path):
    save(tmp_path / "a.png", photo(0, 30))
    runs = [cardcam("recognize", deck, "a.png", "--json", "--method", "pbti", "--invariants", n) for n in (10, 18)]
    few, many = (json.loads(run.lines[0])["objects"][0] for run in runs)
    assert few["nearest"] == many["nearest"] == NAMES[0]
    assert few["distance"] != many["distance"]


def test_classes_are_listed_renamed_removed_and_exported(cardcam, deck, tmp_path):
    assert cardcam("enroll", deck, save(tmp_path / "more.png", photo(1, 40)), "--name", "[red]").status == 0
    assert cardcam("gallery", "rename", deck, "红桃", "../x").status == 0
    assert cardcam("gallery", "remove", deck, "=1+1").status == 0
    assert cardcam("gallery", "list", deck).lines == ["[red]\t2 snapshots", "../x\t1 snapshot"]
    assert cardcam("gallery", "export", deck, "out").status == 0
    assert cardcam("enroll", deck, "out").lines == ["Nothing new was enrolled; the gallery already had 3 pictures."]


def test_the_ready_galleries_have_names(cardcam):
    assert [len(cardcam("gallery", "list", name).lines) for name in ("demo", "demo:pictures")] == [52, 10]


def test_cameras_are_listed_with_their_source(cardcam, monkeypatch):
    monkeypatch.setattr(camera, "list_cameras", lambda: [camera.CameraInfo(2, "Desk [red]")])
    assert cardcam("cameras") == Run(0, ["camera:2\tDesk [red]"], [])


def test_evaluate_counts_right_wrong_and_unknown(cardcam, deck, tmp_path):
    shown = {"=1+1/right.png": 0, "红桃/right.png": 2, "红桃/wrong.png": 1, "[red]/nothing.png": None}
    for name, number in (shown | {"other/stranger.png": 77}).items():
        save(tmp_path / "shown" / name, photo(number))
    run = cardcam("evaluate", deck, "shown", "--out", "report")
    assert run.status == 0
    assert [line.split()[:2] for line in run.lines[-4:-1]] == [
        ["right", "60.0%"],
        ["wrong", "20.0%"],
        ["unknown", "20.0%"],
    ]
    page = (tmp_path / "report" / "evaluation.html").read_text("utf-8")
    assert page.count("<img") == 1, "a frame in which nothing was found is not embedded"
    assert "nothing.png" in page
    assert "红桃 named [red]: wrong.png" in page
    with (tmp_path / "report" / "evaluation.csv").open(encoding="utf-8-sig") as file:
        outcomes = {(row["truth"], row["outcome"]) for row in csv.DictReader(file)}
    assert {("'=1+1", "right"), ("other", "right"), ("[red]", "unknown")} < outcomes


def test_namesakes_are_enrolled_apart_with_a_word_and_evaluated_as_the_gallery_has_them(cardcam, deck, tmp_path):
    for number, name in enumerate(["suits/hearts/ace", "suits/spades/ace"], 5):
        save(tmp_path / name / "1.png", photo(number))
    run = cardcam("enroll", deck, "suits")
    assert (run.status, len(run.complaints)) == (0, 1)
    assert "such as “hearts ace” (and 1 more)" in run.complaints[0]
    for day in ("monday", "tuesday"):
        save(tmp_path / "suits" / day / "红桃" / "1.png", photo(2))
    assert cardcam("evaluate", deck, "suits").lines[0].split() == ["right", "100.0%", "4", "of", "4"]


def test_events_and_a_tally_of_a_folder(cardcam, deck, tmp_path):
    for name, number in zip("abcd", (0, 2, 0, 7), strict=True):
        save(tmp_path / "shown" / f"{name}.png", photo(number))
    run = cardcam("recognize", deck, "shown", "--events", "--tally", "tally.csv")
    told = [(event["event"], event["label"]) for event in map(json.loads, run.lines)]
    assert told == [(kind, NAMES[number]) for number in (0, 2, 0) for kind in ("appeared", "left")]
    assert (run.status, run.complaints) == (0, ["The tally leaves out 1 unknown object."])
    assert (tmp_path / "tally.csv").read_text("utf-8-sig").split() == ["label,count", "'=1+1,2", "红桃,1"]
    refused = cardcam("recognize", deck, "shown", "--tally", deck)
    assert refused.status == 2 and "would overwrite" in refused.complaints[0]


def test_a_catalog_gives_the_tally_its_columns(cardcam, tmp_path):
    save(tmp_path / "scans" / "lea-161.png", photo(0))
    (tmp_path / "list.csv").write_text('id,name\nlea-161,"Bolt')
    assert cardcam("enroll", "g.cardcam", "scans", "--catalog", "list.csv").status == 2
    assert not (tmp_path / "g.cardcam").exists()
    (tmp_path / "list.csv").write_text("id,name\nlea-161,Bolt")
    run = cardcam("enroll", "g.cardcam", "scans", "--catalog", "list.csv")
    assert (run.status, run.lines) == (0, ["Enrolled 1 snapshot of lea-161. 1 of 1 row in list.csv matched 1 class."])
    (tmp_path / "list.csv").write_text("id,price\nlea-161,2")
    assert cardcam("enroll", "g.cardcam", "--catalog", "list.csv").status == 0
    shown = save(tmp_path / "shown.png", photo(0, angle=30))
    (found,) = json.loads(cardcam("recognize", "g.cardcam", shown, "--json").lines[0])["objects"]
    assert (found["fields"]["name"], found["alternatives"], found["zone"]) == ("Bolt", [], None)
    run = cardcam("recognize", "g.cardcam", shown, "--events", "--zone", "mine=100,0,200,240", "--tally", "t.csv")
    event = json.loads(run.lines[0])
    assert (event["zone"], event["fields"]) == ("mine", found["fields"])
    assert [*event["center"], event["angle"], found["angle"]] == pytest.approx([160, 120, 30, 30], abs=2)
    assert (tmp_path / "t.csv").read_text("utf-8-sig").split() == [
        "label,count,id,price,name",
        "lea-161,1,lea-161,2,Bolt",
    ]


def write_clip(path, *numbers):
    clip = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 2, (320, 240))
    for number in numbers:
        clip.write(photo(number))
    clip.release()


def test_a_live_photo_counts_once(cardcam, deck, tmp_path):
    write_clip(save(tmp_path / "phone" / "IMG_1.JPG", photo(2)).with_suffix(".avi"), 2, 2, 2)
    write_clip(tmp_path / "phone" / "IMG_2.avi", 1, 1, 1)
    run = cardcam("recognize", deck, "phone", "--tally", "tally.csv")
    assert (tmp_path / "tally.csv").read_text("utf-8-sig").split() == ["label,count", "[red],1", "红桃,1"]
    assert "leaves out 1 video" in run.complaints[0]


def test_ctrl_c_ends_the_events_and_the_tally(cardcam, deck, tmp_path, monkeypatch):
    def interrupted(source, tell):
        yield iter(source)
        if source.fps:
            raise KeyboardInterrupt

    monkeypatch.setattr("cardcam.recognition.batch.spells", interrupted)
    write_clip(tmp_path / "clip.avi", 1, 1, 1)
    sources = save(tmp_path / "stranger.png", photo(7)), "clip.avi"
    run = cardcam("recognize", deck, *sources, "--events", "--tally", "t.csv", "--tally-format", "moxfield")
    assert [json.loads(line)["event"] for line in run.lines] == ["appeared", "left"]
    assert run.status == 130 and "The tally leaves out 1 unknown object." in run.complaints
    assert (tmp_path / "t.csv").read_text("utf-8").splitlines()[1].startswith("1,0,[red],")


def test_events_of_a_video_go_by_its_own_time(cardcam, deck, tmp_path):
    write_clip(tmp_path / "clip.avi", *[1] * 3, *[None] * 6)
    events = map(json.loads, cardcam("recognize", deck, "clip.avi", "--events").lines)
    assert [(event["event"], event["frame"]) for event in events] == [("appeared", 1), ("left", 7)]


def test_a_gallery_alone_opens_the_window_on_it(cardcam, monkeypatch):
    opened = []
    monkeypatch.setattr("cardcam.gui.app.run", lambda *given, **options: opened.append((given, options)) or 0)
    assert cardcam("my.cardcam", "--kiosk").status == 0
    assert opened == [((Path("my.cardcam"), None), {"kiosk": True, "zones": {}, "server": None})]
