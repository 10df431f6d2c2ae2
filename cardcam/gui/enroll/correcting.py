"""This is actually…, for an object that has a name: the snapshots that gave it that name go to the right class."""

from PySide6.QtCore import Qt

from cardcam.enrolling.correcting import snapshots_showing
from cardcam.enrolling.frame_subject import Located
from cardcam.gallery.model import GalleryClass, Snapshot
from cardcam.gallery.portrait import portrait
from cardcam.gui.enroll.naming import NamingPanel
from cardcam.gui.enroll.shot_view import ShotView
from cardcam.gui.enroll.shots import Candidate, Shot
from cardcam.gui.gallery import edits
from cardcam.gui.session import Session
from cardcam.gui.tasks import run_task
from cardcam.gui.widgets import STRETCH, check_box, column, label, row
from cardcam.imaging.arrays import Picture
from cardcam.progress import Progress

TITLE = "This is actually…"


class CorrectingPanel(NamingPanel):
    def __init__(self, session: Session, candidate: Candidate, wrong: GalleryClass, *, own: bool) -> None:
        super().__init__(session, TITLE, [candidate], own=own)
        self._wrong = wrong
        self._misnamed: list[Snapshot] = []
        self._view = ShotView(72, 100)
        self.moving = check_box("Move it to the right name", True)
        self.moving.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # Enter must still reach the name
        self.moving.hide()
        self._note = label(role="muted", wrap=True)
        self.body.insertLayout(1, row(self._view, column(self._note, self.moving, STRETCH, gap=4)))

    def _take(self, shots: list[tuple[Located, Shot]]) -> None:
        wrong, [(_, shot)] = self._wrong, shots

        def search(progress: Progress) -> tuple[list[Snapshot], Picture | None]:
            misnamed = snapshots_showing(wrong, shot.picture, shot.found, progress)
            return misnamed, portrait(misnamed[0]) if misnamed else None

        run_task(self, search, lambda outcome: self._offer(shots, *outcome), self._fail)

    def _offer(self, shots: list[tuple[Located, Shot]], misnamed: list[Snapshot], picture: Picture | None) -> None:
        self._misnamed = misnamed
        self._view.show_picture(picture)
        self.moving.setVisible(bool(misnamed))
        if misnamed:
            self._note.setText(f"This is enrolled as {self._wrong.name}. If it only looks alike, clear the box.")
        super()._take(shots)

    def _store(self, snapshots: list[tuple[str, Snapshot]]) -> None:
        name = snapshots[0][0]
        if self._misnamed and self.moving.isChecked() and name != self._wrong.name:
            edits.move_snapshots(self._session, self._wrong.name, self._misnamed, name)
        else:
            super()._store(snapshots)
