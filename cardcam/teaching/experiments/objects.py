"""The phase paper's second experiment: shifted objects, motion blur and noise (its Figure 4)."""

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats
from cardcam.imaging.blur import convolve, line_kernel
from cardcam.imaging.degrade import noisy, pose_matrix
from cardcam.progress import Progress
from cardcam.teaching.experiments.blur_invariants import accuracies
from cardcam.teaching.experiments.charts import accuracy_chart, accuracy_table
from cardcam.teaching.experiments.experiment import (
    MOMI_CAVEAT,
    Claim,
    Findings,
    Measurement,
    Request,
    beside_the_paper,
    values,
)
from cardcam.teaching.experiments.figure import Figure
from cardcam.teaching.experiments.report import Block, Report, Section
from cardcam.teaching.experiments.samples import sample_figure, texture

OBJECTS = 20
OBJECT_SIDE, SIDE = 60, 80
SHIFT, MOTION = 5, 10  # pixels
PSNRS = tuple(range(50, 5, -5))
REPEATS, QUICK_REPEATS = 20, 8
_NOISE_KINDS = {False: "Noise as it is", True: "Noise clipped at black"}


def run(request: Request, progress: Progress) -> Findings:
    rng = np.random.default_rng(request.seed)
    repeats = QUICK_REPEATS if request.quick else REPEATS
    originals = np.stack([np.pad(texture(OBJECT_SIDE, rng), (SIDE - OBJECT_SIDE) // 2) for _ in range(OBJECTS)])
    measured: list[Measurement] = []
    for done, psnr in enumerate(PSNRS):
        progress(done, len(PSNRS))
        shown = noisy(np.array([[_moved(image, rng) for image in originals] for _ in range(repeats)]), psnr, rng)
        measured += accuracies(("pbti", "momi"), originals, shown, psnr=psnr, clipped=False)
        measured += accuracies(("pbti", "momi"), originals, np.maximum(shown, 0), psnr=psnr, clipped=True)

    samples = [sample_figure(originals[0], "One of the objects")] + [
        sample_figure(noisy(_moved(originals[0], rng), psnr, rng), f"Moved, {psnr} dB") for psnr in (50, 30, 20, 10)
    ]
    return Findings("objects", measured, _report(measured, samples, repeats, request.seed))


def _moved(image: Floats, rng: np.random.Generator) -> Floats:
    shifted = cv2.warpAffine(image, pose_matrix(image.shape, 0, 1, rng.uniform(-SHIFT, SHIFT, 2)), (SIDE, SIDE))
    return convolve(shifted, line_kernel(MOTION, rng.uniform(0, 180)))


def _report(measured: list[Measurement], samples: list[Figure], repeats: int, seed: int) -> Report:
    by_kind = {name: [m for m in measured if m.setting["clipped"] == kind] for kind, name in _NOISE_KINDS.items()}
    (pbti, clipped_pbti), (momi, clipped_momi) = (values(measured, method, 18, psnr=30) for method in ("pbti", "momi"))
    results: list[Block] = [
        [accuracy_chart(part, "psnr", "PSNR (dB)", name) for name, part in by_kind.items()],
        *(accuracy_table(part, "psnr", f"{name}: % right, by dB") for name, part in by_kind.items()),
    ]
    far_behind = 15  # points
    claims = beside_the_paper(
        Claim(
            "noise harms MOMIs much more than PBTIs.",
            f"with plain Gaussian noise at 30 dB, 18 PBTIs get {pbti:.1f}% and 18 MOMIs {momi:.1f}%.",
            momi < pbti - far_behind,
        ),
        Claim(
            "noise in the background is what harms MOMIs most.",
            f"when noise is clipped at black, as in an image file, MOMIs fall to {clipped_momi:.1f}% while PBTIs get "
            f"{clipped_pbti:.1f}%. Clipping leaves a gray floor that does not move with the object, and high moments "
            "magnify it. The paper does not say whether it clipped.",
            clipped_momi < clipped_pbti - far_behind,
        ),
    )
    protocol = (
        f"{OBJECTS} textures of {OBJECT_SIDE} × {OBJECT_SIDE} lie on black, {SIDE} × {SIDE}. Each is shifted by up to "
        f"{SHIFT} pixels with linear interpolation, smeared over {MOTION} pixels in a random direction and given "
        f"Gaussian noise, {repeats} times at each noise level (seed {seed}). The answer is the nearest original, so "
        f"chance is {100 / OBJECTS:g}%. The paper gives curves for this experiment, but no numbers."
    )
    summary = (
        f"At 30 dB, 18 PBTIs name {pbti:.1f}% of the objects. 18 MOMIs name {momi:.1f}%, or {clipped_momi:.1f}% when "
        "the noise is clipped at black."
    )
    sections = [Section("Results", results), claims, Section("Protocol", [protocol, samples, MOMI_CAVEAT])]
    return Report("Moving objects", summary, sections)
