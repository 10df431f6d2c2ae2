"""Rebuild the demo's ready galleries. From the repository's root: python -m models.build"""

from cardcam.gallery.model import Snapshot, take_snapshot
from cardcam.gallery.store import GalleryFile
from cardcam.imaging.arrays import Picture
from cardcam.imaging.found import FoundObject
from cardcam.sources.demo import art
from cardcam.sources.demo.source import DEMO_SPECS, READY_GALLERIES
from cardcam.sources.demo.table import PlacedCard, render


def card_snapshot(card: Picture, width: int = 216) -> Snapshot:
    """A sharp, upright shot of a card `width` pixels wide. It has no sensor noise, which would not compress."""
    placed = PlacedCard(card, center=(width - 0.5, width - 0.5), width=width)
    picture = render([placed], (2 * width, 2 * width), noise=0)
    return take_snapshot(picture, FoundObject(placed.corners, placed.corners))


def main() -> None:
    for spec, path in READY_GALLERIES.items():
        path.unlink(missing_ok=True)
        with GalleryFile(path, create=True) as file:
            file.add_all([(name, card_snapshot(art.card(name))) for name in DEMO_SPECS[spec]])
        print(f"{path.name}: {len(DEMO_SPECS[spec])} classes, {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
