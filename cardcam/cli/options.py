"""Arguments and options that several commands share."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cardcam.cli.output import complain, progress_bar
from cardcam.errors import CardcamError

if TYPE_CHECKING:
    from cardcam.gallery.model import Gallery
    from cardcam.gallery.store import GalleryFile
    from cardcam.presenting.server import EventServer
    from cardcam.recognition.recognizer import Recognizer


def no_address(given: Path | list[Path] | None) -> Path | list[Path] | None:
    """Taken for a file name, a stream's address would be repeated in messages and settings, password and all."""
    if any(re.match(r"[a-zA-Z]{2,}:[/\\]", str(path)) for path in (given if isinstance(given, list) else [given])):
        raise CardcamError("An address was given where a file belongs; only a SOURCE can be a stream (see --help).")
    return given


GalleryPath = Annotated[
    Path, typer.Argument(metavar="GALLERY", help="A .cardcam file.", readable=False, callback=no_address)
]
AnyGallery = Annotated[
    Path,
    typer.Argument(
        metavar="GALLERY",
        help="A .cardcam file, or demo for the demo's ready deck.",
        readable=False,
        callback=no_address,
    ),
]
ReportFolder = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", help="Where the report goes; by default, cardcam's data folder.")
]
MethodName = Annotated[
    str | None,
    typer.Option(
        "--method", metavar="METHOD", help="verified (the default), pbti, pbti-tiles, or another: see the manual."
    ),
]
Invariants = Annotated[int | None, typer.Option(metavar="N", help="How many invariants; the papers use 10 and 18.")]
Slices = Annotated[int | None, typer.Option(metavar="N", help="How many bispectrum slices.")]
Degradations = Annotated[
    str | None, typer.Option(metavar="LIST", help="What a learned method trains on, such as rotation,defocus.")
]
Strength = Annotated[float | None, typer.Option(metavar="X", help="Multiplies the size of those degradations.")]
Port = Annotated[
    int | None,
    typer.Option("--serve", metavar="PORT", min=1, max=65535, help="Serve events and an overlay page on 127.0.0.1."),
]
Origins = Annotated[
    list[str] | None,
    typer.Option("--allow-origin", metavar="ORIGIN", help="Let web pages from this origin read what is served."),
]
ZoneSpecs = Annotated[
    list[str] | None,
    typer.Option("--zone", metavar="NAME=X,Y,W,H", help="Name a part of the picture, in pixels or as shares up to 1."),
]


def start_server(port: int | None, origins: list[str] | None) -> "EventServer | None":
    if port is None:
        if origins:
            raise CardcamError("--allow-origin is for the event server; add --serve PORT.")
        return None
    from cardcam.presenting.server import EventServer

    server = EventServer(port, origins or ())
    complain(f"The overlay is at {server.url} and the events at {server.url}events")
    return server


def open_gallery(path: Path) -> "GalleryFile":
    """For commands that only read, `demo` and `demo:pictures` name the ready galleries."""
    from cardcam.gallery.store import GalleryFile
    from cardcam.sources.demo.source import READY_GALLERIES

    return GalleryFile(READY_GALLERIES[str(path)] if str(path) in READY_GALLERIES and not path.is_file() else path)


def read_gallery(path: Path) -> "Gallery":
    with open_gallery(path) as file:
        return file.gallery


def prepare_recognizer(
    gallery: Path,
    method: str | None,
    invariants: int | None,
    slices: int | None,
    degradations: str | None,
    strength: float | None,
    locked_set: str | None = None,
) -> "Recognizer":
    from cardcam.recognition.method import MethodOptions
    from cardcam.recognition.methods import DEFAULT_METHOD, method_named
    from cardcam.recognition.recognizer import Recognizer
    from cardcam.teaching.symmetric_deck import REMEDY, why_it_fails

    method = (method or DEFAULT_METHOD).lower()
    applicable = method_named(method).options
    kinds = None if degradations is None else tuple(degradations.replace(",", " ").split())
    given: dict[str, Any] = {"invariants": invariants, "slices": slices, "degradations": kinds, "strength": strength}
    chosen = {name: value for name, value in given.items() if value is not None}
    for name in chosen:
        if name not in applicable:
            raise CardcamError(f"The method {method} has no use for --{name}; leave it out or choose another --method.")
    options = MethodOptions(**chosen)
    classes = read_gallery(gallery)
    if not classes.classes:
        raise CardcamError(f"The gallery {gallery} is empty; enroll something first.")
    if reason := why_it_fails(method, classes):
        complain(f"{reason} Try --method {REMEDY}, or the gallery and source demo:pictures.")
    with progress_bar("Preparing the gallery") as progress:
        recognizer = Recognizer(classes, method, options, progress=progress, locked_set=locked_set)
    if recognizer.model_missing:
        complain(recognizer.model_missing)
    return recognizer
