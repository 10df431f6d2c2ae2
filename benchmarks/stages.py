"""What each stage of the default method adds, as the table in docs/recognition.md.

python -m benchmarks.stages                     the demo's two decks, simulated
python -m benchmarks.stages GALLERY FOLDER...   your own pictures, a subfolder per class; a column per folder
"""

import sys
from collections.abc import Iterable
from pathlib import Path
from unittest.mock import patch

from benchmarks.figures import markdown_table
from benchmarks.methods import shots
from cardcam.enrolling.subject import main_object
from cardcam.finding.proposal import Proposal
from cardcam.gallery.store import GalleryFile
from cardcam.imaging.arrays import Floats, Picture
from cardcam.imaging.found import FoundObject
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.ranking import Shortlist
from cardcam.recognition.recognizer import Recognizer
from cardcam.recognition.verifier import Verifier
from cardcam.sources.demo.source import DEMO_SPECS, READY_GALLERIES
from cardcam.sources.image_file import read_picture


def shortlist(verifier: Verifier, picture: Picture, found: FoundObject) -> Shortlist:
    proposal = Proposal(found.outline, 1, is_card=False) if found.corners is None else Proposal(found.corners, 1)
    return verifier.matcher(Pyramid(picture)).ranker.shortlist(proposal)


def column(path: Path, pictures: Iterable[tuple[str, Picture]]) -> dict[str, str]:
    everything = [(name, picture, main_object(picture)) for name, picture in pictures]
    shown = [(name, picture, found) for name, picture, found in everything if found]

    def share(marks: Iterable[bool]) -> str:
        return f"{100 * sum(marks) / len(everything):.0f}"

    with GalleryFile(path) as file:
        gallery = file.gallery
        paper = Recognizer(gallery, "pbti")
        named = (paper.identify(picture, found).nearest == name for name, picture, found in shown)
        cells = {"The paper's 18 PBTIs": share(named)}

        recognizer = Recognizer(gallery)
        verifier = recognizer.classifier
        assert isinstance(verifier, Verifier)

        def ranked_first(distances: Iterable[Floats]) -> str:
            firsts = (gallery.names[verifier.classes[each.argmin()]] for each in distances)
            return share(first == name for first, (name, *_) in zip(firsts, shown, strict=True))

        indexes = {"**All stages**": verifier.index, "Without PBTIs": verifier.index.without_pbtis()}
        both = [shortlist(verifier, picture, found) for _, picture, found in shown]
        cells["PBTIs of tiles alone"] = ranked_first(verifier.index.pbti_distances(each.pbtis) for each in both)
        with patch.object(verifier, "index", indexes["Without PBTIs"]):
            without = [shortlist(verifier, picture, found) for _, picture, found in shown]
        cells["Print and color alone"] = ranked_first(each.distances for each in without)
        cells["Both: the ranking"] = ranked_first(each.distances for each in both)

        for title, index in indexes.items():
            with patch.object(verifier, "index", index):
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
