"""Every method on 156 simulated shots of each of the demo's decks: python -m benchmarks.methods

Shots have any angle and up to 20° of tilt. "Nearest" is the share whose nearest class is the true one; "right" and
"wrong" count the names given, and the rest are unknown.
"""

from collections.abc import Iterator

import numpy as np

from cardcam.enrolling.subject import main_object
from cardcam.gallery.store import GalleryFile
from cardcam.imaging.arrays import Picture
from cardcam.imaging.blur import Blur
from cardcam.recognition.methods import METHOD_NAMES
from cardcam.recognition.recognizer import Recognizer
from cardcam.sources.demo import art
from cardcam.sources.demo.source import DEMO_SPECS, READY_GALLERIES
from cardcam.sources.demo.table import PlacedCard, render

BLURS = (Blur("sharp"), Blur("defocus", 0.08), Blur("motion", 0.25, 30))
CARDS_SHOWN = 52  # of each deck, under each blur


def shots(names: tuple[str, ...]) -> Iterator[tuple[str, Picture]]:
    rng = np.random.default_rng(0)
    for index in range(CARDS_SHOWN):
        name = names[index % len(names)]
        for blur in BLURS:
            width, angle, tilt = rng.uniform(160, 220), rng.uniform(0, 360), tuple(rng.uniform(-20, 20, 2))
            yield name, render([PlacedCard(art.card(name), (240, 240), width, angle, tilt, blur)], (480, 480))


def main() -> None:
    rows: dict[str, list[str]] = {method: [] for method in METHOD_NAMES}
    for spec in ("demo:pictures", "demo"):
        shown = [(name, picture, main_object(picture)) for name, picture in shots(DEMO_SPECS[spec])]
        with GalleryFile(READY_GALLERIES[spec]) as file:
            for method, row in rows.items():
                recognizer = Recognizer(file.gallery, method)
                seen = [(name, recognizer.identify(picture, found)) for name, picture, found in shown if found]
                marks = [(s.nearest == name, s.label == name, s.label not in (name, None)) for name, s in seen]
                row += [f"{100 * count / len(shown):.0f}" for count in np.sum(marks, axis=0)]
    print("| Method | Picture cards: nearest | right | wrong | Ordinary deck: nearest | right | wrong |")
    print("|---|" + "--:|" * 6)
    for method, row in rows.items():
        print(f"| `{method}` | {' | '.join(row)} |")


if __name__ == "__main__":
    main()
