"""The reports' charts. They use Matplotlib without pyplot, so they need no display. No user's text goes into one."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib.figure
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from cardcam.imaging.arrays import Floats
from cardcam.teaching.experiments.experiment import PAPER_COUNTS, Measurement, values
from cardcam.teaching.experiments.figure import Figure
from cardcam.teaching.experiments.report import Table

COLORS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7")  # Okabe and Ito's, which color-blind readers can tell apart
MARKERS = "osD^v"
WIDTH = 450  # CSS pixels: two charts fit side by side
DPI = 300  # enough for a slide


def new_chart(x_label: str, y_label: str) -> Axes:
    axes = matplotlib.figure.Figure((WIDTH / 100, 3.2), layout="constrained").add_subplot()
    axes.set(xlabel=x_label, ylabel=y_label, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6eaef")
    axes.tick_params(labelsize=9)
    return axes


def finished(axes: Axes, caption: str, *, legend_columns: int = 3) -> Figure:
    figure = axes.figure
    assert isinstance(figure, matplotlib.figure.Figure)
    if axes.get_legend_handles_labels()[1]:
        figure.legend(loc="outside upper center", ncols=legend_columns, fontsize=8, frameon=False, handlelength=2.8)
    png, svg = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=DPI, metadata={"Software": None})
    figure.set_layout_engine("none")  # it is laid out already
    with matplotlib.rc_context({"svg.hashsalt": "cardcam"}):  # or the same chart would get other ids each time
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return Figure(png.getvalue(), "png", caption, WIDTH, svg.getvalue())


def accuracy_chart(measurements: Sequence[Measurement], key: str, x_label: str, caption: str) -> Figure:
    """Accuracy against one key of the setting. As in the paper, 10 invariants are solid and 18 dashed."""
    axes = new_chart(x_label, "Right (%)")
    steps = _steps(measurements, key)
    for index, count, name, accuracies in _series(measurements):
        line = "-" if count == PAPER_COUNTS[0] else "--"
        axes.plot(steps, accuracies, line, color=COLORS[index], marker=MARKERS[index], markersize=4, label=name)
    axes.set(ylim=(0, 103), xticks=steps)
    axes.xaxis.set_inverted(steps[0] > steps[-1])
    return finished(axes, caption, legend_columns=len({m.method for m in measurements}))


def beside_paper_chart(measurements: Sequence[Measurement], names: Sequence[str], caption: str) -> Figure:
    """A bar for each measurement, and next to it one for the paper's value, where it prints one."""
    axes = new_chart("", "Nearest card is right (%)")
    here = [(place - 0.2 * (m.paper is not None), m.value) for place, m in enumerate(measurements)]
    printed = [(place + 0.2, m.paper) for place, m in enumerate(measurements) if m.paper is not None]
    for index, (name, bars) in enumerate({"Here": here, "The paper's Table 1": printed}.items()):
        places, heights = np.transpose(bars)
        axes.bar_label(axes.bar(places, heights, 0.4, color=COLORS[index], label=name), fmt="%.0f", fontsize=8)
    axes.set_xticks(range(len(names)), [name.replace(" ", "\n") for name in names])
    axes.set(ylim=(0, 108))
    axes.xaxis.grid(False)
    return finished(axes, caption)


def accuracy_table(measurements: Sequence[Measurement], key: str, heading: str) -> Table:
    """The numbers of an `accuracy_chart`."""
    rows = [[name, *(f"{value:.1f}" for value in accuracies)] for _, _, name, accuracies in _series(measurements)]
    return Table([heading, *map(str, _steps(measurements, key))], rows)


def class_scatter(points: Floats, x_label: str, y_label: str, caption: str) -> Figure:
    """`points` is classes × copies × axes, of which the first two are shown."""
    axes = new_chart(x_label, y_label)
    for index, copies in enumerate(points):
        axes.scatter(copies[:, 0], copies[:, 1], s=9, **_class_style(index))
    axes.ticklabel_format(scilimits=(-2, 4))
    return finished(axes, caption)


def class_scatter_3d(points: Floats, axis_name: str, caption: str) -> Figure:
    """`points` is classes × copies × 3. Each axis is stretched to the box, so it has no scale."""
    axes = matplotlib.figure.Figure((WIDTH / 100, 3.2), layout="constrained").add_subplot(projection="3d")
    for index, copies in enumerate(points):
        axes.scatter(*copies.T, s=9, depthshade=False, **_class_style(index))
    for number, name in enumerate("xyz", 1):
        axes.set(**{f"{name}ticklabels": []})
        getattr(axes, f"set_{name}label")(f"{axis_name} {number}", labelpad=-10)
    return finished(axes, caption)


def silhouette_chart(scores: Floats, caption: str) -> Figure:
    """`scores` is classes × copies."""
    axes = new_chart("Silhouette", "Copies, by object")
    for index, copies in enumerate(np.sort(scores, axis=1)):
        axes.fill_betweenx(index + np.linspace(0, 0.85, len(copies)), copies, color=COLORS[0], linewidth=0)
    axes.axvline(scores.mean(), color=COLORS[1], linestyle="--")
    axes.set(xlim=(-1, 1), yticks=[])
    return finished(axes, caption)


def _class_style(index: int) -> dict[str, Any]:
    return {"color": colormaps["tab10"](index % 10), "marker": MARKERS[index // 10 % len(MARKERS)], "alpha": 0.7}


def _steps(measurements: Sequence[Measurement], key: str) -> list[float]:
    return list(dict.fromkeys(m.setting[key] for m in measurements))


def _series(measurements: Sequence[Measurement]) -> Iterator[tuple[int, int, str, Floats]]:
    for index, method in enumerate(dict.fromkeys(m.method for m in measurements)):
        for count in PAPER_COUNTS:
            yield index, count, f"{method.upper()}-{count}", values(measurements, method, count)
