"""What each stage of the default method adds, as the table in docs/recognition.md.

python -m benchmarks.stages                     the demo's two decks, simulated
python -m benchmarks.stages GALLERY FOLDER...   your own pictures, a subfolder per class; a column per folder
"""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
from cardcam.vision.alignment import Alignment
from cardcam.vision.signature import coarse_print

from benchmarks.figures import markdown_table
from benchmarks.methods import shots
from cardcam.enrolling.subject import main_object
from cardcam.gallery.store import GalleryFile
from cardcam.imaging.arrays import Picture
from cardcam.imaging.view import flatten
from cardcam.progress import unwatched
from cardcam.recognition.methods.verified import index
from cardcam.recognition.recognizer import Recognizer
from cardcam.sources.demo.source import DEMO_SPECS, READY_GALLERIES
from cardcam.sources.image_file import read_picture

RANKINGS = {"158 weighted PBTIs": 1.0, "Coarse print": 0.0, "Both: the ranking": index.PHASE_SHARE}


def variants() -> dict[str, AbstractContextManager[object]]:
    return {
        "**All stages**": nullcontext(),
        "Without PBTIs": patch.object(index, "PHASE_SHARE", 0.0),
        "Without the warp": patch.object(Alignment, "bend", lambda *_: None),
        "Without the free kernel": patch.object(Alignment, "deblur", lambda *_: None),
    }


def column(path: Path, pictures: Iterable[tuple[str, Picture]]) -> dict[str, str]:
    everything = [(name, picture, main_object(picture)) for name, picture in pictures]
    shown = [(name, picture, found) for name, picture, found in everything if found]

    def share(marks: Iterable[bool]) -> str:
        return f"{100 * sum(marks) / len(everything):.0f}"

    with GalleryFile(path) as file:
        gallery = file.gallery
        paper = Recognizer(gallery, "pbti")
        cells = {"The paper's 18 PBTIs": share(paper.identify(*shot).nearest == name for name, *shot in shown)}

        owners = np.array([entry.name for entry in gallery.classes for _ in entry.snapshots])
        ranker = index.Index(gallery.snapshots, unwatched, None)
        views = [(name, flatten(picture, found)) for name, picture, found in shown]
        for title, phase_share in RANKINGS.items():
            with patch.object(index, "PHASE_SHARE", phase_share):
                cells[title] = share(
                    owners[ranker.rank(view, coarse_print(view)).best.argmax()] == name for name, view in views
                )

        recognizer = Recognizer(gallery)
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
