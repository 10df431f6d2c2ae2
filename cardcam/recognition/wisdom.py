"""Keep FFTW's measured plans between runs."""

from contextlib import suppress
from functools import cache

from cardcam.folders import cache_folder
from cardcam.imaging.fft import measure_plans


@cache
def plan_transforms(*shapes: tuple[int, ...]) -> None:
    """Have the fastest plans for these shapes ready: measured on the first run, remembered after it."""
    path, known = cache_folder() / "fftw-wisdom", b""
    with suppress(OSError):
        known = path.read_bytes()
    wisdom = measure_plans(list(shapes), known)
    if len(wisdom) != len(known):
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(wisdom)
