"""The phase paper's comparison of cost (its Figure 6), by its own way of counting and by the clock."""

import platform
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np

from cardcam.imaging.arrays import Floats
from cardcam.invariants.moments import momi
from cardcam.invariants.phase import pbti
from cardcam.progress import Progress
from cardcam.teaching.experiments.charts import COLORS, MARKERS, finished, new_chart
from cardcam.teaching.experiments.experiment import Claim, Findings, Measurement, Request, beside_the_paper
from cardcam.teaching.experiments.figure import Figure
from cardcam.teaching.experiments.report import Block, Report, Section, Table
from cardcam.teaching.experiments.samples import sample_figure, texture

SIZES = (32, 64, 128, 256, 512, 1024, 2048)
TIMINGS, QUICK_TIMINGS = 40, 10  # the fastest counts, since other programs can only add time
ORDERS = {10: 5, 18: 7}  # of the moments that give this many MOMIs
OPERATIONS, MILLISECONDS = "operations per pixel", "ms"
_FFT_OPERATIONS = 3  # per pixel and doubling of the side: on each of two axes, an addition and half a product
_NAMES = {"pbti": "PBTI", "momi": "MOMI, separable", "momi-direct": "MOMI, direct"}


def run(request: Request, progress: Progress) -> Findings:
    rng = np.random.default_rng(request.seed)
    measured = []
    for done, size in enumerate(SIZES):
        progress(done, len(SIZES))
        image, setting = texture(size, rng), {"size": size}
        timed = partial(_milliseconds, repeats=QUICK_TIMINGS if request.quick else TIMINGS)
        measured.append(Measurement("pbti", 18, setting, _FFT_OPERATIONS * np.log2(size), OPERATIONS))
        measured.append(Measurement("pbti", 18, setting, timed(partial(pbti, image)), MILLISECONDS))
        for count, order in ORDERS.items():
            measured.append(Measurement("momi-direct", count, setting, _direct_operations(order), OPERATIONS))
            measured.append(Measurement("momi", count, setting, _separable_operations(order, size), OPERATIONS))
            measured.append(Measurement("momi", count, setting, timed(partial(momi, image, order)), MILLISECONDS))
    return Findings("cost", measured, _report(measured, texture(128, rng)))


def _direct_operations(order: int) -> int:
    """Each moment on its own: two powers, two products and an addition."""
    return 5 * (order + 1) * (order + 2) // 2


def _separable_operations(order: int, size: int) -> float:
    """Two additions for the centroid, a product and an addition per power of x, then the same per row for y."""
    return 2 + 2 * (order + 1) + 2 * (order + 1) ** 2 / size


def _milliseconds(work: Callable[[], object], repeats: int) -> float:
    return 1000 * min(timeit.repeat(work, number=1, repeat=repeats))


def _series(measured: list[Measurement], unit: str) -> dict[tuple[str, int | None], list[float]]:
    series: dict[tuple[str, int | None], list[float]] = {}
    for each in measured:
        if each.unit == unit:
            series.setdefault((each.method, each.invariants), []).append(each.value)
    return dict(sorted(series.items(), key=lambda item: list(_NAMES).index(item[0][0])))


def _chart(measured: list[Measurement], unit: str, y_label: str, caption: str) -> Figure:
    axes = new_chart("Image side (pixels)", y_label)
    for (method, count), costs in _series(measured, unit).items():
        index, line = list(_NAMES).index(method), "-" if count == 10 else "--"
        axes.loglog(SIZES, costs, line, color=COLORS[index], marker=MARKERS[index], ms=4, label=_name(method, count))
    axes.set_xticks(SIZES, list(map(str, SIZES)))
    axes.minorticks_off()
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set_ylim(bottom=10 if unit == OPERATIONS else None)
    return finished(axes, caption, legend_columns=2)


def _table(measured: list[Measurement], unit: str, heading: str, digits: int) -> Table:
    rows = [[_name(*key), *(f"{cost:.{digits}f}" for cost in costs)] for key, costs in _series(measured, unit).items()]
    return Table([heading, *map(str, SIZES)], rows)


def _name(method: str, count: int | None) -> str:
    return f"{_NAMES[method]} ({count})"


def _report(measured: list[Measurement], sample: Floats) -> Report:
    times = _series(measured, MILLISECONDS)
    fft, moments = (times[method, 18][SIZES.index(512)] for method in ("pbti", "momi"))
    slower = [str(size) for size, a, b in zip(SIZES, times["pbti", 18], times["momi", 18], strict=True) if a > b]
    crossings = [_direct_operations(order) / _FFT_OPERATIONS * np.log10(2) for order in ORDERS.values()]
    results: list[Block] = [
        [
            _chart(measured, OPERATIONS, "Operations per pixel", "Counted as the paper counts"),
            _chart(measured, MILLISECONDS, "Time (ms)", "Measured on this computer"),
        ],
        _table(measured, OPERATIONS, "Operations per pixel, by side", 0),
        _table(measured, MILLISECONDS, "Milliseconds, by side", 2),
    ]
    claims = beside_the_paper(
        Claim(
            "summed one by one, 10 MOMIs take fewer operations than an FFT only from a side of 10^9 pixels, and 18 "
            "from 10^19.",
            "the same way of counting gives 10^{:.0f} and 10^{:.0f}.".format(*crossings),
            min(crossings) > np.log10(max(SIZES)),
        ),
        Claim(
            "at practical sizes, MOMIs need much more computation than the FFT.",
            f"moments are separable, and then 18 MOMIs take {_separable_operations(7, 512):.0f} operations a pixel at "
            f"512 × 512, against the FFT's {_FFT_OPERATIONS * 9}. By the clock they take {moments:.2f} ms there, "
            f"against {fft:.2f} ms, and they are the faster at these sides: {', '.join(slower) or 'none'}.",
            _separable_operations(7, 512) > _FFT_OPERATIONS * 9,
        ),
    )
    protocol = (
        "Every operation counts as one, a complex product or a high power included. Times are the fastest of several "
        f"calls to cardcam's own functions ({platform.system()}, {platform.machine()}), so they differ "
        "from run to run whatever the seed. On small images they are mostly Python's overhead. One FFT gives about "
        "N²/2 phase invariants at no further cost."
    )
    summary = f"At 512 × 512, 18 PBTIs take {fft:.2f} ms here and 18 MOMIs from separable moments {moments:.2f} ms."
    timed_on = [sample_figure(sample, "The kind of image that is timed")]
    return Report("Cost", summary, [Section("Results", results), claims, Section("Protocol", [protocol, timed_on])])
