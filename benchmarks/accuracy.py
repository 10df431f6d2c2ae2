"""Accuracy against blur, for cardcam and its peers, on the same frames and gallery."""

from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks import material
from benchmarks.figures import Findings, Plan, markdown_table, timed
from benchmarks.peers import Namer, NearestView, Sift, correlation, dinov2, perceptual_hash
from cardcam.gallery.model import Gallery
from cardcam.imaging.arrays import Picture
from cardcam.imaging.blur import Blur
from cardcam.recognition.recognizer import Recognizer
from cardcam.sources.demo.table import SHARP

DEFOCUS = [Blur("defocus", radius) for radius in (0.03, 0.06, 0.09, 0.12)]
MOTION = [Blur("motion", length) for length in (0.1, 0.2, 0.3, 0.4)]
_COLORS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#666666")  # told apart with any kind of color vision


def label(recognizer: Recognizer, picture: Picture) -> str | None:
    """The name that cardcam shows for the largest object."""
    return next((each.label for each in recognizer.recognize(picture).objects), None)


def peers(plan: Plan) -> Findings:
    cards, blurs = material.deck_cards(plan), [SHARP, *DEFOCUS, *MOTION]
    gallery = Gallery(tuple(entry for entry in material.deck_gallery().classes if entry.name in dict(cards)))
    recognizer = Recognizer(gallery)
    namers: dict[str, Namer] = {
        "cardcam": lambda picture: label(recognizer, picture),
        "SIFT, FLANN, RANSAC": Sift(gallery),
        "Plain correlation": NearestView(gallery, correlation),
        "Perceptual hash": NearestView(gallery, perceptual_hash),
    }
    note = ""
    try:
        namers["DINOv2-small"] = NearestView(gallery, dinov2())
    except ImportError:
        note = "\n\nDINOv2 was left out: it needs the `benchmark` extra."
    right = {method: dict.fromkeys(blurs, 0.0) for method in namers}
    wrong = dict.fromkeys(namers, 0.0)
    times = defaultdict(list)
    for blur in blurs:
        for name, picture in material.frames(cards, blur):
            for method, namer in namers.items():
                answer, milliseconds = timed(namer, picture)
                times[method].append(milliseconds)
                right[method][blur] += (answer == name) * 100 / len(cards)
                wrong[method] += (answer not in (name, None)) * 100 / len(cards) / len(blurs)
    draw_chart(right, plan.chart)
    header = ["% right", "ms a frame", *(str(blur).capitalize() for blur in blurs), "% wrong, all frames"]
    rows = [
        [method, f"{median(times[method]):.1f}", *(f"{share:.0f}" for share in shares.values()), f"{wrong[method]:.1f}"]
        for method, shares in right.items()
    ]
    return Findings(text=f"{markdown_table(header, rows)}\n\n{len(cards)} frames for each blur.{note}")


def draw_chart(right: dict[str, dict[Blur, float]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((9, 3.9), dpi=150, layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, blurs, title in zip(panels, (DEFOCUS, MOTION), ("Defocus radius", "Motion length"), strict=True):
        sizes = [0, *(100 * blur.size for blur in blurs)]
        for (method, shares), color, marker in zip(right.items(), _COLORS, "os^Dv", strict=False):
            ours = method == "cardcam"
            line = [shares[blur] for blur in (SHARP, *blurs)]
            axes.plot(sizes, line, marker=marker, color=color, label=method, lw=3 if ours else 1.4, zorder=2 + ours)
        axes.set(xlabel=f"{title}, % of the card's width", xticks=sizes, ylim=(-3, 104))
        axes.grid(axis="y", alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Cards named right, %")
    figure.suptitle("An ordinary deck in any pose, from one sharp snapshot each (simulated camera and blur)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=len(right), frameon=False)
    figure.savefig(path)
