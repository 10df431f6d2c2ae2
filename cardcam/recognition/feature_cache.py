"""Features of snapshots, kept in the user's cache folder by content and recipe.

The cache is disposable. Whatever is missing, damaged or cannot be stored is computed again from the snapshot.
"""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import numpy as np

from cardcam.folders import cache_folder
from cardcam.gallery.cache import FILES, key_of, open_cache, store
from cardcam.gallery.model import Snapshot
from cardcam.imaging.arrays import Floats
from cardcam.progress import Progress, breathing
from cardcam.recognition.method import Sighting

BATCH = 200  # snapshots per transaction, so that a cancelled run keeps most of its work
LOCK_WAIT = 0.05  # seconds; computing a feature is quicker than waiting longer for another process


def cached_features(
    snapshots: Sequence[Snapshot], recipe: str, compute: Callable[[Sighting], Floats], progress: Progress
) -> list[Floats]:
    """One array per snapshot. `recipe` names what `compute` does, with every option that changes its answer."""
    return cached_feature_sets(snapshots, recipe, lambda sighting: {recipe: compute(sighting)}, progress)


def cached_feature_sets(
    snapshots: Sequence[Snapshot], recipe: str, compute: Callable[[Sighting], dict[str, Floats]], progress: Progress
) -> list[Floats]:
    """Like `cached_features`, where one pass over a snapshot serves several recipes: all are stored, one is given."""
    features = _read([key_of(snapshot.digest, recipe) for snapshot in snapshots])
    missing = [index for index in range(len(snapshots)) if index not in features]
    for start in range(0, len(missing), BATCH):
        fresh: dict[tuple[str, str], Floats] = {}
        for done, index in enumerate(missing[start : start + BATCH], start):
            progress(done, len(missing))
            computed = compute(Sighting.of(snapshots[index]))
            features[index] = computed[recipe]
            fresh |= {(snapshots[index].digest, name): array for name, array in computed.items()}
        _write(fresh)
    return [features[index] for index in range(len(snapshots))]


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


def _read(keys: list[str]) -> dict[int, Floats]:
    found = {}
    with suppress(OSError, sqlite3.Error), _database() as database:
        for start in range(0, len(keys), BATCH):
            batch = keys[start : start + BATCH]
            query = f"SELECT key, data FROM features WHERE key IN ({','.join('?' * len(batch))})"
            for key, data in breathing(database.execute(query, batch)):
                with suppress(zlib.error, TypeError):  # zlib's checksum finds a damaged row
                    layout, _, values = zlib.decompress(data).partition(b"\n")
                    dtype, shape = json.loads(layout)
                    found[key] = np.frombuffer(values, dtype).reshape(shape)
    return {index: found[key] for index, key in enumerate(keys) if key in found}


def _write(features: dict[tuple[str, str], Floats]) -> None:
    encoded = {key: _encoded(array) for key, array in features.items()}
    with suppress(OSError, sqlite3.Error), _database() as database:
        store(database, encoded)


def _encoded(array: Floats) -> bytes:
    level = int(array.dtype == np.uint8)  # floats hardly shrink, and unpacking them would slow down every opening
    return zlib.compress(json.dumps([array.dtype.str, array.shape]).encode() + b"\n" + array.tobytes(), level)
