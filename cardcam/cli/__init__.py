"""The command line. Each command imports what it needs when it runs, so that none waits for another's libraries."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from cardcam.cli import (
    cameras,
    download,
    enroll,
    evaluate,
    exercises,
    experiment,
    gallery,
    gui,
    launcher,
    recognize,
    register,
)
from cardcam.cli.output import NOTHING_DONE, complain, say
from cardcam.errors import OUT_OF_MEMORY, CardcamError, lacks_memory
from cardcam.folders import cache_folder
from cardcam.sources.connection import leave_promptly

COLLECT_AFTER = 50_000  # new objects; at Python's 700, a tenth of a start is spent on collections that find nothing

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Status 0: all done. 1: some inputs were skipped. 2: nothing could be done.",
)
app.command()(gui.gui)
app.command()(enroll.enroll)
app.command()(recognize.recognize)
app.command()(evaluate.evaluate)
app.add_typer(gallery.app, name="gallery")
app.command()(cameras.cameras)
app.command()(download.download)
app.command()(experiment.experiment)
app.command()(register.register)
app.command()(exercises.exercises)
app.command()(launcher.launcher)


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Show a camera an object once; cardcam names it live, at any angle, through heavy blur.

    With no command, it opens the window, and with only FILE.cardcam, on that gallery.
    """
    if version:
        import cardcam

        say(f"cardcam {cardcam.__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        gui.gui()


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and exit with its status."""
    # Our matrix products are small, so BLAS threads only fight the window and each other. NumPy reads these once.
    # threadpoolctl could do it later, but deadlocks with a thread that loads a library meanwhile.
    for library in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(library, "1")
    gc.set_threshold(COLLECT_AFTER)
    atexit.register(gc.freeze)  # or Python would walk all the libraries' objects several times as it ends
    os.environ.setdefault("MPLCONFIGDIR", str(cache_folder() / "matplotlib"))  # where it keeps its list of fonts
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would write a file or pipe in a code page that lacks ♠
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and arguments[0].lower().endswith(".cardcam"):
        arguments = ["gui", *arguments]
    try:
        app(arguments, prog_name="cardcam")
    except SystemExit as end:
        leave_promptly(int(end.code or 0))
        raise
    except CardcamError as error:
        complain(str(error))
        sys.exit(NOTHING_DONE)
    except Exception as error:
        if not lacks_memory(error):
            raise
        complain(OUT_OF_MEMORY)
        sys.exit(NOTHING_DONE)
