"""The Gallery page: every class, a search, each class's snapshots and fields, and the pairs most easily confused."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from cardcam.gui import theme
from cardcam.gui.gallery import edits
from cardcam.gui.gallery.class_list import ClassList
from cardcam.gui.gallery.confusions import Confusions
from cardcam.gui.gallery.fields import FieldsPanel
from cardcam.gui.gallery.snapshots import SnapshotsPanel
from cardcam.gui.session import Session
from cardcam.gui.widgets import INDENT, PADDING, ElidedLabel, Panel, button, column, row, tabbed
from cardcam.wording import counted

TILE = QSize(92, 128)
DROP_HINT = "Drop pictures, folders, zips or a catalog here. Pictures dropped on a class join it."
SIDE_WIDTH = 360  # pixels


class GalleryPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.classes = ClassList(session, TILE, wrap=True)
        self.snapshots, self.confusions = SnapshotsPanel(session), Confusions(session)
        self.fields = FieldsPanel(session)
        self.tabs, below = tabbed("Beside the classes", {"Fields": self.fields, "Easily confused": self.confusions})
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search classes")
        self.search.addAction(theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.setFixedWidth(170)
        self._title, self._count = ElidedLabel(role="title"), ElidedLabel(role="muted")
        self._rename = button("Rename", self.classes.rename_current)
        self._delete = button("Delete", self.classes.delete_selected)
        self._rearrange = button(f"{INDENT}Rearrange", role="menu")
        self.rearranging = QMenu(self)
        self.rearranging.aboutToShow.connect(self._offer_rearranging)
        self._rearrange.setMenu(self.rearranging)
        self._undo = button("Undo", lambda: edits.undo(session))
        self._redo = button("Redo", lambda: edits.redo(session))

        buttons = self._undo, self._redo, self._rename, self._rearrange, self._delete
        top = row(column(self._title, self._count, gap=0), *buttons, self.search)
        top.setStretch(0, 1)
        side = column(self.snapshots, lower := Panel(column(below)), gap=PADDING)
        side.setStretch(1, 1)
        for panel in (self.snapshots, lower):
            panel.setFixedWidth(SIDE_WIDTH)
        self.setLayout(
            row(
                Panel(column(top, self.classes, ElidedLabel(DROP_HINT, "muted"), margin=PADDING)),
                side,
                margin=PADDING,
                gap=PADDING,
            )
        )
        self.setFocusProxy(self.classes)
        self.addActions(self.snapshots.turning.actions())

        self.search.textChanged.connect(self.classes.search)
        self.search.textChanged.connect(self._follow)
        self.classes.selectionModel().selectionChanged.connect(self._follow)
        self.confusions.chosen.connect(self.snapshots.show_classes)
        session.keeper.changed.connect(self._follow)
        find = QShortcut(QKeySequence.StandardKey.Find, self, context=Qt.ShortcutContext.WindowShortcut)
        find.activated.connect(self.search.setFocus)
        self._follow()

    def _offer_rearranging(self) -> None:
        self.rearranging.clear()
        self.classes.offer_rearranging(self.rearranging)

    def _follow(self) -> None:
        kept, classes = self._session.keeper.kept, self.classes
        if classes.current_name is None and classes.captions:
            classes.make_current(0)
        self._title.setText(kept.title)
        self._count.setText(
            f"{counted(len(kept.gallery.classes), 'class')}, {counted(len(kept.gallery.snapshots), 'snapshot')}"
        )
        self._undo.setEnabled(kept.undo_title is not None)
        self._redo.setEnabled(kept.redo_title is not None)
        self._rename.setEnabled(classes.current_name is not None)
        self._delete.setEnabled(classes.selectionModel().hasSelection())
        self.snapshots.show_classes(*filter(None, [classes.current_name]))
        self.fields.show_class(classes.current_name)
