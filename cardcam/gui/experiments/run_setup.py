"""Before the shooting starts: which cards, or which earlier run."""

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QStringListModel, Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QListView, QListWidget

from cardcam.gallery.model import Gallery
from cardcam.gui.choices import choose_source
from cardcam.gui.experiments.files import ask_for
from cardcam.gui.session import Session
from cardcam.gui.tasks import Task, run_task
from cardcam.gui.widgets import PADDING, STRETCH, Panel, button, column, label, row, set_role
from cardcam.sources.demo.art import DECK_NAMES, PICTURE_NAMES
from cardcam.teaching.experiments.card_run.folder import CardRun, runs_folder, saved_runs
from cardcam.teaching.experiments.card_run.shots import CARDS, TAKES, slots
from cardcam.teaching.experiments.card_run.symmetry import SYMMETRIC_BELOW, asymmetries, symmetry_warning
from cardcam.wording import counted

INTRODUCTION = (
    f"Repeat the paper's playing-card experiment: {CARDS} cards shot sharp, then {TAKES} smeared and {TAKES} defocused "
    "shots of each. Stand the camera above something dark. cardcam asks for each shot and takes it when it is right. "
    "With the demo as the source, the simulated table does the work."
)
NUMBERED = tuple(f"Card {number}" for number in range(1, CARDS + 1))


class RunSetup(Panel):
    chosen = Signal(CardRun)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.cards: tuple[str, ...] = ()
        self._asymmetry: dict[str, float] = {}
        self._listed: tuple[str, ...] = ()
        self._own_set = False
        """Whether the list holds the picture cards or the numbered ones, and not the gallery's."""
        self._measured: Gallery | None = None
        self._measuring: Task | None = None
        self._runs: list[CardRun] = []

        self._model = QStringListModel(self)
        self.classes = QListView(uniformItemSizes=True)
        self.classes.setSelectionMode(QListView.SelectionMode.MultiSelection)
        self.classes.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.classes.setModel(self._model)
        self.runs = QListWidget()
        for view, name in ((self.classes, "The cards"), (self.runs, "Earlier runs")):
            view.setAccessibleName(name)
            view.setProperty("role", "sections")
            view.ensurePolished()
            view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._choice, self.warning = label(wrap=True), label(role="warning", wrap=True)
        self.best_button = button("The gallery's ten most asymmetric", self._choose_best)
        self.pictures_button = button("The demo's picture cards", lambda: self._choose_set(PICTURE_NAMES))
        self.pictures_button.setToolTip("For a camera, print them with Present ▸ Print demo cards")
        self._numbered = button("Any ten cards", lambda: self._choose_set(NUMBERED))
        self._numbered.setToolTip("Cards that are not in the gallery, numbered as you show them")
        self.start_button = button("Start", self._start, "primary")
        self.resume_button = button("Open", self._resume)
        self._lay_out()
        self._list_runs([])

        self.classes.selectionModel().selectionChanged.connect(self._take_selection)
        self.runs.itemDoubleClicked.connect(self._resume)
        session.gallery_changed.connect(self._measure)
        session.feed.changed.connect(self._review)

    def showEvent(self, event: QShowEvent) -> None:
        self._measure()
        self._review()
        run_task(self, lambda _: saved_runs(), self._list_runs, self._session.failed.emit)

    def hideEvent(self, event: QHideEvent) -> None:
        """A large gallery takes minutes. What is measured so far stays in the feature cache."""
        if self._measuring and self._measuring.running:
            self._measuring.cancel()
            self._measured = None

    def _lay_out(self) -> None:
        suggestions = row(self.best_button, self.pictures_button, self._numbered, STRETCH)
        listed = Panel(column(self.classes, margin=4))
        new = column(label("Choose the cards", "heading"), suggestions, listed, self._choice, self.warning)
        new.setStretchFactor(listed, 1)
        new.addLayout(row(self.start_button, STRETCH))
        others = row(self.resume_button, button("Open a folder…", self._ask_for_run), STRETCH)
        self._no_runs = label("Shots are saved as they are taken, and runs will be listed here.", "muted", wrap=True)
        self._run_list = Panel(column(self.runs, margin=4))
        earlier = column(label("Or resume a run", "heading"), self._no_runs, self._run_list, others)
        earlier.setStretchFactor(self._run_list, 1)
        earlier.addStretch()
        both = row(new, earlier, gap=2 * PADDING)
        both.setStretch(0, 2)
        both.setStretch(1, 1)
        heading = column(label("With your own cards", "title"), label(INTRODUCTION, "muted", wrap=True), gap=2)
        self.setLayout(column(heading, both, margin=PADDING + 4, gap=PADDING))

    def _measure(self) -> None:
        gallery = self._session.gallery
        if self.isVisible() and gallery is not self._measured:
            if self._measuring:
                self._measuring.cancel()
            self._measured, self.cards = gallery, self.cards if self._own_set else ()
            self._measuring = run_task(
                self, lambda progress: asymmetries(gallery, progress), self._list_classes, self._session.failed.emit
            )
            self._review()

    def _list_classes(self, asymmetry: dict[str, float]) -> None:
        self._asymmetry = asymmetry
        if self._own_set:
            self._review()
        else:
            self._choose_best()

    def _list_runs(self, runs: list[CardRun]) -> None:
        self._runs = runs
        self.runs.clear()
        for run in runs:
            self.runs.addItem(f"{run.folder.name}\n{len(run.shots)} of {len(run.slots)} shots{', demo' * run.demo}")
        self.runs.setCurrentRow(0)
        self.resume_button.setVisible(bool(runs))
        self._run_list.setVisible(bool(runs))
        self._no_runs.setVisible(not runs)

    def _choose_best(self) -> None:
        self._own_set = False
        self._list_cards(tuple(self._asymmetry))

    def _choose_set(self, cards: tuple[str, ...]) -> None:
        self._own_set = True
        self._list_cards(cards)

    def _list_cards(self, names: tuple[str, ...]) -> None:
        """The first ten are chosen."""
        self._listed = names
        self._model.setStringList(
            [name + "   (symmetric)" * (self._asymmetry.get(name, 1) < SYMMETRIC_BELOW) for name in names]
        )
        first = QItemSelection(self._model.index(0), self._model.index(min(len(names), CARDS) - 1))
        self.classes.selectionModel().select(first, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.classes.scrollToTop()
        self._take_selection()

    def _take_selection(self) -> None:
        self.cards = tuple(self._listed[index] for index in sorted(i.row() for i in self.classes.selectedIndexes()))
        self._review()

    def _review(self) -> None:
        demo, count = self._session.feed.is_demo, len(self.cards)
        obstacle = None
        if not count and self._measuring and self._measuring.running:
            obstacle = "Measuring how symmetric the gallery's cards are…"
        elif not 2 <= count <= CARDS:
            obstacle = f"Choose 2 to {CARDS} cards; the paper used {CARDS}."
        elif demo and not set(self.cards) <= {*DECK_NAMES, *PICTURE_NAMES}:
            obstacle = "The demo can show only its own cards; choose those, or switch to your camera."
        listed = f"{counted(count, 'card')}, {len(slots(count))} shots: {', '.join(self.cards[:CARDS])}"
        self._choice.setText(obstacle or listed)
        set_role(self._choice, "muted" if obstacle else "")
        self.start_button.setEnabled(obstacle is None)
        self.best_button.setEnabled(len(self._asymmetry) > 1)
        self._numbered.setEnabled(not demo)

        warning = None if obstacle else symmetry_warning({n: self._asymmetry.get(n, 1) for n in self.cards})
        best = set(self.cards) == set(list(self._asymmetry)[:CARDS])
        instead = (
            "the demo's picture cards" if best else "the gallery's ten most asymmetric or the demo's picture cards"
        )
        self.warning.setText(f"{warning} Try {instead}." if warning else "")
        self.warning.setVisible(bool(warning))

    def _start(self) -> None:
        cards, demo = self.cards, self._session.feed.is_demo
        self.start_button.setEnabled(False)
        run_task(self, lambda _: CardRun.create(cards, demo=demo), self._open, self._refuse)

    def _resume(self) -> None:
        self._open(self._runs[self.runs.currentRow()])

    def _ask_for_run(self) -> None:
        ask_for(
            self,
            "Choose the folder of a run",
            lambda folder: run_task(self, lambda _: CardRun.open(folder), self._open, self._refuse),
            folder=True,
            start=str(runs_folder()),
        )

    def _open(self, run: CardRun) -> None:
        if run.demo and run.next_slot and not self._session.feed.is_demo:
            choose_source(self._session, "demo:pictures")
        self._session.set_frozen(False)
        self.chosen.emit(run)

    def _refuse(self, problem: str) -> None:
        self._review()
        self._session.failed.emit(problem)
