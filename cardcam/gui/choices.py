"""Which gallery goes with which source, and what is remembered of both."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject

from cardcam.errors import CardcamError
from cardcam.gui.open_gallery import copies_folder, default_gallery, is_demo_gallery
from cardcam.gui.session import Session
from cardcam.gui.tasks import post
from cardcam.recognition.zones import Zones, parse_zones
from cardcam.sources.addresses import public_name, scheme_of
from cardcam.sources.demo.source import READY_GALLERIES
from cardcam.sources.opening import CAMERA_PREFIX

MAX_RECENT = 8


def start(session: Session, gallery: Path | None = None, source: str | None = None, zones: Zones | None = None) -> None:
    """Open what the command line names, and otherwise what was open last time."""
    remembered = session.settings.now
    with suppress(CardcamError):  # the settings may have been edited
        session.set_zones(zones or parse_zones(map(str, remembered.zones)))
    is_own = False
    if gallery and str(gallery) in READY_GALLERIES and not gallery.is_file():
        _open_demo_gallery(session, str(gallery))
    elif gallery:
        session.keeper.open(gallery, create=True)
        is_own = not is_demo_gallery(gallery.absolute())
    elif source is None and remembered.gallery:
        _reopen(session, Path(remembered.gallery))
        is_own = not is_demo_gallery(Path(remembered.gallery))
    elif (demo := source or remembered.source) in READY_GALLERIES:
        _open_demo_gallery(session, demo)
    else:
        open_own_gallery(session)
    if is_own and source is None and remembered.source in READY_GALLERIES:
        return  # everything on the demo's table would be unknown
    if spec := source or remembered.source:
        _open(session, spec)
    else:
        post(session, lambda: session.told.emit("The last stream's address was not saved: it may hold a password."))


def choose_source(session: Session, spec: str) -> None:
    """A demo brings its own gallery. Leaving it for a camera or stream brings back the user's."""
    path = session.keeper.kept.path
    live = spec.startswith(CAMERA_PREFIX) or scheme_of(spec)
    if spec in READY_GALLERIES:
        _open_demo_gallery(session, spec)
    elif live and (path is None or (is_demo_gallery(path) and not session.feed.is_camera)):
        open_own_gallery(session)
    _open(session, spec)


def own_gallery(session: Session) -> Path:
    """The last one that was not a demo's. Whatever is enrolled from the user's own sources goes there."""
    return Path(session.settings.now.own_gallery or default_gallery())


def open_own_gallery(session: Session) -> None:
    _reopen(session, own_gallery(session))


def _reopen(session: Session, path: Path) -> None:
    def fall_back(problem: str) -> None:
        session.failed.emit(problem)
        if path != default_gallery():
            _reopen(session, default_gallery())

    session.keeper.open(path, create=path == default_gallery(), failed=fall_back)


def _open_demo_gallery(session: Session, spec: str) -> None:
    copy = copies_folder() / READY_GALLERIES[spec].name
    session.keeper.open(copy if copy.exists() else READY_GALLERIES[spec])


def _open(session: Session, spec: str) -> None:
    remembered = session.settings.now
    is_camera = spec.startswith(CAMERA_PREFIX)
    if not (is_camera or spec in READY_GALLERIES or scheme_of(spec)) and spec == public_name(spec):
        spec = str(Path(spec).absolute())  # the next run may start in another folder
    session.feed.open(spec)
    session.set_mirrored(is_camera and remembered.mirror)
    match remembered.region:
        case [float(left), float(top), float(width), float(height)] if spec == remembered.camera:
            session.set_region((left, top, width, height))
        case _:
            session.set_region(None)


class Memory(QObject):
    """Notes in the settings each gallery that is opened, and each source once it has given a picture."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._path = session.keeper.kept.path
        session.keeper.changed.connect(self._note_gallery)
        session.keeper.changed.connect(self._leave_demo)
        session.updated.connect(self._note_source)
        self._note_gallery()

    def _note_gallery(self) -> None:
        settings, path = self._session.settings, self._session.keeper.kept.path
        if path is None or str(path) == settings.now.gallery:
            return
        others = [each for each in settings.now.recent_galleries if each != str(path)]
        own = settings.now.own_gallery if is_demo_gallery(path) else str(path)
        settings.remember(gallery=str(path), own_gallery=own, recent_galleries=[str(path), *others][:MAX_RECENT])

    def _leave_demo(self) -> None:
        """Another gallery knows none of the demo's cards. An empty one may be about to learn them."""
        feed, kept, before = self._session.feed, self._session.keeper.kept, self._path
        self._path = kept.path
        if before not in (None, kept.path) and feed.is_demo and kept.gallery.classes and not kept.is_demo:
            feed.show_nothing()

    def _note_source(self) -> None:
        session = self._session
        if session.frame is None:
            return
        session.settings.remember(source=session.feed.spec if session.feed.can_reopen else "")
        if session.feed.is_camera:
            region = list(session.region or ())
            session.settings.remember(camera=session.feed.spec, region=region, mirror=session.mirrored)
