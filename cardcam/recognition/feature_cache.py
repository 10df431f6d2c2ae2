"""Features of snapshots, kept in the user's cache folder by content and recipe.

The cache is disposable. Whatever is missing, damaged or cannot be stored is computed again from the snapshot.
"""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from cardcam.folders import cache_folder
from cardcam.gallery.cache import FILES, checksum, key_of, open_cache, store
from cardcam.gallery.model import Snapshot
from cardcam.imaging.arrays import Floats
from cardcam.processes import on_all_cores
from cardcam.progress import Progress
from cardcam.recognition.method import Sighting

BATCH = 200  # snapshots per transaction, so that a crash costs little
LOCK_WAIT = 1.0  # seconds, for another process's batch
USUAL_SECONDS = 0.01  # to compute one snapshot's features

Compute = Callable[[Sighting], Floats]


def cached_features(snapshots: Sequence[Snapshot], recipe: str, compute: Compute, progress: Progress) -> list[Floats]:
    """One array per snapshot. `recipe` names what `compute` does, with every option that changes its answer."""
    features = dict(features_as_they_come(snapshots, recipe, compute, progress))
    return [features[place] for place in range(len(snapshots))]


def features_as_they_come(
    snapshots: Sequence[Snapshot],
    recipe: str,
    compute: Compute,
    progress: Progress,
    seconds_each: float = USUAL_SECONDS,
) -> Iterator[tuple[int, Floats]]:
    """Each snapshot's place in `snapshots` and its array, in any order. Many are computed in other processes."""
    lacking = np.ones(len(snapshots), bool)
    for place, array in _read(snapshots, recipe):
        lacking[place] = False
        yield place, array
    missing = np.flatnonzero(lacking).tolist()
    if not missing:
        return
    progress(0, len(missing))
    arrays = on_all_cores(partial(_computed, compute), map(snapshots.__getitem__, missing), len(missing), seconds_each)
    with storing(recipe) as keep:
        for done, (place, array) in enumerate(zip(missing, arrays, strict=True), 1):
            keep(snapshots[place].digest, array)
            progress(done, len(missing))
            yield place, array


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
    return cache_folder() / f"features-{_code_version()}.sqlite"


@cache
def _code_version() -> str:
    """Changes with any code that features depend on, so that nobody has to remember a version number."""
    package = Path(__file__).parents[1]
    files = sorted(
        file
        for name in ("imaging", "invariants", "finding", "matching", "recognition")
        for file in (package / name).rglob("*.py")
    )
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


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


def _read(snapshots: Sequence[Snapshot], recipe: str) -> Iterator[tuple[int, Floats]]:
    with suppress(OSError, sqlite3.Error), _database() as database:
        for start in range(0, len(snapshots), BATCH):
            keys = [key_of(snapshot.digest, recipe) for snapshot in snapshots[start : start + BATCH]]
            wanted = ",".join(f"({place}, ?)" for place in range(len(keys)))
            query = f"SELECT column1, layout, crc32, data FROM (VALUES {wanted}) CROSS JOIN features ON key = column2"
            for place, layout, crc32, data in database.execute(query, keys):
                if isinstance(layout, str) and isinstance(data, bytes) and checksum(layout, data) == crc32:
                    yield start + place, np.ndarray(*_parsed(layout), data)


def _write(recipe: str, features: Mapping[str, Floats]) -> None:
    encoded = {digest: (_layout(array), array.tobytes()) for digest, array in features.items()}
    with suppress(OSError, sqlite3.Error), _database() as database:
        store(database, recipe, encoded)


def _layout(array: Floats) -> str:
    return " ".join(map(str, (array.dtype.str, *array.shape)))


@lru_cache(16)
def _parsed(layout: str) -> tuple[tuple[int, ...], np.dtype[Any]]:
    dtype, *shape = layout.split()
    return tuple(map(int, shape)), np.dtype(dtype)
