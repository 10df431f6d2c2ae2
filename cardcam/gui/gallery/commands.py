"""The File and Edit menus: galleries, import and export, undo, and whatever is dropped or pasted."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QGuiApplication, QImage, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from cardcam.enrolling.exporting import export_gallery
from cardcam.enrolling.file_names import file_name
from cardcam.enrolling.layout import UNASKED, Reading
from cardcam.enrolling.questions import Question, open_question
from cardcam.enrolling.transfer import Imported, import_pictures
from cardcam.gallery.catalog.reading import TEXT_SUFFIXES
from cardcam.gallery.store import SUFFIX
from cardcam.gui.choices import choose_source, own_gallery
from cardcam.gui.dialogs import Waiting, ask, warn
from cardcam.gui.gallery import edits
from cardcam.gui.model_download import with_model
from cardcam.gui.open_gallery import Kept, unused_path
from cardcam.gui.session import Session
from cardcam.gui.tasks import run_task
from cardcam.gui.widgets import action, menu_text
from cardcam.sources.demo.source import READY_GALLERIES
from cardcam.sources.image_file import PICTURE_SUFFIXES
from cardcam.sources.video_format import VIDEO_SUFFIXES
from cardcam.wording import counted

_GALLERIES = f"cardcam galleries (*{SUFFIX})"
_Keys = QKeySequence.StandardKey


def local_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


class GalleryCommands(QObject):
    picture_given = Signal(QImage)
    """A dropped or pasted picture that has no file name to be called by."""

    def __init__(self, session: Session, window: QWidget, file_menu: QMenu, edit_menu: QMenu) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        file_menu.addAction(action(self, "New gallery…", self._new, _Keys.New))
        file_menu.addAction(action(self, "Open gallery…", self._open, _Keys.Open))
        self._recent = file_menu.addMenu("Recent galleries")
        self._recent.aboutToShow.connect(self._list_recent)
        ready = file_menu.addMenu("Original demo galleries")
        for path in READY_GALLERIES.values():
            ready.addAction(action(self, f"Demo {path.stem}", partial(session.keeper.open, path)))
        self._of_the_file = [
            action(self, "Save a copy…", self._save_copy),
            action(self, "Show in folder", self._reveal),
        ]
        file_menu.addActions(self._of_the_file)
        file_menu.addSeparator()
        file_menu.addAction(action(self, "Import pictures or zips…", self._choose_files, "Ctrl+I"))
        file_menu.addAction(action(self, "Import folder…", self._choose_folder, "Ctrl+Shift+I"))
        file_menu.addAction(action(self, "Import a catalog…", self._choose_catalogs))
        file_menu.addAction(action(self, "Merge another gallery in…", self._choose_gallery))
        file_menu.addAction(action(self, "Export to folders…", self._export, "Ctrl+E"))

        self._undo = action(self, "Undo", partial(edits.undo, session), _Keys.Undo)
        self._redo = action(self, "Redo", partial(edits.redo, session), _Keys.Redo)
        edit_menu.addActions([self._undo, self._redo])
        edit_menu.addSeparator()
        edit_menu.addAction(action(self, "Paste pictures", self._paste, _Keys.Paste))
        session.keeper.changed.connect(self._follow)
        self._follow()

    def receive(self, data: QMimeData, name: str | None = None) -> None:
        """A gallery is opened, a video played, and pictures are enrolled. The class `name` takes a video too."""
        paths = local_paths(data)
        if len(paths) == 1 and paths[0].suffix.lower() == SUFFIX:
            self._session.keeper.open(paths[0])
        elif len(paths) == 1 and paths[0].suffix.lower() in VIDEO_SUFFIXES and not name:
            choose_source(self._session, str(paths[0]))
        elif paths:
            self.import_paths(paths, name)
        elif data.hasImage():
            self.picture_given.emit(QImage(data.imageData()))
        else:
            self._session.told.emit("There is no picture to paste; copy a picture, or files or folders of them.")

    def import_paths(self, paths: Sequence[Path], name: str | None = None, reading: Reading = UNASKED) -> None:
        """Asks first, and again, until the folders can be read in only one way."""

        def go_on(question: Question | None) -> None:
            if question:
                answers = {text: partial(self.import_paths, paths, name, each) for text, each in question.answers}
                ask(self._window, question.text, answers)
            else:
                self._import(paths, name, reading)

        kept, waiting = self._session.keeper.kept, Waiting(self._window, "Looking through the folders…")
        enrolled = () if kept.is_demo else kept.gallery.names
        task = run_task(
            self,
            lambda _: None if name else open_question(paths, reading, enrolled),
            waiting.then(go_on),
            waiting.then(self._session.failed.emit),
        )
        waiting.watch(task)

    def _import(self, paths: Sequence[Path], name: str | None, reading: Reading) -> None:
        waiting = Waiting(self._window, "Enrolling pictures…")
        task = self._session.keeper.edit(
            lambda file, progress: import_pictures(file, paths, name, progress, **asdict(reading)),
            waiting.then(partial(self._report_import, partial(self._import, paths, name, reading))),
            waiting.then(self._session.failed.emit),
            waiting.report,
            instead_of_demo=own_gallery(self._session),
        )
        waiting.watch(task)

    def _report_import(self, again: Callable[[], object], imported: Imported) -> None:
        self._session.told.emit(f"{self._session.keeper.kept.title}: {imported}")
        remarks = imported.unmatched + imported.assumed + imported.skipped + imported.warnings
        tell = partial(warn, self._window, str(imported), remarks)
        if imported.needs_model:
            with_model(self._window, self._session, again, tell)
        elif remarks:
            tell()

    def _follow(self) -> None:
        kept = self._session.keeper.kept
        for command in self._of_the_file:
            command.setEnabled(kept.path is not None)
        for command, verb, title in ((self._undo, "Undo", kept.undo_title), (self._redo, "Redo", kept.redo_title)):
            command.setEnabled(title is not None)
            command.setText(f"{verb} {menu_text(title)}" if title else verb)
            command.setIconText(verb)

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in map(Path, self._session.settings.now.recent_galleries):
            text = menu_text(f"{Kept(path).title}  —  {path.parent}")
            self._recent.addAction(action(self._recent, text, partial(self._session.keeper.open, path)))

    def _new(self) -> None:
        quietly = QFileDialog.Option.DontConfirmOverwrite  # nothing is ever overwritten
        suggested = str(Path.home() / f"Gallery{SUFFIX}")
        if chosen := QFileDialog.getSaveFileName(self._window, "New gallery", suggested, _GALLERIES, "", quietly)[0]:
            path = Path(chosen.removesuffix(SUFFIX) + SUFFIX)
            if path.exists():
                self._session.failed.emit(f"{path} already exists; choose another name, or open it.")
            else:
                self._session.keeper.open(path, create=True)

    def _save_copy(self) -> None:
        session, quietly = self._session, QFileDialog.Option.DontConfirmOverwrite
        suggested = str(unused_path(Path.home() / f"{file_name(session.keeper.kept.title)} copy{SUFFIX}"))
        if chosen := QFileDialog.getSaveFileName(self._window, "Save a copy", suggested, _GALLERIES, "", quietly)[0]:
            path = Path(chosen.removesuffix(SUFFIX) + SUFFIX)
            session.keeper.save_copy(path, lambda _: session.told.emit(f"Saved a copy as {path}"))

    def _reveal(self) -> None:
        if path := self._session.keeper.kept.path:
            QDesktopServices.openUrl(QUrl.fromLocalFile(path.parent))
            self._session.told.emit(f"The gallery is {path}")

    def _choose_gallery(self) -> None:
        if chosen := QFileDialog.getOpenFileName(self._window, "Merge another gallery in", filter=_GALLERIES)[0]:
            self.import_paths([Path(chosen)])

    def _open(self) -> None:
        if chosen := QFileDialog.getOpenFileName(self._window, "Open gallery", filter=_GALLERIES)[0]:
            self._session.keeper.open(Path(chosen))

    def _choose_files(self) -> None:
        kinds = f"Pictures and zips (*.zip {' '.join(f'*{suffix}' for suffix in sorted(PICTURE_SUFFIXES))})"
        if chosen := QFileDialog.getOpenFileNames(self._window, "Import pictures or zips", filter=kinds)[0]:
            self.import_paths([Path(path) for path in chosen])

    def _choose_catalogs(self) -> None:
        kinds = f"Catalogs ({' '.join(f'*{suffix} *{suffix}.gz' for suffix in TEXT_SUFFIXES)})"
        if chosen := QFileDialog.getOpenFileNames(self._window, "Import a catalog", filter=kinds)[0]:
            self.import_paths([Path(path) for path in chosen])

    def _choose_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self._window, "Import folder"):
            self.import_paths([Path(chosen)])

    def _export(self) -> None:
        session, kept = self._session, self._session.keeper.kept
        if not (chosen := QFileDialog.getExistingDirectory(self._window, "Export into a new folder in…")):
            return
        folder = unused_path(Path(chosen) / file_name(kept.title))
        report = f"Exported {counted(len(kept.gallery.classes), 'class')} to {folder}."
        waiting = Waiting(self._window, "Exporting…")
        task = run_task(
            self,
            lambda progress: export_gallery(kept.gallery, folder, progress),
            waiting.then(lambda _: session.told.emit(report)),
            waiting.then(session.failed.emit),
            waiting.report,
        )
        waiting.watch(task)

    def _paste(self) -> None:
        self.receive(QGuiApplication.clipboard().mimeData() or QMimeData())
