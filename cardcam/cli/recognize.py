"""cardcam recognize"""

import json
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cardcam.cli.options import (
    AnyGallery,
    Degradations,
    Invariants,
    MethodName,
    Origins,
    Port,
    Slices,
    Strength,
    ZoneSpecs,
    open_gallery,
    prepare_recognizer,
    start_server,
)
from cardcam.cli.output import Skips, complain, progress_bar, say
from cardcam.errors import CardcamError

if TYPE_CHECKING:
    from cardcam.recognition.events import Event
    from cardcam.recognition.result import Result
    from cardcam.sources.source import Frame
    from cardcam.tally.exports import Format

_SOURCES_HELP = "Images, folders, videos, stream URLs, camera:N or demo."


class TallyFormat(StrEnum):
    CARDCAM = "cardcam"
    MOXFIELD = "moxfield"


def recognize(
    gallery: AnyGallery,
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE", help=_SOURCES_HELP)],
    method: MethodName = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON per frame.")] = False,
    csv: Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Write a row per object.")] = None,
    annotate: Annotated[Path | None, typer.Option(metavar="DIR", help="Save each frame with its labels.")] = None,
    events: Annotated[bool, typer.Option("--events", help="Print a line when an object appears or leaves.")] = False,
    tally: Annotated[Path | None, typer.Option("--tally", metavar="FILE", help="Write a count per class.")] = None,
    tally_format: Annotated[
        TallyFormat | None, typer.Option("--tally-format", help="All fields, or what collection sites import.")
    ] = None,
    zone_specs: ZoneSpecs = None,
    locked_set: Annotated[
        str | None,
        typer.Option("--set", metavar="SET", help="Take each card for its printing in this set, if it has one."),
    ] = None,
    serve: Port = None,
    origins: Origins = None,
    invariants: Invariants = None,
    slices: Slices = None,
    degradations: Degradations = None,
    strength: Strength = None,
) -> None:
    """Name the objects in every frame. A camera or a stream runs until Ctrl-C."""
    from cardcam.allocator import reuse_free_memory
    from cardcam.recognition.batch import recognize_sources
    from cardcam.recognition.events import EventDetector
    from cardcam.recognition.zones import parse_zones
    from cardcam.reporting.annotated_folder import AnnotatedFolder
    from cardcam.reporting.outputs import is_replaceable
    from cardcam.reporting.records import CsvFile, csv_rows, csv_signature, event_record, json_record
    from cardcam.tally.exports import may_replace
    from cardcam.tally.run import TallyRun

    if csv and not is_replaceable(csv, csv_signature()):
        raise _not_ours("--csv", csv)
    if tally and not may_replace(tally):
        raise _not_ours("--tally", tally)
    if csv and tally and csv.resolve() == tally.resolve():
        raise CardcamError("--csv and --tally name the same file; give each its own.")
    if tally_format and not tally:
        raise CardcamError("--tally-format is for the tally; add --tally FILE.")
    reuse_free_memory()
    zones, skips, done = parse_zones(zone_specs or ()), Skips(), False
    with ExitStack() as stack:
        if server := start_server(serve, origins):
            stack.enter_context(server)
            server.classes = stack.enter_context(open_gallery(gallery)).refreshed
        recognizer = prepare_recognizer(gallery, method, invariants, slices, degradations, strength, locked_set)
        detector = EventDetector(unknowns=tally is not None)
        kind: Format = "moxfield" if tally_format is TallyFormat.MOXFIELD else "cardcam"
        run = TallyRun(recognizer.gallery, tally, kind, sources) if tally else None

        def announce(happened: "list[Event]") -> None:
            if server:
                server.publish(happened)
            for event in happened:
                if events and event.label is not None:
                    say(json.dumps(event_record(event)))

        def skip(sentence: str) -> None:
            skips.add(sentence)
            if done:  # An unplugged camera gives no frame in which its objects could leave.
                announce(detector.finish())

        def finish() -> None:
            announce(detector.finish())
            for sentence in run.finish() if run else ():
                complain(sentence)

        table = None
        folder = AnnotatedFolder(annotate) if annotate else None
        progress = stack.enter_context(progress_bar("Recognizing"))
        try:
            for frame, result in recognize_sources(recognizer, sources, skip, progress, zones):
                done = True
                if csv:  # Opened late, so that a mistyped source does not cost the last run's table.
                    table = table or stack.enter_context(CsvFile(csv))
                    table.write(csv_rows(frame, result))
                if folder:
                    folder.save(frame, result)
                happened = detector.update(frame, result)
                if run:
                    run.take(happened, frame)
                announce(happened)
                if not events:
                    say(json.dumps(json_record(frame, result)) if as_json else _summary(frame, result))
        except KeyboardInterrupt:  # the usual end of a camera or stream
            if done:
                finish()
            raise
        if done:
            finish()
    skips.finish(done=done)


def _not_ours(option: str, path: Path) -> CardcamError:
    return CardcamError(f"{option} would overwrite {path}, which is not an earlier run's table; choose another name.")


def _summary(frame: "Frame", result: "Result") -> str:
    from cardcam.reporting.annotate import caption

    where = f"{frame.source} frame {frame.index}" if frame.moving or frame.index else frame.source
    left_to_right = sorted(result.objects, key=lambda recognized: recognized.found.center)
    names = (
        ", ".join(caption(each) + "".join(f" or {other}" for other in each.alternatives) for each in left_to_right)
        or "no object"
    )
    return f"{where}: {names}" + (f"; {result.advice}" if result.advice else "")
