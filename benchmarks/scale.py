"""A whole catalog: importing it, and recognizing among 100,000 classes."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from random import Random
from statistics import median
from typing import TypeVar

import cv2
from rich.console import Console
from rich.progress import track

from benchmarks import material, memory
from benchmarks.accuracy import label
from benchmarks.figures import Figure, Findings, Plan, timed
from cardcam.cli.output import progress_bar
from cardcam.enrolling.subject import whole_picture
from cardcam.enrolling.transfer import import_pictures, snapshot_of
from cardcam.gallery.crops import StoredCrop
from cardcam.gallery.model import Snapshot, take_snapshot
from cardcam.gallery.store import GalleryFile
from cardcam.imaging.arrays import Picture
from cardcam.processes import on_all_cores
from cardcam.recognition.feature_cache import cache_file
from cardcam.recognition.recognizer import Recognizer
from cardcam.sources.demo import art

T = TypeVar("T")

_SCAN_WIDTH = 488  # pixels, as catalogs serve them
_QUALITY = (cv2.IMWRITE_JPEG_QUALITY, 85)
_DRAWING_SECONDS, _SMALL_DRAWING_SECONDS = 0.005, 0.001


def catalog(plan: Plan) -> Findings:
    """5,000 drawn scans, 488 pixels wide, as JPEG files of quality 85.

    The rate covers importing the folder with default settings and preparing the recognizer, from an empty feature
    cache. Then the same import runs again.
    """
    count, folder = plan.size(5000, 100), plan.scratch / ("few scans" if plan.short else "scans")
    folder.mkdir(exist_ok=True)
    seeds = [seed for seed in range(count) if not _scan_path(folder, seed).exists()]
    list(_shown(on_all_cores(partial(_write_scan, folder), seeds, len(seeds), _DRAWING_SECONDS), len(seeds)))
    os.environ["CARDCAM_HOME"] = str(plan.scratch / "catalog-home")  # the large gallery's features must stay
    cache_file().unlink(missing_ok=True)
    # What is done only once after installing belongs to the row `launch`.
    Recognizer(material.deck_gallery()).recognize(snapshot_of(art.card("QH")).load())

    with tempfile.TemporaryDirectory(dir=plan.scratch) as temporary:
        with GalleryFile(Path(temporary, "catalog.cardcam"), create=True) as file:
            imported, importing = timed(import_pictures, file, [folder])
            preparing = timed(Recognizer, file.gallery)[1]
            resumed, resuming = timed(import_pictures, file, [folder])
        stored, given = file.path.stat().st_size, sum(path.stat().st_size for path in folder.iterdir())
    rate, added = 1000 * count / (importing + preparing), f"{len(imported.added):,} enrolled"
    return Findings(
        [
            Figure(f"Importing and preparing {count:,} scans", rate, "a second", at_least=150, detail=added),
            Figure("Passing over them, to resume", 1000 * resumed.known / resuming, "a second"),
            Figure("Their gallery over their files", stored / given, "×", at_most=1.5, detail=f"{stored / 1e6:.0f} MB"),
        ]
    )


def large(plan: Plan) -> Findings:
    """100,000 different drawn picture cards, enrolled as JPEG scans 160 pixels wide, each with its real features.

    Opening the file and preparing the recognizer from the feature cache; then 208 of the cards under motion blur, in
    turn with the deck under the same blur. Another process draws each frame, so that its memory does not count.
    """
    count, path = material.large_count(plan), material.large_path(plan)
    recognizer, opening = timed(lambda: Recognizer(GalleryFile(path).gallery))
    deck = Recognizer(material.deck_gallery())
    right, wrong, times, deck_times = 0, 0, [], []
    with ProcessPoolExecutor(1, get_context("spawn")) as camera:
        for _ in range(plan.size(208, 6)):
            name, picture, deck_picture = camera.submit(_next_frames, count).result()
            answer, milliseconds = timed(label, recognizer, picture)
            right, wrong = right + (answer == name), wrong + (answer not in (name, None))
            times.append(milliseconds)
            deck_times.append(timed(label, deck, deck_picture)[1])
    title, ratio = f"{count:,} classes", median(times) / median(deck_times)
    share, mistakes = 100 * right / len(times), f"{wrong} of {len(times)} wrong"
    return Findings(
        [
            Figure(f"{title}: time over that of 52", ratio, "×", at_most=2, detail=f"{median(times):.1f} ms"),
            Figure(f"{title}: right under motion blur of 0.15 widths", share, "%", at_least=97, detail=mistakes),
            Figure(f"{title}: opening, once cached", opening / 1000, "s", at_most=5),
            Figure(f"{title}: peak memory", memory.peak(), "MB", at_most=500),
        ]
    )


def _next_frames(count: int) -> tuple[str, Picture, Picture]:
    """A card of the large gallery by name, its frame, and a frame of the deck."""
    (name, picture), (_, deck_picture) = next(_frames(count))
    return name, picture, deck_picture


@cache
def _frames(count: int) -> Iterator[tuple[tuple[str, Picture], tuple[str, Picture]]]:
    birds = map(material.generated, Random(0).sample(range(count), min(count, 208)))
    deck = ((name, art.card(name)) for name in cycle(art.DECK_NAMES))
    return zip(material.frames(birds, material.SMEAR), material.frames(deck, material.SMEAR), strict=False)


def prepare_large(plan: Plan) -> None:
    """Make the large gallery and fill its feature cache. An interrupted build goes on where it stopped."""
    seeds = {material.bird_name(seed): seed for seed in range(material.large_count(plan))}
    with GalleryFile(material.large_path(plan), create=True) as file:
        if strays := set(file.gallery.names) - set(seeds):
            file.remove(*strays)
        missing = [seed for name, seed in seeds.items() if name not in file.gallery.by_name]
        file.add_all(_shown(on_all_cores(_small_scan, missing, len(missing), _SMALL_DRAWING_SECONDS), len(missing)))
        with progress_bar("Computing features") as progress:
            Recognizer(file.gallery, progress=progress)


def _small_scan(seed: int) -> tuple[str, Snapshot]:
    """What importing its JPEG file would store."""
    card = art.generated_card(seed, material.LARGE_WIDTH)
    jpeg = cv2.imencode(".jpg", card, _QUALITY)[1].tobytes()
    return material.bird_name(seed), StoredCrop.of_jpeg(jpeg, take_snapshot(card, whole_picture(card))).snapshot()


def _scan_path(folder: Path, seed: int) -> Path:
    return folder / f"{material.bird_name(seed)}.jpg"


def _write_scan(folder: Path, seed: int) -> None:
    _scan_path(folder, seed).write_bytes(cv2.imencode(".jpg", art.generated_card(seed, _SCAN_WIDTH), _QUALITY)[1])


def _shown(drawn: Iterable[T], count: int) -> Iterable[T]:
    return track(drawn, "Drawing cards", count, console=Console(stderr=True), transient=True)
