"""The Experiments page: a list of the experiments, and the chosen one."""

from PySide6.QtWidgets import QListWidget, QStackedWidget, QWidget

from cardcam.gui.experiments.experiment_pane import ExperimentPane
from cardcam.gui.experiments.register_page import RegisterPage
from cardcam.gui.experiments.run_setup import RunSetup
from cardcam.gui.experiments.shooting import Shooting
from cardcam.gui.session import Session
from cardcam.gui.widgets import PADDING, Panel, column, row
from cardcam.teaching.experiments.card_run.folder import CardRun
from cardcam.teaching.experiments.catalog import EXPERIMENTS

OWN_CARDS = "With your own cards"
REGISTER = "Register two pictures"
LIST_WIDTH = 190  # pixels


class ExperimentsPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.panes: dict[str, ExperimentPane] = {}
        self.setup = RunSetup(session)
        self.shooting: Shooting | None = None
        self.register: RegisterPage | None = None
        self._stack = QStackedWidget()
        self._stack.addWidget(self.setup)
        self._names = [OWN_CARDS, *EXPERIMENTS, REGISTER]
        self._list = QListWidget()
        self._list.setProperty("role", "sections")
        self._list.setAccessibleName("Experiments")
        self._list.ensurePolished()  # or the rows are laid out without their padding
        self._list.addItems([OWN_CARDS, *(entry.title for entry in EXPERIMENTS.values()), REGISTER])
        side = Panel(column(self._list, margin=6))
        side.setFixedWidth(LIST_WIDTH)
        self.setLayout(row(side, self._stack, margin=PADDING, gap=PADDING))
        self._list.currentRowChanged.connect(self._show_row)
        self.setup.chosen.connect(self._open_run)
        self.choose(OWN_CARDS)

    def choose(self, name: str) -> None:
        """One of `EXPERIMENTS`, `OWN_CARDS` or `REGISTER`."""
        self._list.setCurrentRow(self._names.index(name))

    def _show_row(self, index: int) -> None:
        name = self._names[index]
        if name in EXPERIMENTS and name not in self.panes:
            self.panes[name] = ExperimentPane(name)
            self._stack.addWidget(self.panes[name])
        if name == REGISTER and not self.register:
            self.register = RegisterPage(self._session)
            self._stack.addWidget(self.register)
        other = self.register if name == REGISTER else self.shooting
        self._stack.setCurrentWidget(self.panes.get(name) or other or self.setup)

    def _open_run(self, run: CardRun) -> None:
        self.shooting = Shooting(self._session, run)
        self.shooting.left.connect(self._leave_run)
        self.shooting.scored.connect(self._score)
        self._stack.addWidget(self.shooting)
        self._show_row(self._list.currentRow())

    def _leave_run(self) -> None:
        if self.shooting:
            self._stack.setCurrentWidget(self.setup)
            self.shooting.deleteLater()
        self.shooting = None

    def _score(self, run: CardRun) -> None:
        self.choose("cards")
        self.panes["cards"].start(run.folder, out=run.folder)
