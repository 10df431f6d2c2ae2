"""cardcam gallery"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cardcam.cli.options import AnyGallery, GalleryPath, read_gallery
from cardcam.cli.output import progress_bar, say
from cardcam.wording import counted

if TYPE_CHECKING:
    from cardcam.gallery.store import GalleryFile

app = typer.Typer(help="List, rename, remove or export a gallery's classes.", no_args_is_help=True)


@app.command("list")
def list_classes(gallery: AnyGallery) -> None:
    """Print each class and its number of snapshots."""
    for entry in read_gallery(gallery).classes:
        say(f"{entry.name}\t{counted(len(entry.snapshots), 'snapshot')}")


@app.command()
def rename(
    gallery: GalleryPath,
    old: Annotated[str, typer.Argument(metavar="OLD", help="The class's present name.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="A name that no other class has.")],
) -> None:
    """Give a class another name."""
    with _open(gallery) as file:
        file.rename(old, new)
    say(f"Renamed {old} to {new}.")


@app.command()
def remove(gallery: GalleryPath, name: Annotated[str, typer.Argument(metavar="NAME", help="The class.")]) -> None:
    """Delete a class and its snapshots for good."""
    with _open(gallery) as file:
        file.remove(name)
    say(f"Removed {name}.")


@app.command()
def export(
    gallery: AnyGallery, folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]
) -> None:
    """Write a folder of PNG files per class. `cardcam enroll` reads them back the same."""
    from cardcam.enrolling.exporting import export_gallery

    exported = read_gallery(gallery)
    with progress_bar("Exporting") as progress:
        export_gallery(exported, folder, progress)
    say(f"Exported {counted(len(exported.classes), 'class')} to {folder}.")


def _open(path: Path) -> "GalleryFile":
    from cardcam.gallery.store import GalleryFile

    return GalleryFile(path)
