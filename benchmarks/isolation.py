"""Each row runs in a process of its own, so that none inherits another's memory, warm caches or window."""

import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from typing import Any
from unittest.mock import patch

from benchmarks.figures import Plan
from cardcam.folders import data_folder

# Unless glibc keeps freed memory, half of SIFT's time is page faults, which would flatter cardcam.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(10**9), "MALLOC_TRIM_THRESHOLD_": str(2 * 10**9)}
_BESIDE_SIFT = ("speed", "accuracy")


def run_alone(module: str, function: str, plan: Plan) -> Any:
    """The row starts with default settings, and never touches the user's. Feature caches are kept between runs."""
    os.environ["CARDCAM_HOME"] = str(plan.scratch / "cardcam-benchmark-home")
    shutil.rmtree(data_folder(), ignore_errors=True)
    with (
        patch.dict(os.environ, _KEEP_MEMORY if module in _BESIDE_SIFT else {}),
        ProcessPoolExecutor(1, get_context("spawn")) as pool,
    ):
        return pool.submit(_call, module, function, plan).result()


def _call(module: str, function: str, plan: Plan) -> Any:
    return getattr(import_module(f"benchmarks.{module}"), function)(plan)
