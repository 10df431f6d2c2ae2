"""Registration: two pictures of one scene, their matches, the aligned picture and the difference."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent, QDragEnterEvent, QDropEvent, QFontDatabase
from PySide6.QtWidgets import QGridLayout, QProgressBar, QWidget

from cardcam.gui.experiments.files import ask_for
from cardcam.gui.figure_menu import Exportable, add_exports, popup
from cardcam.gui.open_gallery import unused_path
from cardcam.gui.picture import PictureView
from cardcam.gui.session import Session
from cardcam.gui.tasks import Task, run_task
from cardcam.gui.widgets import GAP, PADDING, STRETCH, ElidedLabel, Panel, button, column, label, row, set_role
from cardcam.imaging.arrays import Picture
from cardcam.sources.image_file import read_picture
from cardcam.teaching.experiments.figure import Figure
from cardcam.teaching.experiments.registration import Registered, example_pair

ROLES = ("Reference", "Moved")
SIDE_WIDTH = 290  # pixels
SLIDE_WIDTH = 960  # CSS pixels
METHOD = "Corners are matched by moment invariants, learned from degraded copies."


class RegisterPage(QWidget):
    """Starts on a generated example. The first picture of the user's own replaces both of its pictures."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.result: Registered | None = None
        self._session = session
        self._task: Task | None = None
        self._example = True
        self.inputs = [PictureView(f"{role} picture") for role in ROLES]
        self._names = [ElidedLabel(role="muted") for _ in ROLES]
        self.outputs = {name: PictureView(name) for name in ("Matches", "Aligned", "Difference")}
        self.message, self._matrix = label(wrap=True), label(role="muted")
        self._matrix.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._matrix.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._matrix.setToolTip("The matrix that maps reference pixels (x, y, 1) to the moved picture")
        self._bar = QProgressBar()
        self._save = button("Save…", lambda: ask_for(self, "Save the pictures and a report in", self.save, folder=True))
        self._lay_out()
        self._show(None, METHOD)
        run_task(self, lambda _: example_pair(), self._take_example)

    def open_picture(self, index: int, path: Path) -> None:
        run_task(self, lambda _: read_picture(path), partial(self._take, index, path.name), self._session.failed.emit)

    def save(self, folder: Path) -> None:
        if result := self.result:
            told, failed = self._session.told.emit, self._session.failed.emit
            place = unused_path(folder / "Registration")
            run_task(self, lambda _: result.save(place), lambda page: told(f"Saved {page}"), failed)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        view = self.childAt(event.pos())
        if isinstance(view, PictureView) and view.picture is not None:
            figure = Exportable.of(Figure.of(view.picture, view.accessibleName(), SLIDE_WIDTH))
            popup(self, event.globalPos(), lambda menu: add_exports(menu, self, figure))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        """Two files are the pair. One goes where it is dropped, or else where a picture is missing."""
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        under = self.childAt(event.position().toPoint())
        missing = int(not self._example and self.inputs[0].picture is not None)
        first = next((index for index, view in enumerate(self.inputs) if view is under), missing)
        for index, path in enumerate(paths[:2], first if len(paths) == 1 else 0):
            self.open_picture(index, path)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _lay_out(self) -> None:
        side = column(margin=PADDING)
        for index, role in enumerate(ROLES):
            chosen = partial(self.open_picture, index)
            ask = partial(ask_for, self, f"Choose the {role.lower()} picture", chosen, folder=False)
            side.addLayout(heading := row(label(role, "heading"), self._names[index]))
            heading.setStretch(1, 1)
            side.addWidget(self.inputs[index], 1)
            side.addLayout(row(button("Choose…", ask), button("Use the live frame", partial(self._take_frame, index))))
            self.inputs[index].placeholder = "Choose a picture, or drop one here."
        pictures = QGridLayout()
        pictures.setSpacing(GAP)
        places = (0, 0, 1, 2), (1, 0, 1, 1), (1, 1, 1, 1)
        for (name, view), place in zip(self.outputs.items(), places, strict=True):
            pictures.addLayout(column(label(name, "heading"), view, gap=4), *place)
        footer = row(self.message, STRETCH, self._matrix, self._save, gap=PADDING)
        footer.setStretch(0, 100)
        inputs = Panel(side)
        inputs.setFixedWidth(SIDE_WIDTH)
        results = column(pictures, self._bar, footer, margin=PADDING)
        results.setStretch(0, 1)
        self.setLayout(row(inputs, Panel(results), gap=PADDING))

    def _take_example(self, pair: tuple[Picture, Picture]) -> None:
        if self._example:
            for index, picture in enumerate(pair):
                self._put(index, "a generated example", picture)
            self._register()

    def _take_frame(self, index: int) -> None:
        if frame := self._session.frame:
            self._take(index, self._session.feed.title, frame.picture)
        else:
            self._session.failed.emit("There is no live frame; choose a source first.")

    def _take(self, index: int, name: str, picture: Picture) -> None:
        if self._example:
            self._example = False
            self._put(1 - index, "", None)
        self._put(index, name, picture)
        self._register()

    def _put(self, index: int, name: str, picture: Picture | None) -> None:
        self._names[index].setText(name)
        self.inputs[index].show_picture(picture)

    def _register(self) -> None:
        if self._task:
            self._task.cancel()
        reference, moved = (view.picture for view in self.inputs)
        if reference is None or moved is None:
            self._show(None, "Choose the other picture.")
            return
        self._task = run_task(
            self,
            partial(Registered.of, reference, moved),
            lambda result: self._show(result, result.summary),
            lambda problem: self._show(None, problem, "warning"),
            self._advance,
        )
        self._advance(0, 0)
        self._show(None, METHOD)

    def _advance(self, done: int, total: int) -> None:
        self._bar.setMaximum(total)
        self._bar.setValue(done)

    def _show(self, result: Registered | None, message: str, role: str = "") -> None:
        self.result = result
        pictures = (result.matches, result.aligned, result.difference) if result else (None, None, None)
        for view, picture in zip(self.outputs.values(), pictures, strict=True):
            view.show_picture(picture)
        self.message.setText(message)
        set_role(self.message, role)
        matrix = result.registration.matrix if result else ()
        lines = [f"{x:z10.6f}{y:z11.6f}{shift:z9.2f}" for x, y, shift in matrix]
        self._matrix.setText("\n".join([" Matrix, reference to moved", *lines]) if lines else 3 * "\n")
        self._bar.setVisible(bool(self._task and self._task.running))
        self._save.setEnabled(result is not None)
