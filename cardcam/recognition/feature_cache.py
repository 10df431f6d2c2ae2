"""Features of snapshots, kept in the user's cache folder by content and recipe.

The cache is disposable. Whatever is missing, damaged or cannot be stored is computed again from the snapshot.
"""

import hashlib
import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path

import numpy as np

from cardcam.folders import MODELS, cache_folder
from cardcam.gallery.cache import FILES, locate, open_cache, read_block, store
from cardcam.gallery.model import Snapshot
from cardcam.imaging.arrays import Floats
from cardcam.processes import on_all_cores
from cardcam.progress import Progress
from cardcam.recognition.method import Sighting

BATCH = 200  # snapshots per block; a crash costs one block, and erasing a snapshot rewrites one
LOCK_WAIT = 1.0  # seconds, for another process's batch
USUAL_SECONDS = 0.01  # to compute one snapshot's features
_WEIGHTS = ("*.onnx", "*.npz")
_COMPUTE_NO_FEATURES = ("cli", "enrolling", "gui", "library", "presenting", "reporting", "sources", "tally")

Compute = Callable[[Sighting], Floats]


def cached_features(snapshots: Sequence[Snapshot], recipe: str, compute: Compute, progress: Progress) -> list[Floats]:
    """One array per snapshot. `recipe` names what `compute` does, with every option that changes its answer."""
    features: dict[int, Floats] = {}
    for places, arrays in features_as_they_come(snapshots, recipe, compute, progress):
        features.update(zip(places, arrays, strict=True))
    return [features[place] for place in range(len(snapshots))]


def features_as_they_come(
    snapshots: Sequence[Snapshot],
    recipe: str,
    compute: Compute,
    progress: Progress,
    seconds_each: float = USUAL_SECONDS,
) -> Iterator[tuple[list[int], Floats]]:
    """Places in `snapshots` and their arrays, stacked, in any order. Many are computed in other processes."""
    lacking = np.ones(len(snapshots), bool)
    for places, stacked in _read([snapshot.digest for snapshot in snapshots], recipe):
        lacking[places] = False
        yield places, stacked
    missing = np.flatnonzero(lacking).tolist()
    if not missing:
        return
    progress(0, len(missing))
    arrays = on_all_cores(partial(_computed, compute), map(snapshots.__getitem__, missing), len(missing), seconds_each)
    with storing(recipe) as keep:
        for done, (place, array) in enumerate(zip(missing, arrays, strict=True), 1):
            keep(snapshots[place].digest, array)
            progress(done, len(missing))
            yield [place], array[None]


@contextmanager
def storing(recipe: str) -> Iterator[Callable[[str, Floats], None]]:
    """Gives a function that takes a digest and its array. What it took is kept even if the work is then cancelled."""
    fresh: dict[str, Floats] = {}

    def keep(digest: str, array: Floats) -> None:
        fresh[digest] = array
        if len(fresh) == BATCH:
            _write(recipe, fresh)
            fresh.clear()

    try:
        yield keep
    finally:
        if fresh:
            _write(recipe, fresh)


def _computed(compute: Compute, snapshot: Snapshot) -> Floats:
    return compute(Sighting.of(snapshot))


def cache_file() -> Path:
    return cache_folder() / f"features-{_version(Path(__file__).parents[1], MODELS)}.sqlite"


@cache
def _version(package: Path, models: Path) -> str:
    """Changes with any code or weights that features can depend on, so that nobody has to remember a version number."""
    packages = [path for path in package.iterdir() if path.is_dir() and path.name not in _COMPUTE_NO_FEATURES]
    files = [
        f"{folder}/{name}"
        for each in packages
        for folder, _, names in os.walk(each)
        for name in names
        if name.endswith(".py")
    ]
    files += [str(file) for pattern in _WEIGHTS for file in models.glob(pattern)]
    digest = hashlib.sha256()
    for name in sorted(files):
        with open(name, "rb", buffering=0) as file:  # noqa: PTH123 - Every start does this, and paths are slow.
            digest.update(file.read())
    return digest.hexdigest()[:12]


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    path = cache_file()
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        for outdated in path.parent.glob(FILES):
            outdated.unlink(missing_ok=True)
    try:
        with open_cache(path, LOCK_WAIT) as database:
            yield database
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "") != "SQLITE_BUSY":
            path.unlink(missing_ok=True)
        raise


def _read(digests: Sequence[str], recipe: str) -> Iterator[tuple[list[int], Floats]]:
    with suppress(OSError, sqlite3.Error), _database() as database:
        for block, slots in locate(database, recipe, digests).items():
            if content := read_block(database, block):
                layout, count, data = content
                dtype, *shape = layout.split()
                if all(slot in range(count) for slot in slots.values()):
                    yield list(slots), np.ndarray((count, *map(int, shape)), dtype, data)[list(slots.values())]


def _write(recipe: str, features: Mapping[str, Floats]) -> None:
    by_layout: dict[str, dict[str, bytes]] = defaultdict(dict)
    for digest, array in features.items():
        by_layout[" ".join(map(str, (array.dtype.str, *array.shape)))][digest] = array.tobytes()
    with suppress(OSError, sqlite3.Error), _database() as database:
        for layout, alike in by_layout.items():
            store(database, recipe, layout, alike)
