"""Output replaces only what an earlier run wrote for the same purpose."""

import os
from pathlib import Path

import numpy as np
import pytest

from cardcam.enrolling import file_names
from cardcam.gallery.model import Gallery
from cardcam.recognition.result import Result
from cardcam.reporting.annotated_folder import AnnotatedFolder
from cardcam.sources.image_file import read_picture
from cardcam.sources.source import Frame
from cardcam.teaching.experiments.evaluation import Evaluation, Trial
from cardcam.teaching.experiments.experiment import Findings, Measurement
from cardcam.teaching.experiments.registration import Registered, example_pair
from cardcam.teaching.experiments.report import Report

NOTHING = Result((), Gallery(), "verified", 0.0)


@pytest.fixture(autouse=True)
def sources_folder(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path_factory.mktemp("sources"))


def annotate(folder, *sources, moving=False):
    """One run over (source, gray level) pairs. Gives the gray level of every picture in the folder."""
    annotated = AnnotatedFolder(folder)
    for source, level in sources:
        if not source.startswith("camera:"):
            Path(source).parent.mkdir(exist_ok=True)
            Path(source).touch()
        annotated.save(Frame(np.full((64, 64, 3), level, np.uint8), source, 0, 0.0, moving), NOTHING)
    files = [path for path in folder.rglob("*.jpg") if path.stat().st_size > 100]
    return {path.relative_to(folder).as_posix(): read_picture(path)[0, 0, 0] for path in files}


@pytest.mark.parametrize(("moving", "ending"), [(False, "-annotated.jpg"), (True, "-annotated/000000.jpg")])
def test_an_annotation_replaces_only_that_of_the_same_picture(tmp_path, moving, ending):
    monday, tuesday, reused_name = ("monday/a.jpg", 10), ("tuesday/a.jpg", 20), ("monday/a.jpg", 30)
    for run in ([monday], [tuesday], [tuesday, monday], [reused_name]):
        levels = annotate(tmp_path, *run, moving=moving)
    assert levels == {f"a{ending}": 10, f"a (2){ending}": 20, f"a (3){ending}": 30}


def test_each_run_of_a_camera_is_kept_even_if_it_starts_black(tmp_path):
    annotate(tmp_path, ("camera:0", 0), moving=True)
    assert len(annotate(tmp_path, ("camera:0", 0), moving=True)) == 2


def test_each_page_of_a_scan_has_an_annotation_of_its_own(tmp_path):
    annotated = AnnotatedFolder(tmp_path)
    for page in range(3):
        annotated.save(Frame(np.zeros((64, 64, 3), np.uint8), "scan.tif", page, 0.0, False), NOTHING)
    assert len(list(tmp_path.iterdir())) == 3


def test_an_annotation_leaves_a_users_file_of_that_name(tmp_path):
    (tmp_path / "a-annotated.jpg").write_bytes(b"mine")
    assert annotate(tmp_path, ("a.jpg", 10)) == {"a (2)-annotated.jpg": 10}
    assert (tmp_path / "a-annotated.jpg").read_bytes() == b"mine"


def test_equal_stems_cost_a_few_steps_each(tmp_path, monkeypatch):
    steps = []
    monkeypatch.setattr(file_names, "_folded", lambda name: steps.append(name) or name)
    monkeypatch.setattr(os.path, "lexists", lambda path: steps.append(path) or path.exists())
    for _ in range(2):
        assert len(annotate(tmp_path, *((f"{number}/1.png", 10) for number in range(60)))) == 60
    assert len(steps) < 2 * 60 * 10


@pytest.fixture(params=["evaluation", "experiment", "registration"])
def result(request):
    if request.param == "evaluation":
        return Evaluation("verified", [Trial("a.png", "a", True, "a", "a", 0.1)], {})
    if request.param == "experiment":
        report = Report("Cards & 'more'", "", [])
        return Findings("cards", [Measurement("pbti", 18, {"blur": 1}, 1.0)], report, {"shots": [["shot"], [1]]})
    return Registered.of(*example_pair(), lambda done, total: None)


def test_a_report_replaces_an_earlier_one_and_none_of_the_users_files(tmp_path, result):
    first = result.save(tmp_path / "again")
    files = sorted(first.parent.iterdir())
    assert (result.save(first.parent), sorted(first.parent.iterdir())) == (first, files)
    for number, file in enumerate(files):
        own = tmp_path / str(number) / file.name
        own.parent.mkdir()
        own.write_bytes(b"mine")
        assert result.save(own.parent).stem == f"{first.stem} (2)"
        assert (own.read_bytes(), len(list(own.parent.iterdir()))) == (b"mine", len(files) + 1)
