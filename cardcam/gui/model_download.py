"""The window's one download: the model for solid things. It starts only when the user says so."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QWidget

from cardcam.gui.dialogs import Waiting, ask
from cardcam.gui.session import Session
from cardcam.gui.tasks import run_task
from cardcam.gui.widgets import GAP, button, label, row
from cardcam.things.download import MEGABYTES, MODEL, download, is_downloaded

DOWNLOAD = f"Download ({MEGABYTES} MB)"
ABOUT = f"It is {MODEL}, fetched once from the Hugging Face model hub. No picture leaves this computer."
QUESTION = f"Solid things, such as mugs and toys, need a model. Cards do not.\n\n{ABOUT}"


def with_model(
    parent: QWidget, session: Session, then: Callable[[], object], declined: Callable[[], object] = lambda: None
) -> None:
    """Call `then` once the model is here. If it is not, ask whether to download it."""

    def go_on(is_here: bool) -> None:
        if is_here:
            then()
        else:
            ask(parent.window(), QUESTION, {DOWNLOAD: lambda: _fetch(parent.window(), session, then)}, declined)

    run_task(parent, lambda _: is_downloaded(), go_on)


def ask_for_model(parent: QWidget, session: Session, without: Callable[[], object] | None) -> None:
    """Ask whether to download the model, or to go on `without` it."""
    others = {"Enroll without it": without} if without else {}
    ask(parent.window(), QUESTION, {DOWNLOAD: lambda: _fetch(parent.window(), session), **others})


def _fetch(window: QWidget, session: Session, then: Callable[[], object] = lambda: None) -> None:
    def arrived(_: object) -> None:
        session.told.emit("Downloaded the model for solid things.")
        session.model_arrived.emit()
        then()

    waiting = Waiting(window, "Downloading the model for solid things…", unit="MB")
    waiting.canceled.connect(lambda: session.told.emit("The download was cancelled; cards work without it."))
    waiting.watch(run_task(window, download, waiting.then(arrived), waiting.then(session.failed.emit), waiting.report))


class ModelOffer(QFrame):
    """A sentence and a button. Unlike a message box, it takes no key that was meant for a name."""

    def __init__(self, session: Session, text: str) -> None:
        super().__init__()
        self.setProperty("role", "offer")
        self.setToolTip(ABOUT)
        self.button = button(DOWNLOAD, lambda: _fetch(self.window(), session), "primary")
        self.setLayout(parts := row(label(text, wrap=True), self.button, margin=GAP))
        parts.setStretch(0, 1)
        self.hide()
