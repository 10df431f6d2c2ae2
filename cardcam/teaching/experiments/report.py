"""A report as data, so that the window can show it, and as one HTML file that needs no other.

Every string in a report is plain text. Nothing in it is ever read as markup.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cardcam.folders import RESOURCES, data_folder
from cardcam.reporting.outputs import replaceable_paths, unwritable
from cardcam.reporting.records import CsvFile, csv_signature
from cardcam.teaching.experiments.figure import Figure, save_figures

UNKNOWN = "(unknown)"


def reports_folder() -> Path:
    """Where reports go when the user names no folder."""
    return data_folder() / "reports"


@dataclass(frozen=True)
class Note:
    """A paragraph that stands out, such as a disagreement with a paper."""

    text: str


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    """The first cell of a row names it."""
    confusion: bool = False
    """Whether the cells count answers, with the true class by row and the answer by column."""

    def mark(self, row: int, column: int) -> Literal["", "right", "wrong"]:
        """How a cell of a confusion table is colored."""
        if not self.confusion or column == 0 or not self.rows[row][column]:
            return ""
        if self.header[column] == self.rows[row][0]:
            return "right"
        return "" if self.header[column] == UNKNOWN else "wrong"


def confusion_table(answers: Iterable[tuple[str, str | None]]) -> Table:
    """Count (true class, answer) pairs, where None is no answer. Classes keep the order in which they first come."""
    counts = Counter((truth, answer or UNKNOWN) for truth, answer in answers)
    truths = list(dict.fromkeys(truth for truth, _ in counts))
    columns = list(dict.fromkeys([*truths, *(answer for _, answer in counts)]))
    rows = [[truth, *(str(counts[truth, answer] or "") for answer in columns)] for truth in truths]
    return Table(["Shown ↓  Answer →", *columns], rows, confusion=True)


Block = str | Note | Table | list[Figure]
"""A paragraph, a note, a table, or figures side by side."""


@dataclass(frozen=True)
class Section:
    heading: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    summary: str
    """The finding, in a sentence or two."""
    sections: Sequence[Section]

    @property
    def figures(self) -> list[Figure]:
        blocks = (block for section in self.sections for block in section.blocks)
        return [figure for block in blocks if isinstance(block, list) for figure in block]

    def html(self, template: str = "report.html", **extras: object) -> str:
        import jinja2

        loader = jinja2.FileSystemLoader(RESOURCES / "reports")
        environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
        environment.tests["kind_of"] = isinstance
        return environment.get_template(template).render(report=self, Note=Note, Table=Table, **extras)

    @property
    def signature(self) -> bytes:
        """What the page of every report with this title holds."""
        blank = Report(self.title, "", []).html()
        return blank[blank.index("<title>") : blank.index("</title>")].encode()

    def save(self, path: Path, tables: Mapping[Path, Sequence[Sequence[object]]] = {}) -> Path:
        """Write the page, a folder of its figures, and CSV files of tables that have their header first.

        Returns where the page went.
        """
        headers = [list(map(str, table[0])) for table in tables.values()]
        signatures = dict(zip(tables, map(csv_signature, headers), strict=True))
        figures = path.with_name(f"{path.stem}-figures")
        page, *table_paths, figures = replaceable_paths({path: self.signature} | signatures | {figures: self.signature})
        for table_path, header, table in zip(table_paths, headers, tables.values(), strict=True):
            with CsvFile(table_path, header) as file:
                file.write(table[1:])
        try:
            page.parent.mkdir(parents=True, exist_ok=True)
            page.write_text(self.html(), "utf-8", "backslashreplace")
        except OSError as error:
            raise unwritable(page, error) from error
        save_figures(self.figures, figures)
        return page
