"""The phase paper's first experiment: textures, defocus and noise (its Figure 2)."""

from itertools import product

import numpy as np

from cardcam.imaging.arrays import Floats
from cardcam.imaging.blur import convolve, disc_kernel
from cardcam.imaging.degrade import noisy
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

TEXTURES = 40
SIDE = 80
RADII = (0, 2, 4, 6, 8, 10)
PSNRS = (40, 20)
REPEATS, QUICK_REPEATS = 20, 5


def run(request: Request, progress: Progress) -> Findings:
    rng = np.random.default_rng(request.seed)
    repeats = QUICK_REPEATS if request.quick else REPEATS
    textures = [texture(SIDE + 2 * max(RADII), rng) for _ in range(TEXTURES)]
    originals = _defocused(textures, 0)
    measured: list[Measurement] = []
    for done, (psnr, radius) in enumerate(product(PSNRS, RADII)):
        progress(done, len(PSNRS) * len(RADII))
        shown = noisy(np.stack([_defocused(textures, radius)] * repeats), psnr, rng)
        measured += accuracies(("pbi", "momi", "spei"), originals, shown, radius=radius, psnr=psnr)

    samples = [sample_figure(originals[0], "One of the textures")] + [
        sample_figure(noisy(_defocused(textures[:1], radius)[0], psnr, rng), f"Radius {radius}, {psnr} dB")
        for radius, psnr in ((4, 40), (10, 40), (4, 20), (10, 20))
    ]
    return Findings("textures", measured, _report(measured, samples, repeats, request.seed))


def _defocused(textures: list[Floats], radius: int) -> Floats:
    """Only the valid part of the convolution, so that light from outside the crop flows in, as in a photograph."""
    valid = np.s_[max(RADII) : -max(RADII)]
    return np.stack([convolve(image, disc_kernel(radius))[valid, valid] for image in textures])


def _report(measured: list[Measurement], samples: list[Figure], repeats: int, seed: int) -> Report:
    by_psnr = {psnr: [m for m in measured if m.setting["psnr"] == psnr] for psnr in PSNRS}
    pbi, momi, spei = (values(measured, method, 18).mean() for method in ("pbi", "momi", "spei"))
    gains = [values(measured, each, 18).mean() - values(measured, each, 10).mean() for each in ("pbi", "momi", "spei")]
    noisy_pbi, noisy_momi = (values(measured, method, 18, psnr=20).mean() for method in ("pbi", "momi"))
    results: list[Block] = [
        [accuracy_chart(by_psnr[psnr], "radius", "Blur radius (pixels)", f"PSNR {psnr} dB") for psnr in PSNRS],
        *(accuracy_table(by_psnr[psnr], "radius", f"% right at {psnr} dB, by radius") for psnr in PSNRS),
    ]
    claims = beside_the_paper(
        Claim(
            "SPEIs do worst, since the tangent is unstable.",
            f"over all settings, 18 SPEIs get {spei:.0f}%, MOMIs {momi:.0f}% and PBIs {pbi:.0f}%.",
            spei < min(pbi, momi),
        ),
        Claim(
            "MOMIs suffer more from noise than PBIs.",
            f"at 20 dB, 18 MOMIs get {noisy_momi:.0f}% and 18 PBIs {noisy_pbi:.0f}%.",
            noisy_momi < noisy_pbi,
        ),
        Claim(
            "18 invariants beat 10 only for PBIs; MOMIs and SPEIs mostly get worse.",
            "going from 10 to 18 changes PBIs by {:+.1f} points, MOMIs by {:+.1f} and SPEIs by {:+.1f}.".format(*gains),
            gains[0] > 0 >= max(gains[1:]),
        ),
    )
    protocol = (
        f"{TEXTURES} textures of smoothed noise are blurred with a disc, cropped to {SIDE} × {SIDE} and given Gaussian "
        f"noise, {repeats} times each (seed {seed}). The answer is the nearest sharp texture, so chance is "
        f"{100 / TEXTURES:g}%. The paper gives curves for this experiment, but no numbers."
    )
    summary = (
        f"At 40 dB, 18 PBIs name at least {values(measured, 'pbi', 18, psnr=40).min():.1f}% of the textures at "
        f"every blur radius up to {max(RADII)} pixels."
    )
    sections = [Section("Results", results), claims, Section("Protocol", [protocol, samples, MOMI_CAVEAT])]
    return Report("Blurred textures", summary, sections)
