"""This process's memory in megabytes, as Linux reports it. Elsewhere it is not a number."""

import math
import re
from pathlib import Path

_STATUS = Path("/proc/self/status")


def resident() -> float:
    return _read("VmRSS")


def peak() -> float:
    return _read("VmHWM")


def _read(field: str) -> float:
    kilobytes = re.search(rf"{field}:\s*(\d+)", _STATUS.read_text()) if _STATUS.exists() else None
    return int(kilobytes[1]) * 1024 / 1e6 if kilobytes else math.nan
