"""Planned FFTW transforms of real images, over the last two axes."""

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import pyfftw

from cardcam.imaging.arrays import Floats, Spectrum

_PLANS_PER_THREAD = 64
_planner = threading.Lock()  # FFTW's planner and its wisdom are shared by all threads, and unguarded


def _plan(shape: tuple[int, ...], double: bool, inverse: bool, effort: tuple[str, ...]) -> Any:
    image = pyfftw.empty_aligned(shape, np.float64 if double else np.float32)
    half = pyfftw.empty_aligned((*shape[:-1], shape[-1] // 2 + 1), np.complex128 if double else np.complex64)
    source, target = (half, image) if inverse else (image, half)
    direction = "FFTW_BACKWARD" if inverse else "FFTW_FORWARD"
    with _planner:
        return pyfftw.FFTW(source, target, axes=(-2, -1), direction=direction, flags=effort)


def _best_known_plan(shape: tuple[int, ...], double: bool, inverse: bool) -> Any:
    try:
        return _plan(shape, double, inverse, ("FFTW_MEASURE", "FFTW_WISDOM_ONLY"))
    except RuntimeError:  # this shape was never measured
        return _plan(shape, double, inverse, ("FFTW_ESTIMATE",))


class _Plans(threading.local):
    """A plan owns its buffers, so two threads must never share one."""

    def __init__(self) -> None:
        self.get: Callable[[tuple[int, ...], bool, bool], Any] = lru_cache(_PLANS_PER_THREAD)(_best_known_plan)


_plans = _Plans()


def measure_plans(shapes: list[tuple[int, ...]], wisdom: bytes) -> bytes:
    """Find the fastest float32 plans for these shapes, about twice as fast as guessed ones.

    That takes a tenth of a second per shape, or no time given the `wisdom` that an earlier call returned.
    """
    with _planner:
        pyfftw.import_wisdom((b"", wisdom, b""))
    for shape in shapes:
        for inverse in (False, True):
            _plan(shape, False, inverse, ("FFTW_MEASURE",))
    with _planner:
        return bytes(pyfftw.export_wisdom()[1])


def rfft2(image: Floats) -> Spectrum:
    """The half spectrum, [..., v, u] with u ≥ 0. float64 stays double; everything else is done in float32."""
    plan = _plans.get(image.shape, image.dtype == np.float64, False)
    plan.input_array[...] = image
    plan.execute()
    return np.array(plan.output_array)


def irfft2(spectrum: Spectrum, width: int) -> Floats:
    """The image, `width` pixels wide, that has this half spectrum."""
    plan = _plans.get((*spectrum.shape[:-1], width), spectrum.dtype == np.complex128, True)
    plan.input_array[...] = spectrum
    plan.execute()
    return np.asarray(plan.output_array * (1 / (width * spectrum.shape[-2])))
