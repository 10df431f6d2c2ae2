"""The guided run, without a window."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from cardcam.enrolling.quality import edge_width
from cardcam.enrolling.subject import main_object
from cardcam.errors import CardcamError
from cardcam.gallery.model import Gallery
from cardcam.imaging.blur import Blur
from cardcam.imaging.view import flatten
from cardcam.recognition.recognizer import Recognizer
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render
from cardcam.teaching.experiments.card_run.folder import CardRun, saved_runs
from cardcam.teaching.experiments.card_run.guide import Guide
from cardcam.teaching.experiments.card_run.shots import Pose, Shot, Slot, Square
from cardcam.teaching.experiments.card_run.symmetry import asymmetry, symmetry_warning
from cardcam.teaching.experiments.catalog import run_experiment
from cardcam.teaching.experiments.experiment import Request, values

VERSION_1 = Path(__file__).with_name("card-run-v1")
SIZE = (480, 360)
WIDTH = Pose().width * Square.of(SIZE[::-1]).side
BLURS = {"sharp": Blur("sharp"), "motion": Blur("motion", 0.3, 90), "defocus": Blur("defocus", 0.1)}


def frame(name="Alba", center=(240, 180), width=WIDTH, **pose):
    return render([PlacedCard(art.card(name), center, width, **pose)] if name else [], SIZE)


def show(guide, picture):
    """Hold a picture before the camera for a few seconds, and keep it if the guide would."""
    objects = [seen.found for seen in Recognizer(Gallery()).recognize(picture).objects]
    guide.clock = getattr(guide, "clock", 0) + 10
    sight = [guide.look(picture, objects, guide.clock + seconds) for seconds in (0, 5)][-1]
    if sight.ready:
        guide.follow(guide.shoot(sight))
    return sight


def shoot(guide, shots):
    for _ in range(shots):
        show(guide, frame(None))
        sight = show(guide, frame(art.PICTURE_NAMES[guide.slot.card], blur=BLURS[guide.shown_kind]))
        assert sight.ready, sight.advice


@pytest.fixture
def guide():
    return Guide(CardRun.create(["=1+1", "<b>x</b>"], demo=False))


def test_a_run_is_resumed_where_it_stopped_and_scored_with_names_as_text(guide, tmp_path):
    shoot(guide, 5)
    (saved,) = saved_runs()
    assert saved == guide.run
    resumed = Guide(saved)
    assert resumed.slot == Slot(0, "defocus", 1)
    shoot(resumed, 9)
    assert resumed.run.next_slot is None

    findings = run_experiment("cards", Request(own=saved.folder))
    assert values(findings.measurements, "pbti", 18) == 100
    page = findings.save(tmp_path).read_text("utf-8")
    assert "&lt;b&gt;x" in page
    assert "<b>" not in page
    assert "simulated" not in page
    assert ",=1+1" not in (tmp_path / "cards-shots.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("taken", "pose", "advice"),
    [
        (0, {"name": None}, "Lay the card"),
        (0, {"blur": BLURS["defocus"]}, "refocus"),
        (1, {"center": (275, 180)}, "onto the outline"),
        (1, {"angle": 6}, "6° off"),
        (1, {"width": 1.06 * WIDTH}, "too large"),
        (1, {"width": 0.94 * WIDTH}, "too small"),
        (2, {}, "faster"),
        (2, {"blur": Blur("defocus", 0.13)}, "in focus"),
        (5, {}, "More out of focus"),
        (5, {"blur": BLURS["motion"]}, "Hold still"),
    ],
)
def test_a_wrong_shot_is_not_taken_and_the_guide_says_why(guide, taken, pose, advice):
    guide = Guide(replace(guide.run, shots=dict.fromkeys(guide.run.slots[:taken], Shot(Pose()))))
    show(guide, frame(None))
    sight = show(guide, frame(**pose))
    assert advice in sight.advice
    assert len(guide.run.shots) == taken


def test_a_bright_thing_beside_the_card_stops_the_shot(guide):
    picture = frame()
    picture[:, :110] = 200
    assert "something dark" in show(guide, picture).advice


def test_a_card_left_on_the_table_is_not_shot_under_the_next_name(guide):
    shoot(guide, 1)
    assert show(guide, frame()).advice == "Take the last card away."
    assert show(Guide(guide.run), frame()).advice == "Take the last card away."
    assert len(guide.run.shots) == 1


def test_only_the_square_is_saved_and_a_retake_replaces_it(guide):
    shoot(guide, 2)
    first = guide.run.picture(Slot(0))
    assert first.shape[:2] == (324, 324)
    guide.follow(guide.run.without(Slot(0)))
    assert CardRun.open(guide.run.folder).next_slot == Slot(0)
    show(guide, frame(None))
    show(guide, frame("Cleo"))
    assert np.abs(guide.run.picture(Slot(0)) - first.astype(int)).mean() > 3


def test_simulated_blur_is_computed_on_a_sharp_frame_and_marked(guide):
    shoot(guide, 5)
    guide.simulated = {"defocus"}
    shoot(guide, 1)
    slot = Slot(0, "defocus", 1)
    picture = guide.run.picture(slot)
    assert edge_width(picture, main_object(picture)) > 0.09
    assert [each for each, shot in CardRun.open(guide.run.folder).shots.items() if shot.simulated] == [slot]
    assert "The blur of 1 of them is simulated" in run_experiment("cards", Request(own=guide.run.folder)).report.html()


def test_symmetric_cards_are_warned_of_and_picture_cards_are_not():
    def warning(*names):
        return symmetry_warning({name: asymmetry(flatten(frame(name), main_object(frame(name)))) for name in names})

    assert warning("QH", "Alba", "10S", "4D").startswith("QH, 10S and 4D look nearly the same after a half turn")
    assert warning(*art.PICTURE_NAMES) is None


def test_a_version_1_run_still_opens_scores_and_resumes(tmp_path):
    run = CardRun.open(shutil.copytree(VERSION_1, tmp_path / "run"))
    assert (run.cards, run.demo, run.next_slot) == (("Dáma ♥", "Bruno"), False, Slot(0, "motion", 2))
    assert [slot.stem for slot, shot in run.shots.items() if shot.simulated] == ["02-defocus-1"]
    assert values(run_experiment("cards", Request(own=run.folder)).measurements, "pbti", 18) == 100
    shoot(Guide(run), 1)
    assert len(CardRun.open(run.folder).shots) == 5


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "newer cardcam"),
        ({"format": "other"}, "damaged"),
        ({"cards": ["a", "a"]}, "damaged"),
        ({"cards": [1, 2]}, "damaged"),
        ({"shots": {"01-sharp-1": {"pose": 3}}}, "damaged"),
        ({"shots": {}}, "too few shots"),
    ],
)
def test_a_run_that_cannot_be_scored_is_refused_by_cause(tmp_path, change, cause):
    (tmp_path / "run.json").write_text(json.dumps(json.loads((VERSION_1 / "run.json").read_text()) | change))
    with pytest.raises(CardcamError, match=cause):
        run_experiment("cards", Request(own=tmp_path))


def test_a_deleted_shot_is_asked_for_again_and_a_damaged_one_is_skipped(tmp_path):
    folder = shutil.copytree(VERSION_1, tmp_path / "run")
    (folder / "01-motion-1.png").write_text("no picture")
    skipped = []
    assert len(run_experiment("cards", Request(own=folder, skip=skipped.append)).details["shots"]) == 2
    assert "01-motion-1.png" in skipped[0]
    (folder / "02-sharp-1.png").unlink()
    assert CardRun.open(folder).next_slot == Slot(1)
