"""The Live page: the picture, its controls and the gallery strip, with the answer beside them."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from cardcam.gui.announcer import Announcer
from cardcam.gui.enroll.commands import EnrollCommands
from cardcam.gui.enroll.guide import Guide
from cardcam.gui.enroll.hands_free import HandsFreePanel
from cardcam.gui.enroll.naming import NamingPanel
from cardcam.gui.live.answer import AnswerPanel
from cardcam.gui.live.side import SidePanel
from cardcam.gui.live.stage import Held, Stage
from cardcam.gui.live.strip import Strip
from cardcam.gui.live.zones import ZoneCommands
from cardcam.gui.model_download import ModelOffer
from cardcam.gui.overlays import Overlay
from cardcam.gui.session import Session
from cardcam.gui.source.camera_controls import CameraControls
from cardcam.gui.source.transport import Transport
from cardcam.gui.tally.panel import TallyPanel
from cardcam.gui.widgets import PADDING, ElidedLabel, Panel, action, action_button, column, row, tabbed, tooltip_text

WHAT_TO_TRY = "This table is simulated. To try your own card or mug: press Use my camera, show it, and press Space."
NO_MODEL = "This gallery has solid things. They are named once their model is downloaded; cards are named already."


class LivePage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.stage, self.transport, self.strip = Stage(session), Transport(session), Strip(session)
        self.side = SidePanel()
        self.enrolling = EnrollCommands(session, self.side)
        self.answer = AnswerPanel(session, self.enrolling.correct)
        self.announcer = Announcer(session)
        self.tally = TallyPanel(session, self.announcer)
        self.tabs, both = tabbed("Beside the picture", {"Answer": self.answer, "Tally": self.tally})
        self.side.set_resident(both)
        self.hint = ElidedLabel(WHAT_TO_TRY, "hint")
        self.offer = ModelOffer(session, NO_MODEL)

        self.region = action(self, "Region of interest", self._toggle_region, "R", checked=False)
        self.zones = ZoneCommands(self, session, self._pick_zone)
        self.stage.zone_picked.connect(self.zones.name)
        self.mirror = action(self, "Mirror preview", session.set_mirrored, "M", checked=False)
        self.camera_controls = action(self, "Camera controls…", self._show_camera_controls, "Ctrl+K")
        self.guide = action(self, "Set up my camera…", lambda: self.side.host(Guide(session)))
        controls = row(
            self.transport,
            action_button(self.region, "flat", icon="region"),
            action_button(self.mirror, "flat", icon="mirror"),
            camera_button := action_button(self.camera_controls, "flat", icon="sliders"),
            side_button := action_button(self.enrolling.another_side.add, text="Another side"),
            turn_button := action_button(self.enrolling.turn),
            action_button(self.enrolling.hands_free, text="Hands-free…"),
            action_button(self.enrolling.enroll_all, text="Enroll all"),
            action_button(self.enrolling.enroll, "primary", text="Enroll"),
            gap=6,
        )
        controls.setStretch(0, 1)
        self.camera_controls.enabledChanged.connect(camera_button.setVisible)
        self._side_button, self._turn_button = side_button, turn_button
        add = self.enrolling.another_side.add
        add.changed.connect(lambda: side_button.setToolTip(tooltip_text(f"{add.iconText()} (A)")))
        main = QWidget()
        main.setLayout(
            parts := column(self.hint, self.offer, self.stage, controls, Panel(column(self.strip, margin=4)))
        )
        parts.setStretchFactor(self.stage, 1)
        self._splitter = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=PADDING)
        self._splitter.addWidget(main)
        self._splitter.addWidget(self.side)
        self._splitter.setStretchFactor(0, 1)
        self._splitter.setSizes([1, session.settings.now.side_width])
        self.setLayout(column(self._splitter, margin=PADDING))
        self.setFocusProxy(self.stage)

        self._splitter.splitterMoved.connect(self._remember_width)
        self.strip.snapshot_wanted.connect(self.enrolling.add_snapshot)
        self.side.changed.connect(self._follow_guest)
        self.stage.region_picked.connect(self._follow_guest)
        self.stage.boxed.connect(self.enrolling.take_box)
        self.stage.pointed.connect(self.enrolling.take_click)
        self.stage.clicked.connect(self._return_keys_to_run)
        self.tally.wanted.connect(self._show_tally)
        self.tally.counter.changed.connect(self._follow_tally)
        session.updated.connect(self._follow_session)
        self._follow_session()

    def _show_tally(self) -> None:
        self.tabs.setCurrentIndex(1)
        self.side.wanted.emit()

    def _follow_tally(self) -> None:
        counter = self.tally.counter
        self.tabs.setTabText(1, "● " * counter.on + "Tally" + f" ({counter.tally.total:,})" * bool(counter.tally.total))

    def _remember_width(self) -> None:
        self._session.settings.remember(side_width=self.side.width())

    def _show_camera_controls(self) -> None:
        controls = self.findChild(CameraControls) or CameraControls(self._session.feed, self)
        corner = self.strip.mapToGlobal(self.strip.rect().bottomLeft())  # clear of the object and the plot
        controls.move(corner.x(), corner.y() - controls.sizeHint().height())
        controls.show()

    def _toggle_region(self, wanted: bool) -> None:
        self.stage.pick_region(wanted)
        if wanted:
            self.side.wanted.emit()
            self._session.told.emit("Drag a box on the picture around the place where objects will be.")
        else:
            self._session.set_region(None)

    def _pick_zone(self, picking: bool) -> None:
        self.stage.pick_zone(picking)
        self.side.wanted.emit()

    def _follow_session(self) -> None:
        self.region.setChecked(self._session.region is not None or self.stage.picking_region)
        self.mirror.setChecked(self._session.mirrored)
        remembered = self._session.settings.now
        self.hint.setVisible(self._session.feed.is_demo and not (remembered.camera or remembered.own_gallery))
        self.camera_controls.setEnabled(self._session.feed.is_camera)
        if recognizer := self._session.recognizer:
            self.offer.setVisible(recognizer.model_missing is not None)
        self._turn_button.setVisible(not self._session.feed.length)  # a file's slider needs the room
        self._side_button.setVisible(bool(self.enrolling.another_side.name))

    def _follow_guest(self) -> None:
        guest = self.side.guest
        self.stage.pick_region(isinstance(guest, Guide))
        naming = isinstance(guest, NamingPanel)
        # While a name is typed, a click or a drag on the picture leaves the keyboard with the name.
        self.stage.setFocusPolicy(Qt.FocusPolicy.TabFocus if naming else Qt.FocusPolicy.StrongFocus)
        self.stage.takes_boxes = guest is None or (isinstance(guest, NamingPanel) and len(guest.entries) == 1)
        if isinstance(guest, NamingPanel):
            guest.changed.connect(self._show_capture, Qt.ConnectionType.UniqueConnection)
        self._show_capture()
        if self.isVisible():
            (guest or self.stage).setFocus()

    def _show_capture(self) -> None:
        """While one object is named, the big picture is the one that it was captured from."""
        guest = self.side.guest
        if not (isinstance(guest, NamingPanel) and len(guest.entries) == 1):
            self.stage.hold(None)
        elif shot := (entry := guest.entries[0]).shot:
            outline = Overlay(shot.found.outline, entry.field.text().strip(), named=not entry.pane.offered)
            self.stage.hold(Held(shot.picture, outline, guest.candidates[0].pasted))

    def _return_keys_to_run(self) -> None:
        if isinstance(self.side.guest, HandsFreePanel):
            self.side.guest.setFocus()
