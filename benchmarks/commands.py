"""The command line, timed as whole processes."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import cv2

from benchmarks import material
from benchmarks.figures import Figure, Findings, Plan, markdown_table, timed
from cardcam.sources.demo import art
from cardcam.sources.demo.source import FPS, Demo
from cardcam.sources.image_file import write_picture
from cardcam.sources.recording import Recorder
from cardcam.teaching.experiments.catalog import EXPERIMENTS
from cardcam.teaching.experiments.registration import example_pair

ROOT = Path(__file__).parents[1]


def recognize(plan: Plan) -> Findings:
    """The command on one JPEG of one card, from starting Python to its end, with full caches.

    A baseline runs in turn with it.
    """
    checkouts = [ROOT, *filter(None, [plan.baseline])]
    with tempfile.TemporaryDirectory(dir=plan.scratch) as folder:
        write_picture(picture := Path(folder, "card.jpg"), next(material.frames([("QH", art.card("QH"))]))[1])
        rounds = [
            [
                _seconds(["recognize", "demo", picture], checkout, {"CARDCAM_HOME": str(Path(folder, str(number)))})
                for number, checkout in enumerate(checkouts)
            ]
            for _ in range(1 + plan.size(7, 1))
        ]
    ours, *theirs = map(median, zip(*rounds[1:], strict=True))  # the first round fills the caches
    title = "`cardcam recognize` on one picture, whole process"
    compared = [Figure("The same over the baseline", ours / each, "×", 1, detail=f"{each:.2f} s") for each in theirs]
    return Findings([Figure(title, ours, "s"), *compared])


def features(plan: Plan) -> Findings:
    """Every other command as a whole process, once at its usual size and once at ten times that, from an empty cache.

    The papers' protocols fix the experiments' sizes, except on one's own pictures.
    """
    times: dict[str, list[tuple[str, float]]] = {}
    for factor in (1, 10):
        with tempfile.TemporaryDirectory(dir=plan.scratch) as folder:
            for feature, size, arguments in _jobs(Path(folder), factor, plan):
                seconds = _seconds(arguments, ROOT, {"CARDCAM_HOME": str(Path(folder, "home"))})
                times.setdefault(feature, []).append((size, seconds))
    rows = [
        [feature, *(cell for size, seconds in runs for cell in (size, f"{seconds:.1f}")), *[""] * (4 - 2 * len(runs))]
        for feature, runs in times.items()
    ]
    count, seconds = 10 * plan.size(52, 2), times["Enroll"][-1][1]
    enrolling = Figure(f"Enrolling {count} photographs, whole process", count / seconds, "a second", at_least=50)
    return Findings([enrolling], markdown_table(["Feature", "Usual size", "Seconds", "Ten times", "Seconds"], rows))


def _jobs(folder: Path, factor: int, plan: Plan) -> Iterator[tuple[str, str, list[str | Path]]]:
    """Each feature, its size and its arguments. The material for one is made before its clock starts."""
    count, gallery, out = factor * plan.size(52, 2), folder / "birds.cardcam", ["--out", folder / "reports"]
    photos = _photos(folder / "photos", count)
    yield "Enroll", f"{count} photographs", ["enroll", gallery, photos]
    yield "Export", f"{count} classes", ["gallery", "export", gallery, folder / "export"]
    yield "Merge", f"{count} classes", ["enroll", folder / "merged.cardcam", gallery]
    yield "Evaluate", f"{count} photographs", ["evaluate", gallery, photos, *out]
    yield "Train `pbti-lda`", f"{count} classes", ["recognize", gallery, next(photos.iterdir()), "--method", "pbti-lda"]

    frames, video = factor * plan.size(2 * FPS, 3), folder / "demo.mp4"
    recorder, demo = Recorder(video), Demo()
    for _, frame in zip(range(frames), demo, strict=False):
        recorder.write(frame.picture)
    recorder.close()
    written = ["--csv", folder / "video.csv", "--tally", folder / "tally.csv", "--annotate", folder / "annotated"]
    yield "Video, with tables and annotated frames", f"{frames} frames", ["recognize", "demo", video, *written]

    pair = [folder / "reference.jpg", folder / "moved.jpg"]
    for path, picture in zip(pair, example_pair(), strict=True):
        write_picture(path, picture := cv2.resize(picture, None, fx=factor**0.5, fy=factor**0.5))
    megapixels = f"{picture[..., 0].size / 1e6:.1f} megapixels"
    yield "Register", megapixels, ["register", *pair, *out]

    experiment: list[str | Path] = ["experiment", *out, *["--quick"] * plan.short]
    objects = factor * plan.size(10, 3)
    own = _photos(folder / "objects", objects)
    yield "Experiment `clusters`, on one's own", f"{objects} objects", [*experiment, "clusters", "--from", own]
    yield "Experiment `corners`, on one's own", megapixels, [*experiment, "corners", "--from", pair[0]]
    for name in EXPERIMENTS if factor == 1 else ():  # their protocols fix their sizes
        yield f"Experiment `{name}`", "The paper's", [*experiment, name]


def _photos(folder: Path, count: int) -> Path:
    for name, picture in material.frames(map(material.generated, range(count))):
        (folder / name).mkdir(parents=True)
        write_picture(folder / name / "1.jpg", picture)
    return folder


def _seconds(arguments: list[str | Path], checkout: Path, settings: dict[str, str]) -> float:
    command = [sys.executable, "-m", "cardcam", *arguments]
    environment = os.environ | settings | {"PYTHONPATH": str(checkout.absolute())}
    ended, milliseconds = timed(lambda: subprocess.run(command, cwd=checkout, env=environment, capture_output=True))
    if ended.returncode:
        raise RuntimeError(f"cardcam {arguments[0]} failed: {ended.stderr.decode()}")
    return milliseconds / 1000
