"""Labelled photographs, in the form of the drawn benchmark.

A set is a folder with `enroll/`, one picture per class, and `truth.csv`, with a row per object. Its columns are
`folder` (or `case`), `file` and `frame`, which find the picture; `label`, empty for a stranger; `x` and `y`, a point on
the object; and `complete`, which is "no" if the picture has other objects too.
"""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from cardcam.enrolling.subject import main_object
from cardcam.gallery.model import Gallery, GalleryClass, take_snapshot
from cardcam.sources.image_file import read_picture
from cardcam.sources.opening import open_source
from models.drawing.trials import Label, View


def gallery_in(folder: Path) -> Gallery:
    classes = []
    for path in sorted((folder / "enroll").iterdir()):
        if found := main_object(picture := read_picture(path)):
            classes.append(GalleryClass(path.stem, (take_snapshot(picture, found),)))
    return Gallery(tuple(classes))


def views_in(folder: Path) -> Iterator[View]:
    """A video's labelled frames are given as stills."""
    files: dict[Path, dict[int, list[dict[str, str]]]] = defaultdict(lambda: defaultdict(list))
    with (folder / "truth.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            files[folder / (row.get("folder") or row["case"]) / row["file"]][int(row["frame"])].append(row)
    for path, frames in files.items():
        with open_source(str(path)) as source:
            for frame in source:
                if rows := frames.get(frame.index):
                    labels = [Label(row["label"], (float(row["x"]), float(row["y"]))) for row in rows]
                    is_complete = not frame.moving and rows[0].get("complete") != "no"
                    yield View(path.parent.name, frame.picture, labels, is_complete)
