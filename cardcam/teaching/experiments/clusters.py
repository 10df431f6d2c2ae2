"""The moment paper's first experiment: how tightly turned and scaled copies cluster (its Figures 1 and 3)."""

from pathlib import Path

import cv2
import numpy as np
from sklearn.metrics import silhouette_samples

from cardcam.enrolling.subject import main_object
from cardcam.errors import CardcamError
from cardcam.imaging.arrays import Floats, Picture
from cardcam.imaging.degrade import posed, resized
from cardcam.progress import Progress
from cardcam.sources.image_file import read_picture
from cardcam.sources.stills import Stills
from cardcam.teaching.experiments.charts import class_scatter, class_scatter_3d, silhouette_chart
from cardcam.teaching.experiments.experiment import Claim, Findings, Measurement, Request, beside_the_paper, values
from cardcam.teaching.experiments.figure import Figure
from cardcam.teaching.experiments.moment_spaces import SPACES
from cardcam.teaching.experiments.report import Report, Section, Table
from cardcam.teaching.experiments.samples import sample_figure, shaded_object

OBJECTS = 20
MAX_OWN_OBJECTS = 100
SIZES = (24, 48, 96)  # pixels of an object's longer side
SCALES = (0.8, 1.2)
COPIES, QUICK_COPIES = 60, 24  # for learning; as many again are held out
METHODS = ("ami", "ami-scaled", "ami-lda")


def run(request: Request, progress: Progress) -> Findings:
    rng = np.random.default_rng(request.seed)
    copies = QUICK_COPIES if request.quick else COPIES
    if request.own:
        objects = _own_objects(request.own, request, progress)
    else:
        objects = [shaded_object(4 * max(SIZES), rng) for _ in range(OBJECTS)]
    labels = np.repeat(np.arange(len(objects)), copies)

    measured = []
    plots: dict[str, tuple[Floats, Floats]] = {}
    for done, size in enumerate(SIZES):
        progress(done, len(SIZES))
        small = [_on_black(image, size) for image in objects]
        training, held_out = (np.array([_copies(image, copies, rng) for image in small]) for _ in range(2))
        for method in METHODS:
            progress(done, len(SIZES))
            points = SPACES[method].trained_on(training)(held_out)
            # Raw AMIs are so small that their squared distances would drown in rounding.
            centered = points.reshape(len(labels), -1) - points.mean(axis=(0, 1))
            scores = silhouette_samples(centered / (np.abs(centered).max() or 1), labels)
            measured.append(Measurement(method, 8, {"size": size}, float(scores.mean()), "silhouette"))
            plots.setdefault(method, (points[..., :3], scores.reshape(len(objects), copies)))

    shown = np.hstack([_on_black(image, 48) for image in objects[:10]])
    damaged = np.hstack(_copies(_on_black(objects[0], SIZES[0]), 10, rng))
    samples = [
        sample_figure(shown, "Some of the objects", min(900, shown.shape[1])),
        sample_figure(damaged, f"Copies of the first, at {SIZES[0]} pixels", 900),
    ]
    protocol = (
        f"{len(objects)} objects, {'from your pictures' if request.own else 'generated in place of the photographs'} "
        f"(seed {request.seed}), are turned to any angle and scaled by {SCALES[0]} to {SCALES[1]} with bicubic "
        f"interpolation. LDA learns from {copies} copies of each; every figure here is from {copies} other copies. A "
        "silhouette is 1 for a copy that is far from all other objects, and below 0 for one that lies among another's."
    )
    return Findings("clusters", measured, _report(measured, plots, Section("Protocol", [protocol, samples])))


def _own_objects(folder: Path, request: Request, progress: Progress) -> list[Floats]:
    paths = Stills(folder).paths
    if len(paths) > MAX_OWN_OBJECTS:
        raise CardcamError(f"{folder} holds {len(paths):,} pictures; choose one with at most {MAX_OWN_OBJECTS}.")
    objects = []
    for done, path in enumerate(paths):
        progress(done, len(paths))
        try:
            objects.append(_cut_out(read_picture(path)))
        except CardcamError as error:
            if not folder.is_dir():
                raise
            request.skip(str(error))
    if len(objects) < 2:
        raise CardcamError(f"{folder} has fewer than two usable pictures; choose a folder with one picture per object.")
    return objects


def _cut_out(picture: Picture) -> Floats:
    """The main object on black, or the whole picture if no object stands out in it."""
    picture = resized(picture, min(1, 8 * max(SIZES) / max(picture.shape[:2])))[0]
    gray = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(np.float32) / 255
    found = main_object(picture)
    if found is None or found.cut_off:
        return gray
    inside = cv2.fillPoly(np.zeros(gray.shape, np.uint8), [found.outline.round().astype(np.int32)], (1,))
    left, top, width, height = cv2.boundingRect(inside)
    return np.asarray(gray * inside)[top : top + height, left : left + width]


def _on_black(image: Floats, size: int) -> Floats:
    """In a square with room for any turn at the largest scale."""
    small = resized(image, size / max(image.shape))[0]
    spare = round(1.8 * size) - np.array(small.shape)
    return np.pad(small, np.column_stack([spare // 2, spare - spare // 2]))


def _copies(image: Floats, count: int, rng: np.random.Generator) -> list[Floats]:
    """Each is clipped and rounded to 8 bits, as a saved picture would be."""
    poses = (posed(image, rng.uniform(0, 360), rng.uniform(*SCALES)) for _ in range(count))
    return [np.round(np.clip(copy, 0, 1) * 255) / 255 for copy in poses]


def _report(measured: list[Measurement], plots: dict[str, tuple[Floats, Floats]], protocol: Section) -> Report:
    raw, scaled, learned = (values(measured, method) for method in METHODS)
    rows = [[SPACES[method].title, *(f"{score:.3f}" for score in values(measured, method))] for method in METHODS]
    at_size = f"at {SIZES[0]} pixels"
    figures: list[Figure] = [
        class_scatter(plots["ami"][0], "AMI 1", "AMI 2", f"The first two AMIs, {at_size}"),
        class_scatter(plots["ami-lda"][0], "First component", "Second component", f"After LDA and PCA, {at_size}"),
        class_scatter_3d(plots["ami"][0], "AMI", "The first three AMIs"),
        class_scatter_3d(plots["ami-lda"][0], "Component", "The first three components after LDA and PCA"),
        silhouette_chart(plots["ami"][1], "Silhouettes of the AMIs; the dashed line is their mean"),
        silhouette_chart(plots["ami-lda"][1], "Silhouettes after LDA"),
    ]
    table = Table(["Mean silhouette, by object size", *(f"{size} px" for size in SIZES)], rows)
    claims = beside_the_paper(
        Claim(
            "after LDA, more silhouettes are close to 1. It shows plots, but no number.",
            f"the mean goes from {raw[0]:.2f} to {learned[0]:.2f} {at_size}. Roots and z-scores alone give "
            f"{scaled[0]:.2f}.",
            learned[0] > raw[0],
        ),
        Claim(
            "interpolation scatters the invariants enough to need this remedy.",
            f"at {SIZES[-1]} pixels, plain AMIs already reach {raw[-1]:.2f}, against {learned[-1]:.2f} after LDA. The "
            "larger the object, the less there is to repair.",
            learned[-1] - raw[-1] > 0.1,
        ),
    )
    summary = f"LDA takes the mean silhouette from {raw[0]:.2f} to {learned[0]:.2f} for objects of {SIZES[0]} pixels."
    return Report("Clusters", summary, [Section("Results", [table, figures]), claims, protocol])
