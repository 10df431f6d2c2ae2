"""Accuracy for cardcam and its peers, on the same pictures and gallery: simulated blur, or the user's own."""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import mean, median

from benchmarks import material
from benchmarks.figures import Figure, Findings, Plan, markdown_table, timed
from benchmarks.peers import BLURRED_COPIES, Namer, NearestView, Sift, correlation, dinov2, perceptual_hash
from cardcam.enrolling.labelled import labelled_pictures
from cardcam.enrolling.transfer import import_pictures
from cardcam.enrolling.zips import Zips
from cardcam.gallery.model import Gallery, class_name
from cardcam.gallery.store import GalleryFile
from cardcam.imaging.arrays import Picture
from cardcam.imaging.blur import Blur
from cardcam.recognition.recognizer import Recognizer
from cardcam.sources.demo.table import SHARP
from cardcam.sources.image_file import read_picture

OURS, SIFT = "cardcam", "SIFT, FLANN, RANSAC"
DEFOCUS = [Blur("defocus", radius) for radius in (0.03, 0.06, 0.09, 0.12)]
MOTION = [Blur("motion", length) for length in (0.1, 0.2, 0.3, 0.4)]
_COLORS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#666666")  # told apart with any kind of color vision


def label(recognizer: Recognizer, picture: Picture) -> str | None:
    """The name that cardcam shows for the largest object that has one."""
    return next((each.label for each in recognizer.recognize(picture).objects if each.label), None)


class Field:
    """cardcam and its peers, each ready for one gallery."""

    def __init__(self, gallery: Gallery) -> None:
        self._recognizer = Recognizer(gallery)
        self._peers: dict[str, Namer] = {
            SIFT: Sift(gallery),
            "Plain correlation": NearestView(gallery, correlation),
            "Perceptual hash": NearestView(gallery, perceptual_hash),
        }
        try:
            self._peers["DINOv2-small, blurred copies"] = NearestView(gallery, dinov2(), BLURRED_COPIES)
        except ImportError:
            print("DINOv2 is left out: it needs the `benchmark` extra.", file=sys.stderr)

    def answers(self, picture: Picture) -> Iterator[tuple[str, str | None, float]]:
        """Each method, its name for the largest object, and its milliseconds."""
        result, milliseconds = timed(self._recognizer.recognize, picture)
        # Clutter may be larger than the object, and the peers should get the outline of the object.
        seen = max(result.objects, key=lambda each: each.verdict.is_enrolled, default=None)
        yield OURS, seen and seen.label, milliseconds
        for method, namer in self._peers.items():
            yield method, *timed(namer, picture, seen and seen.found)


def pictures(plan: Plan) -> Findings:
    """Accuracy and total time for every method, on your pictures. SIFT's time includes RANSAC."""
    right, wrong, seconds = defaultdict(list), defaultdict(list), defaultdict(float)
    for enrolled, folder in plan.pictures:
        with tempfile.TemporaryDirectory() as temporary, GalleryFile(Path(temporary, "g.cardcam"), create=True) as file:
            for sentence in import_pictures(file, [enrolled]).skipped:
                print(sentence, file=sys.stderr)
            field = Field(file.gallery)
            for name, picture in _labelled(folder):
                truth = name if name in file.gallery.by_name else None
                for method, answer, milliseconds in field.answers(picture):
                    right[method].append(answer == truth)
                    wrong[method].append(answer not in (truth, None))
                    seconds[method] += milliseconds / 1000
    rows = [
        [method, f"{100 * mean(right[method]):.1f}", f"{100 * mean(wrong[method]):.1f}", f"{seconds[method]:.1f}"]
        for method in right
    ]
    speedup, title = seconds[SIFT] / seconds[OURS], f"{len(right[OURS]):,} of your pictures: total speed over SIFT"
    table = markdown_table(["", "% right", "% wrong", "Seconds in all"], rows)
    return Findings([Figure(title, speedup, "×", at_least=5)], table)


def _labelled(folder: Path) -> Iterator[tuple[str, Picture]]:
    with closing(Zips()) as zips:
        for file, filing in labelled_pictures([folder], zips, lambda sentence: print(sentence, file=sys.stderr)):
            yield class_name(filing.path.name), read_picture(file.content(), file.origin)


def peers(plan: Plan) -> Findings:
    """Accuracy and time for every method, on the whole deck at each of nine blurs."""
    cards, blurs = material.deck_cards(plan), [SHARP, *DEFOCUS, *MOTION]
    field = Field(Gallery(tuple(entry for entry in material.deck_gallery().classes if entry.name in dict(cards))))
    right, wrong, times = defaultdict(lambda: dict.fromkeys(blurs, 0.0)), defaultdict(float), defaultdict(list)
    for blur in blurs:
        for name, picture in material.frames(cards, blur):
            for method, answer, milliseconds in field.answers(picture):
                times[method].append(milliseconds)
                right[method][blur] += (answer == name) * 100 / len(cards)
                wrong[method] += (answer not in (name, None)) * 100 / len(cards) / len(blurs)
    draw_chart(right, plan.chart)
    header = ["% right", "ms a frame", *(str(blur).capitalize() for blur in blurs), "% wrong, all frames"]
    rows = [
        [method, f"{median(times[method]):.1f}", *(f"{share:.0f}" for share in shares.values()), f"{wrong[method]:.1f}"]
        for method, shares in right.items()
    ]
    return Findings(text=f"{markdown_table(header, rows)}\n\n{len(cards)} frames for each blur.")


def draw_chart(right: dict[str, dict[Blur, float]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((9, 3.9), dpi=150, layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, blurs, title in zip(panels, (DEFOCUS, MOTION), ("Defocus radius", "Motion length"), strict=True):
        sizes = [0, *(100 * blur.size for blur in blurs)]
        for (method, shares), color, marker in zip(right.items(), _COLORS, "os^Dv", strict=False):
            ours = method == OURS
            line = [shares[blur] for blur in (SHARP, *blurs)]
            axes.plot(sizes, line, marker=marker, color=color, label=method, lw=3 if ours else 1.4, zorder=2 + ours)
        axes.set(xlabel=f"{title}, % of the card's width", xticks=sizes, ylim=(-3, 104))
        axes.grid(axis="y", alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Cards named right, %")
    figure.suptitle("An ordinary deck in any pose, from one sharp snapshot each (simulated camera and blur)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path)
