"""What commands print: results on standard output, and progress and complaints on standard error."""

import errno
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from cardcam.errors import CardcamError, reason
from cardcam.progress import Progress, unwatched

SOME_SKIPPED = 1
NOTHING_DONE = 2

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")


def say(line: str) -> None:
    """Print one line of results, as plain text. If nobody reads them any more, the command ends quietly."""
    try:
        print(_plain(line), flush=True)
    except OSError as error:
        # Python flushes once more on exit, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno in (errno.EPIPE, errno.EINVAL):  # Windows reports a closed pipe as EINVAL.
            raise typer.Exit from error
        raise CardcamError(f"The output cannot be written ({reason(error)}); send it elsewhere.") from error


def complain(sentence: str) -> None:
    print(_plain(sentence), file=sys.stderr, flush=True)


class Skips:
    """The inputs that a command passes over. Each is named at once, and together they decide the status."""

    def __init__(self) -> None:
        self._any = False

    def add(self, sentence: str) -> None:
        self._any = True
        complain(sentence)

    def finish(self, *, done: bool) -> None:
        raise typer.Exit(NOTHING_DONE if not done else SOME_SKIPPED if self._any else 0)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """A bar that is gone when the work is. Logs and pipes get none. A total of 0 means that the end is not known."""
    if not sys.stderr.isatty():
        yield unwatched
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True, markup=False, emoji=False, highlight=False),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # Results scroll above the bar, unless they go to a file.
    ) as bar:
        task = bar.add_task(title, total=None)

        def advance(done: int, total: int) -> None:
            bar.tasks[0].total = total or None
            bar.update(task, completed=done)

        yield advance


def _plain(text: str) -> str:
    """File names can hold line breaks, and codes that a terminal would obey."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text)
