"""One experiment: its controls, its progress and its report."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QProgressBar, QSpinBox

from cardcam.gui.dialogs import warn
from cardcam.gui.experiments.files import ask_for, reveal
from cardcam.gui.experiments.report_view import ReportView, Sheet
from cardcam.gui.figure_menu import drop_down
from cardcam.gui.tasks import Task, run_task
from cardcam.gui.widgets import PADDING, STRETCH, Panel, button, column, label, row, set_role
from cardcam.processes import in_process
from cardcam.progress import Progress
from cardcam.teaching.experiments.catalog import EXPERIMENTS, run_listing_skips
from cardcam.teaching.experiments.experiment import Findings, Request
from cardcam.teaching.experiments.report import reports_folder

_OWN_BUTTONS = {"cards": "Replay a saved run…", "clusters": "Use my pictures…", "corners": "Use my picture…"}


class ExperimentPane(Panel):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.findings: Findings | None = None
        self.saved: Path | None = None
        self._name, self._entry = name, EXPERIMENTS[name]
        self._task: Task | None = None

        self.run_button = button("Run", self._run_or_cancel, "primary")
        self.quick = QCheckBox("Quick")
        self.quick.setToolTip("Fewer repeats of the same protocol")
        self._seed = QSpinBox(prefix="Seed ", maximum=999_999)
        self._seed.setAccessibleName("Seed")
        self._own = button(_OWN_BUTTONS.get(name, ""), self._ask_for_own)
        self._own.setToolTip(f"Choose {self._entry.own}")
        self._open = button("Open in browser", lambda: reveal(self.saved))
        self._files = button("Show files", lambda: reveal(self.saved and self.saved.parent))
        self.figures_button = button("Figures", self._list_figures)
        self.figures_button.setToolTip("Copy a figure, or save it as PNG or SVG. A right click on one does the same")
        self._bar = QProgressBar()
        self.message = label("", "muted", wrap=True)
        self.report = ReportView()

        self._results = (self.figures_button, self._open, self._files)
        heading = column(label(self._entry.title, "title"), label(self._question(), "muted", wrap=True), gap=2)
        controls = row(self.run_button, self.quick, self._seed, self._own, STRETCH, *self._results)
        self.setLayout(column(heading, controls, self._bar, self.message, self.report, margin=PADDING + 4, gap=PADDING))
        self._own.setVisible(bool(self._entry.own))
        self._settle()

    def start(self, own: Path | None = None, out: Path | None = None) -> None:
        skipped: list[str] = []
        request = Request(self.quick.isChecked(), self._seed.value(), own)
        name, width, ratio = self._name, self.report.viewport().width(), self.devicePixelRatioF()

        def work(progress: Progress) -> tuple[Findings, Path, Sheet]:
            findings, skipped[:] = in_process(partial(run_listing_skips, name, request), progress)
            progress(1, 1)  # a cancelled run must not replace the last report
            return findings, findings.save(out or reports_folder()), Sheet.of(findings.report, width, ratio)

        def done(outcome: tuple[Findings, Path, Sheet]) -> None:
            self.findings, self.saved, sheet = outcome
            self.report.show_sheet(sheet)
            self._settle()
            if skipped:
                warn(self, "Some pictures were skipped.", skipped)

        if self._task:
            self._task.cancel()
        self._task = run_task(self, work, done, lambda problem: self._settle(problem, "warning"), self._advance)
        self._advance(0, 0)
        self._settle()

    def _question(self) -> str:
        return f"{self._entry.question} After {self._entry.paper}."

    def _run_or_cancel(self) -> None:
        if self._task and self._task.running:
            self._task.cancel()
            self._settle("Cancelled.")
        else:
            self.start()

    def _ask_for_own(self) -> None:
        ask_for(self, f"Choose {self._entry.own}", self.start, folder=self._name != "corners")

    def _list_figures(self) -> None:
        drop_down(self.figures_button, self.report.list_figures)

    def _advance(self, done: int, total: int) -> None:
        self._bar.setMaximum(total)
        self._bar.setValue(done)

    def _settle(self, message: str = "", role: str = "muted") -> None:
        running = bool(self._task and self._task.running)
        self.run_button.setText("Cancel" if running else "Run")
        self.run_button.setAccessibleName(self.run_button.text())
        self._bar.setVisible(running)
        self.report.setPlaceholderText("" if running else "Press Run, and the report appears here in a few seconds.")
        self.message.setText(message)
        self.message.setVisible(bool(message))
        set_role(self.message, role)
        for control in (self.quick, self._seed, self._own):
            control.setEnabled(not running)
        for control in self._results:
            control.setEnabled(self.saved is not None)
