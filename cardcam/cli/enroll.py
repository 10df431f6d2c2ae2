"""cardcam enroll"""

import os
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from cardcam.cli.options import GalleryPath, no_address
from cardcam.cli.output import Skips, complain, progress_bar, say


def enroll(
    gallery: GalleryPath,
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH", help="Images, folders or zips.", readable=False, callback=no_address),
    ],
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Put them all in this class.")] = None,
) -> None:
    """Teach a gallery from pictures, creating it if need be.

    An image is a class named by its stem. A subfolder is a class named after it, and so is a zip of numbered images.
    Of several objects in a picture, the main one is taken. An existing name gains a snapshot.
    """
    from cardcam.enrolling.transfer import Imported, new_snapshots
    from cardcam.gallery.model import Gallery
    from cardcam.gallery.store import GalleryFile

    imported, skips = Imported(), Skips()
    with ExitStack() as stack:
        file = stack.enter_context(GalleryFile(gallery)) if os.path.lexists(gallery) else None
        progress = stack.enter_context(progress_bar("Enrolling"))
        snapshots = new_snapshots(file.gallery if file else Gallery(), paths, name, imported, progress)
        if first := next(snapshots, None):  # With nothing to enroll, no empty gallery is left behind.
            file = file or stack.enter_context(GalleryFile(gallery, create=True))
            file.add_all(chain([first], snapshots))
    for sentence in imported.skipped:
        skips.add(sentence)
    for sentence in imported.assumed:
        complain(sentence)
    if done := bool(imported.added or imported.known):
        say(str(imported))
    skips.finish(done=done)
