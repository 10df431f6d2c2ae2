"""How glibc deals with freed memory. With any other C library, these do nothing."""

import ctypes
import sys
from contextlib import suppress

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # options of `mallopt`
_MEGABYTE = 2**20


def reuse_free_memory() -> None:
    """Keep some of it. Otherwise each picture's arrays get fresh pages, which takes a tenth of an import's time."""
    _call("mallopt", _MMAP_THRESHOLD, 32 * _MEGABYTE)
    _call("mallopt", _TRIM_THRESHOLD, 64 * _MEGABYTE)


def return_free_memory() -> None:
    """What a thread has freed is kept for that thread alone, so another's large arrays would come on top of it."""
    _call("malloc_trim", 0)


def _call(function: str, *arguments: int) -> None:
    if sys.platform == "linux":
        with suppress(AttributeError):
            getattr(ctypes.CDLL(None), function)(*arguments)
