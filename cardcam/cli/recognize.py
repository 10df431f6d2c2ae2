"""cardcam recognize"""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cardcam.cli.options import AnyGallery, Degradations, Invariants, MethodName, Slices, Strength, prepare_recognizer
from cardcam.cli.output import Skips, progress_bar, say
from cardcam.errors import CardcamError

if TYPE_CHECKING:
    from cardcam.recognition.result import Result
    from cardcam.sources.source import Frame

_SOURCES_HELP = "Images, folders, videos, stream URLs, camera:N or demo."


def recognize(
    gallery: AnyGallery,
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE", help=_SOURCES_HELP)],
    method: MethodName = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON per frame.")] = False,
    csv: Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Write a row per object.")] = None,
    annotate: Annotated[Path | None, typer.Option(metavar="DIR", help="Save each frame with its labels.")] = None,
    invariants: Invariants = None,
    slices: Slices = None,
    degradations: Degradations = None,
    strength: Strength = None,
) -> None:
    """Name the objects in every frame. A camera or a stream runs until Ctrl-C."""
    from cardcam.recognition.batch import recognize_sources
    from cardcam.reporting.annotated_folder import AnnotatedFolder
    from cardcam.reporting.outputs import is_replaceable
    from cardcam.reporting.records import CsvFile, csv_rows, csv_signature, json_record

    if csv and not is_replaceable(csv, csv_signature()):
        raise CardcamError(f"--csv would overwrite {csv}, which is not an earlier run's table; choose another name.")
    recognizer = prepare_recognizer(gallery, method, invariants, slices, degradations, strength)
    skips, done = Skips(), False
    with ExitStack() as stack:
        table = None
        folder = AnnotatedFolder(annotate) if annotate else None
        progress = stack.enter_context(progress_bar("Recognizing"))
        for frame, result in recognize_sources(recognizer, sources, skips.add, progress):
            if csv:  # Opened late, so that a mistyped source does not cost the last run's table.
                table = table or stack.enter_context(CsvFile(csv))
                table.write(csv_rows(frame, result))
            if folder:
                folder.save(frame, result)
            say(json.dumps(json_record(frame, result)) if as_json else _summary(frame, result))
            done = True
    skips.finish(done=done)


def _summary(frame: "Frame", result: "Result") -> str:
    from cardcam.reporting.annotate import caption

    where = f"{frame.source} frame {frame.index}" if frame.moving or frame.index else frame.source
    left_to_right = sorted(result.objects, key=lambda recognized: recognized.found.center)
    names = ", ".join(map(caption, left_to_right)) or "no object"
    return f"{where}: {names}" + (f"; {result.advice}" if result.advice else "")
