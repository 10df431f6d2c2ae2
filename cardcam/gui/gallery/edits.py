"""The edits that several panels offer. None asks first, since each can be undone."""

from collections.abc import Callable, Sequence

from cardcam.enrolling.turning import new_sides
from cardcam.gallery.details import Details
from cardcam.gallery.model import Snapshot
from cardcam.gallery.shifting import shifted_names
from cardcam.gallery.store import GalleryFile
from cardcam.gui.choices import own_gallery
from cardcam.gui.session import Session
from cardcam.progress import Progress
from cardcam.wording import counted

_UNDO_HINT = "Edit > Undo takes it back."
_SIDES_HINT = "Turn it, and press A to add another side."


def enroll(session: Session, snapshots: Sequence[tuple[str, Snapshot]], *, own: bool) -> None:
    """`own` says that they are from the user's own source, and so belong in no demo's gallery."""
    what = snapshots[0][0] if len(snapshots) == 1 else counted(len(snapshots), "object")

    def tell(added: int) -> None:
        where = session.keeper.kept.title
        news = f"Enrolled {what} in {where}." if added else f"{where} already has that snapshot."
        if len(snapshots) == 1 and snapshots[0][1].solid:
            session.thing_enrolled.emit(what)
            news += f" {_SIDES_HINT}"
        session.told.emit(news)

    session.keeper.edit(
        lambda file, _: file.add_all(list(snapshots), f"Enroll {what}"),
        tell,
        instead_of_demo=own_gallery(session) if own else None,
    )


def enroll_sides(session: Session, name: str, sides: Sequence[Snapshot], *, own: bool) -> None:
    """Like `enroll`, but only the sides that the class does not have yet."""

    def add(file: GalleryFile, _: Progress) -> int:
        enrolled = file.gallery.by_name.get(name)
        new = new_sides(sides, enrolled.snapshots if enrolled else ())
        return file.add_all([(name, each) for each in new], f"Enroll {name}") if new else 0

    def tell(added: int) -> None:
        session.thing_enrolled.emit(name)
        news = f"Enrolled {counted(added, 'side')} of {name}. {_UNDO_HINT}"
        session.told.emit(news if added else f"{name} is already known from this side; turn it further.")

    session.keeper.edit(add, tell, instead_of_demo=own_gallery(session) if own else None)


def move_snapshots(session: Session, old: str, snapshots: Sequence[Snapshot], new: str) -> None:
    if new in ("", old):
        return
    session.keeper.edit(
        lambda file, _: file.move_snapshots(old, snapshots, new),
        lambda _: session.told.emit(f"Moved {counted(len(snapshots), 'snapshot')} from {old} to {new}. {_UNDO_HINT}"),
    )


def rename(session: Session, old: str, new: str) -> None:
    if new != old:
        session.keeper.edit(lambda file, _: file.rename(old, new), lambda _: session.told.emit(f"Renamed {old}."))


def describe(session: Session, name: str, change: Callable[[Details], Details]) -> None:
    """Change a class's fields, picture or sound."""
    session.keeper.edit(
        lambda file, _: file.change_details(name, change), lambda _: session.told.emit(f"Edited {name}. {_UNDO_HINT}")
    )


def merge(session: Session, names: Sequence[str], into: str) -> None:
    what = names[0] if len(names) == 1 else counted(len(names), "class")
    _reassign(session, dict.fromkeys(names, into), f"Merge {what} into {into}", f"Merged {what} into {into}.")


def swap(session: Session, one: str, other: str) -> None:
    _reassign(session, {one: other, other: one}, f"Swap {one} and {other}", f"Swapped {one} and {other}.")


def shift(session: Session, run: Sequence[str], step: int) -> None:
    names, spare = shifted_names(session.gallery, run, step)
    what, (freed, *_, left_over) = counted(len(run), "name"), names
    news = f"Shifted {what}: {freed} is no longer enrolled, and what was {left_over} is now {spare}."
    _reassign(session, names, f"Shift {what}", news)


def _reassign(session: Session, names: dict[str, str], title: str, news: str) -> None:
    session.keeper.edit(
        lambda file, _: file.reassign(names, title), lambda _: session.told.emit(f"{news} {_UNDO_HINT}")
    )


def remove(session: Session, names: Sequence[str]) -> None:
    what = names[0] if len(names) == 1 else counted(len(names), "class")
    session.keeper.edit(
        lambda file, _: file.remove(*names), lambda _: session.told.emit(f"Deleted {what}. {_UNDO_HINT}")
    )


def remove_snapshot(session: Session, name: str, snapshot: Snapshot) -> None:
    session.keeper.edit(
        lambda file, _: file.remove_snapshot(name, snapshot),
        lambda _: session.told.emit(f"Deleted a snapshot of {name}. {_UNDO_HINT}"),
    )


def turn_snapshot(session: Session, name: str, number: int, turns: int) -> None:
    """The snapshot is given by its number in the class, since an earlier turn may be about to replace it."""

    def turn(file: GalleryFile, _: Progress) -> None:
        entry = file.gallery.by_name.get(name)
        if entry and number < len(entry.snapshots):
            file.turn_snapshot(name, entry.snapshots[number], turns)

    session.keeper.edit(turn, lambda _: session.told.emit(f"Turned a snapshot of {name}. {_UNDO_HINT}"))


def undo(session: Session) -> None:
    session.keeper.edit(lambda file, _: file.undo(), lambda title: session.told.emit(f"Undone: {title or 'nothing'}."))


def redo(session: Session) -> None:
    session.keeper.edit(lambda file, _: file.redo(), lambda title: session.told.emit(f"Redone: {title or 'nothing'}."))
