"""Each experiment, run quickly, must show what its paper rests on."""

import csv
import json

import numpy as np
import pytest

from cardcam.cli import main
from cardcam.errors import CardcamError
from cardcam.progress import Cancelled
from cardcam.sources.demo import art
from cardcam.sources.image_file import write_picture
from cardcam.teaching.experiments import clusters, corners, cost
from cardcam.teaching.experiments.card_run import shots
from cardcam.teaching.experiments.catalog import EXPERIMENTS, run_experiment
from cardcam.teaching.experiments.experiment import Request, values
from cardcam.teaching.experiments.registration import example_pair
from cardcam.teaching.experiments.report import Note

QUICK = Request(quick=True)


def notes(findings):
    return " ".join(b.text for section in findings.report.sections for b in section.blocks if isinstance(b, Note))


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    return ended.value.code, *capsys.readouterr()


def test_textures_pbis_hold_under_defocus_and_speis_do_worst():
    measured = run_experiment("textures", QUICK).measurements
    assert values(measured, "pbi", 18, psnr=40).min() >= 95
    assert values(measured, "pbi", 18, psnr=20)[:3].min() >= 90
    assert (values(measured, "spei") < np.minimum(values(measured, "pbi"), values(measured, "momi"))).all()


def test_objects_momis_fall_behind_only_when_noise_is_clipped(capsys, tmp_path):
    status, out, err = command(capsys, "experiment", "objects", "--quick", "--json", "--out", tmp_path / "new")
    lines = [json.loads(line) for line in out.splitlines()]
    at_30 = {
        (line["method"], line["setting"]["clipped"]): line["value"]
        for line in lines
        if (line["invariants"], line["setting"]["psnr"]) == (18, 30)
    }
    assert status == 0
    assert min(at_30["pbti", False], at_30["pbti", True]) >= 97
    assert at_30["momi", False] > 90 > 75 > at_30["momi", True]
    assert "objects.html" in err
    assert "We disagree" in (tmp_path / "new" / "objects.html").read_text("utf-8")
    assert {path.suffix for path in (tmp_path / "new" / "objects-figures").iterdir()} == {".png", ".svg"}
    with (tmp_path / "new" / "objects.csv").open(encoding="utf-8-sig") as file:
        assert [float(row["value"]) for row in csv.DictReader(file)] == [line["value"] for line in lines]


def test_cards_18_pbtis_name_the_blurred_cards_and_the_report_says_they_are_simulated(monkeypatch):
    monkeypatch.setattr(shots, "TAKES", 1)
    findings = run_experiment("cards", QUICK)
    assert values(findings.measurements, "pbti", 18) >= 95
    assert [m.paper for m in findings.measurements] == [95, 73, 48, 45, None, None]
    assert "simulated" in notes(findings)
    (chart,) = findings.report.sections[0].blocks[1]
    assert all(f"<!-- {text} -->".encode() in chart.drawing for text in (95, 73, 48, 45, "Here"))


def test_cost_counts_both_ways_of_summing_moments(monkeypatch):
    monkeypatch.setattr(cost, "SIZES", (64, 512))
    measured = run_experiment("cost", QUICK).measurements
    counted = [m for m in measured if m.unit == cost.OPERATIONS]
    separable, fft, direct = (values(counted, method, 18, size=512) for method in ("momi", "pbti", "momi-direct"))
    assert separable < fft < direct
    assert {m.method for m in measured if m.unit == "ms"} == {"pbti", "momi"}


def test_clusters_tighten_after_lda(monkeypatch):
    monkeypatch.setattr(clusters, "SIZES", (24,))
    measured = run_experiment("clusters", QUICK).measurements
    assert values(measured, "ami-lda") >= max(0.9, values(measured, "ami")[0] + 0.02)


def test_corners_match_far_better_after_lda():
    findings = run_experiment("corners", QUICK)
    raw, scaled, learned = (values(findings.measurements, method)[0] for method in ("ami", "ami-scaled", "ami-lda"))
    assert learned >= max(85, raw + 25)
    assert raw < scaled < learned
    assert "displacement" in notes(findings)


def test_clusters_take_the_users_pictures_skip_a_bad_one_and_follow_the_seed(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(clusters, "SIZES", (24,))
    monkeypatch.setattr(clusters, "class_scatter", lambda *_: clusters.sample_figure(np.eye(2), ""))
    monkeypatch.setattr(clusters, "silhouette_chart", clusters.class_scatter)
    for name in art.PICTURE_NAMES[:3]:
        write_picture(tmp_path / f"{name}.png", np.pad(art.card(name, 80), ((20, 20), (20, 20), (0, 0))))
    (tmp_path / "broken.jpg").write_text("no picture")
    own = "experiment", "clusters", "--quick", "--json", "--from", tmp_path
    first, again, other = (command(capsys, *own, "--seed", seed) for seed in (1, 1, 2))
    assert first[0] == 1
    assert "broken.jpg" in first[2]
    assert first[1] == again[1] != other[1]


def test_corners_take_the_users_picture_unless_it_is_blank(tmp_path, monkeypatch):
    monkeypatch.setattr(corners, "QUICK_TRIALS", 5)
    monkeypatch.setattr(corners, "ANGLES", range(0, 360, 72))
    write_picture(tmp_path / "cards.png", example_pair()[0])
    write_picture(tmp_path / "blank.png", np.zeros((90, 90, 3), np.uint8))
    assert values(run_experiment("corners", Request(True, own=tmp_path / "cards.png")).measurements, "ami-lda")[0] > 50
    with pytest.raises(CardcamError, match="fewer than 20 corners"):
        run_experiment("corners", Request(own=tmp_path / "blank.png"))


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_experiment_can_be_cancelled(name):
    def cancel(done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        run_experiment(name, progress=cancel)


@pytest.mark.parametrize("arguments", [["nothing"], ["textures", "--from", "."], ["cards", "--from", "missing"]])
def test_a_request_that_cannot_run_ends_with_one_sentence(capsys, arguments):
    status, out, err = command(capsys, "experiment", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_register_prints_the_matrix_and_saves_its_pictures_or_refuses(capsys, tmp_path):
    picture = example_pair()[0][::2, ::2]
    for name, each in (("a", picture), ("b", picture[10:, 30:]), ("blank", 0 * picture)):
        write_picture(tmp_path / f"{name}.png", each)
    status, out, _ = command(capsys, "register", tmp_path / "a.png", tmp_path / "b.png", "--json", "--out", tmp_path)
    assert status == 0
    np.testing.assert_allclose(json.loads(out)["matrix"], [[1, 0, -30], [0, 1, -10], [0, 0, 1]], atol=0.5)
    assert {"matches.png", "aligned.png", "difference.png", "register.html"} <= {p.name for p in tmp_path.iterdir()}
    assert command(capsys, "register", tmp_path / "a.png", tmp_path / "blank.png", "--json")[:2] == (2, "")
