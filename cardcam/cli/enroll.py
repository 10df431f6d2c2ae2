"""cardcam enroll"""

import os
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import typer

from cardcam.cli.options import GalleryPath, no_address
from cardcam.cli.output import Skips, complain, progress_bar, say
from cardcam.errors import CardcamError


def enroll(
    gallery: GalleryPath,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="PATH", help="Images, folders, zips, clips, galleries.", readable=False, callback=no_address
        ),
    ] = None,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Put them all in this class.")] = None,
    whole: Annotated[bool, typer.Option("--whole", help="The whole picture is the object, as in a scan.")] = False,
    each: Annotated[
        bool, typer.Option("--each", help="Every object in a picture is a class, numbered by rows.")
    ] = False,
    catalogs: Annotated[
        list[Path] | None,
        typer.Option(
            "--catalog",
            metavar="FILE",
            help="Fill the classes' fields from CSV or JSON.",
            readable=False,
            callback=no_address,
        ),
    ] = None,
    class_per: Annotated[
        Literal["picture", "folder"] | None,
        typer.Option("--class-per", help="Whether a folder's pictures show different things or one."),
    ] = None,
    namesakes: Annotated[
        Literal["join", "apart"] | None,
        typer.Option("--namesakes", help="Whether one name in several folders, or in another case, is one class."),
    ] = None,
) -> None:
    """Teach a gallery from pictures, creating it if need be.

    An image is a class named by its stem. A subfolder is a class named after it, and so is a zip of numbered images.
    Of several objects in a picture, the main one is taken. An existing name gains a snapshot.
    A video of a thing that is being turned gives its different sides.
    Another gallery is merged in. A catalog's rows are matched by file name, id or name.
    """
    import cv2

    from cardcam.allocator import reuse_free_memory
    from cardcam.enrolling.file_snapshots import Subject
    from cardcam.enrolling.layout import Reading
    from cardcam.enrolling.transfer import Imported, finish_import, new_snapshots
    from cardcam.gallery.model import Gallery
    from cardcam.gallery.store import GalleryFile

    if not (paths or catalogs):
        raise CardcamError("There is nothing to enroll; give a PATH, or a --catalog for the classes that are there.")
    if whole and each:
        raise CardcamError("A picture is one object or several; give --whole or --each, not both.")
    cv2.setNumThreads(1)  # every core has a picture of its own
    reuse_free_memory()
    subject: Subject = "whole" if whole else "each" if each else "main"
    imported, skips = Imported(), Skips()
    with ExitStack() as stack:
        file = stack.enter_context(GalleryFile(gallery)) if os.path.lexists(gallery) or not paths else None
        progress = stack.enter_context(progress_bar("Enrolling"))
        before, reading = file.gallery if file else Gallery(), Reading(class_per, namesakes)
        snapshots = new_snapshots(before, paths or (), name, imported, progress, subject, reading, catalogs or ())
        if first := next(snapshots, None):  # With nothing to enroll, no empty gallery is left behind.
            file = file or stack.enter_context(GalleryFile(gallery, create=True))
            file.add_all(chain([first], snapshots))
        if file:
            finish_import(file, imported, progress)
        elif not imported.skipped:
            raise CardcamError("There are no pictures, and no gallery yet; give the pictures with the catalog.")
    for sentence in imported.skipped:
        skips.add(sentence)
    for sentence in imported.assumed + imported.warnings + imported.unmatched:
        complain(sentence)
    done = bool(imported.added or imported.known or imported.descriptions.matched)
    if done or imported.descriptions.reports:
        say(str(imported))
    skips.finish(done=done)
