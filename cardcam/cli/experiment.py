"""cardcam experiment"""

import json
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cardcam.cli.options import ReportFolder
from cardcam.cli.output import Skips, complain, progress_bar, say

if TYPE_CHECKING:
    from cardcam.teaching.experiments.report import Report, Table

_NAMES = "textures, objects, cards, cost, clusters or corners."
_OWN = "Your own: a guided run's folder for cards, a folder of objects for clusters, a picture for corners."
_LINE = 100  # characters


def experiment(
    name: Annotated[str, typer.Argument(metavar="NAME", help=_NAMES)],
    quick: Annotated[bool, typer.Option("--quick", help="Fewer repeats.")] = False,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Picks the random pictures and noise.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON line per measurement.")] = False,
    out: ReportFolder = None,
    own: Annotated[Path | None, typer.Option("--from", metavar="PATH", help=_OWN, readable=False)] = None,
) -> None:
    """Repeat one of the papers' experiments.

    Prints the results, and writes an HTML report that sets them beside the paper's, a CSV file, and each
    figure as PNG and SVG.
    """
    from cardcam.teaching.experiments.catalog import run_experiment
    from cardcam.teaching.experiments.experiment import Request
    from cardcam.teaching.experiments.report import reports_folder

    skips = Skips()
    with progress_bar(f"Running {name}") as progress:
        findings = run_experiment(name.lower(), Request(quick, seed, own, skips.add), progress)
    page = findings.save(out or reports_folder())
    if as_json:
        for measurement in findings.measurements:
            say(json.dumps(measurement.record()))
    else:
        _print(findings.report)
    complain(f"Report: {page}")
    skips.finish(done=True)


def _print(report: "Report") -> None:
    """The summary, the tables and the notes."""
    from cardcam.teaching.experiments.report import Note, Table

    paragraphs = [textwrap.wrap(report.summary, _LINE)]
    for block in (block for section in report.sections for block in section.blocks):
        if isinstance(block, Note):
            paragraphs.append(textwrap.wrap(block.text, _LINE))
        elif isinstance(block, Table) and not block.confusion:
            paragraphs.append(_aligned(block))
    for lines in paragraphs:
        for line in [*lines, ""]:
            say(line)


def _aligned(table: "Table") -> list[str]:
    rows = [table.header, *table.rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows]
