"""Fetch the backbone's weights from the model hub, once, and check them by their digest.

They are kept in the hub's own cache, which `HF_HOME` moves. Once they are there, nothing touches the network.
"""

import errno
import hashlib
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Self

from cardcam import processes
from cardcam.errors import CardcamError, reason
from cardcam.progress import Progress, unwatched

MODEL = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
FILE = "model.safetensors"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
MEGABYTES = 88

_MEGABYTE = 10**6
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT)

automatic = True
"""Whether `weights_path` may download unasked. The window turns this off, and asks."""


class ModelMissing(CardcamError):
    """The weights are needed, and are not here."""


def is_downloaded() -> bool:
    """Whether the weights are here, whole and unchanged."""
    return _checked_copy() is not None


def weights_path(progress: Progress = unwatched) -> Path:
    """The weights' file. If it is not here yet, say so on standard error and download it.

    Raises `ModelMissing` if that fails, and at once in the window and in worker processes, which never fetch unasked.
    """
    if path := _checked_copy():
        return path
    if not automatic or processes.is_worker:
        raise ModelMissing("Solid things need a model that is not downloaded yet; run `cardcam download`.")
    print(f"Downloading {MODEL} ({MEGABYTES} MB), the model for solid things. This happens once.", file=sys.stderr)
    return download(progress)


def download(progress: Progress = unwatched) -> Path:
    """Fetch the weights unless they are here, and report in megabytes. A failure leaves no partial file."""
    if path := _checked_copy():
        return path
    import huggingface_hub as hub
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

    progress(0, MEGABYTES)
    damaged = _copy() is not None
    with _discreet_hub():
        try:
            # Offline, this fails at once, whereas the download would retry for half a minute.
            hub.get_hf_file_metadata(hub.hf_hub_url(MODEL, FILE, revision=REVISION), token=False)
        except (httpx.HTTPError, OSError) as error:
            raise _failure(error, "the model hub cannot be reached") from error
        try:
            bar: Any = partial(_Bar, progress)
            path = Path(
                hub.hf_hub_download(MODEL, FILE, revision=REVISION, token=False, force_download=damaged, tqdm_class=bar)
            )
        except (httpx.HTTPError, OSError, ValueError) as error:
            raise _failure(error, "the connection was cut short") from error
    if not _checked_copy():
        path.resolve().unlink()
        path.unlink(missing_ok=True)
        raise _missing("what arrived has the wrong digest", "try again, on another network if this happens twice")
    return path


def _copy() -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(MODEL, FILE, revision=REVISION)
    except OSError:
        return None
    return Path(found) if isinstance(found, str) else None


def _checked_copy() -> Path | None:
    path = _copy()
    try:
        return path if path and _digest(path, path.stat().st_mtime_ns) == SHA256 else None
    except OSError:
        return None


@lru_cache(maxsize=1)
def _digest(path: Path, modified: int) -> str:
    """A file's SHA-256, computed again only when it was `modified` at another time."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _discreet_hub() -> Iterator[None]:
    """Turn off the hub's telemetry and its log, and have it report often enough for Cancel to work.

    Its variables in the environment would come too late for a script that has imported it already.
    """
    from huggingface_hub import constants

    # Xet, its other way to transfer files, cannot be cancelled.
    ours = {"HF_HUB_DISABLE_TELEMETRY": True, "HF_HUB_DISABLE_XET": True, "HF_HUB_DISABLE_SYMLINKS_WARNING": True}
    settings, log = vars(constants), logging.getLogger("huggingface_hub")
    theirs, level = {name: settings[name] for name in (*ours, "DOWNLOAD_CHUNK_SIZE")}, log.level
    settings.update(ours, DOWNLOAD_CHUNK_SIZE=_MEGABYTE // 4)
    log.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        settings.update(theirs)
        log.setLevel(level)


class _Bar:
    """As much of a tqdm bar as the hub uses, reporting to a `Progress`."""

    def __init__(self, progress: Progress, **_: object) -> None:
        self._progress, self._bytes = progress, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def update(self, more: int) -> None:
        self._bytes += more
        self._progress(self._bytes // _MEGABYTE, MEGABYTES)


def _failure(error: Exception, network_cause: str) -> ModelMissing:
    from huggingface_hub import constants, errors

    if isinstance(error, errors.OfflineModeIsEnabled):
        return _missing("HF_HUB_OFFLINE is set", "unset it and try again")
    if isinstance(error, errors.HfHubHTTPError):
        return _missing(f"the model hub answered with error {error.response.status_code}", "try again later")
    if isinstance(error, OSError) and (error.filename or error.errno in _DISK_FULL):
        cause = f"{constants.HF_HUB_CACHE} cannot be written ({reason(error)})"
        return _missing(cause, "make room there, or set HF_HOME to another folder")
    return _missing(network_cause, "check the connection and try again")


def _missing(cause: str, remedy: str) -> ModelMissing:
    return ModelMissing(f"The model for solid things was not downloaded, since {cause}; {remedy}.")
