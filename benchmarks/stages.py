"""What each stage of the default method adds, as the table in docs/recognition.md.

python -m benchmarks.stages                     the demo's two decks, simulated
python -m benchmarks.stages GALLERY FOLDER...   your own pictures, a subfolder per class; a column per folder
"""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from unittest.mock import patch

from benchmarks.figures import markdown_table
from benchmarks.methods import shots
from cardcam.enrolling.subject import main_object
from cardcam.finding.proposal import Proposal
from cardcam.gallery.store import GalleryFile
from cardcam.imaging.arrays import Picture
from cardcam.imaging.found import FoundObject
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching import index
from cardcam.recognition.recognizer import Recognizer
from cardcam.sources.demo.source import DEMO_SPECS, READY_GALLERIES
from cardcam.sources.image_file import read_picture

RANKINGS = {
    "PBTIs of tiles alone": (1.0, 0.0),
    "The print alone": (0.0, index.COLOR_SHARE),
    "Both: the ranking": (index.TILE_SHARE, index.COLOR_SHARE),
}
"""The shares of tiles and of color."""


def variants() -> dict[str, AbstractContextManager[object]]:
    return {"**All stages**": nullcontext(), "Without PBTIs": patch.object(index, "TILE_SHARE", 0.0)}


def column(path: Path, pictures: Iterable[tuple[str, Picture]]) -> dict[str, str]:
    everything = [(name, picture, main_object(picture)) for name, picture in pictures]
    shown = [(name, picture, found) for name, picture, found in everything if found]

    def share(marks: Iterable[bool]) -> str:
        return f"{100 * sum(marks) / len(everything):.0f}"

    with GalleryFile(path) as file:
        gallery = file.gallery
        paper = Recognizer(gallery, "pbti")
        cells = {"The paper's 18 PBTIs": share(paper.identify(*shot).nearest == name for name, *shot in shown)}

        recognizer = Recognizer(gallery)
        verifier = recognizer.classifier

        def first(picture: Picture, found: FoundObject) -> str:
            proposal = Proposal(found.outline, 1, False) if found.corners is None else Proposal(found.corners, 1)
            distances = verifier.matcher(Pyramid(picture)).shortlist(proposal).distances
            return gallery.names[verifier.classes[distances.argmin()]]

        for title, (tiles, color) in RANKINGS.items():
            with patch.multiple(index, TILE_SHARE=tiles, COLOR_SHARE=color):
                cells[title] = share(first(*shot) == name for name, *shot in shown)

        for title, variant in variants().items():
            with variant:
                seen = [(name, recognizer.identify(picture, found)) for name, picture, found in shown]
            cells.setdefault("After fitting", share(one.nearest == name for name, one in seen))
            wrong = share(one.label not in (name, None) for name, one in seen)
            cells[title] = f"{share(one.label == name for name, one in seen)} / {wrong}"
    return cells


def main(arguments: list[str]) -> None:
    if arguments:
        gallery, *folders = map(Path, arguments)
        columns = {
            folder.name: column(gallery, ((file.parent.name, read_picture(file)) for file in folder.glob("*/*")))
            for folder in folders
        }
    else:
        columns = {spec: column(READY_GALLERIES[spec], shots(names)) for spec, names in DEMO_SPECS.items()}
    titles = next(iter(columns.values()))
    print(markdown_table(["", *columns], [[title, *(cells[title] for cells in columns.values())] for title in titles]))


if __name__ == "__main__":
    main(sys.argv[1:])
