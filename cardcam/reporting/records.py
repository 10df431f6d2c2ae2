"""Results as plain data: JSON for programs, CSV for spreadsheets."""

import csv
import io
import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from cardcam.errors import CardcamError, reason
from cardcam.recognition.events import Event
from cardcam.recognition.result import RecognizedObject, Result
from cardcam.sources.source import Frame

CSV_COLUMNS = ("source", "frame", "track", "label", "nearest", "distance", "x", "y", "blur", "blur_size", "ms")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")


def json_record(frame: Frame, result: Result) -> dict[str, Any]:
    """One line of `cardcam recognize --json`."""
    return {
        "source": frame.source,
        "frame": frame.index,
        "ms": round(result.ms, 2),
        "stages": {name: round(ms, 2) for name, ms in result.stages.items()},
        "method": result.method,
        "advice": result.advice,
        "objects": [_object_record(frame, recognized) for recognized in result.objects],
    }


def event_record(event: Event) -> dict[str, Any]:
    """One line of `cardcam recognize --events`."""
    return {
        "event": event.kind,
        "label": event.label,
        "track": event.track,
        "source": event.source,
        "frame": event.frame,
        "object": event.number,
        "again": event.again,
        "confidence": event.confidence and round(float(event.confidence), 3),
        "center": [round(each, 1) for each in event.center],
        "angle": _degrees(event.angle),
        "zone": event.zone,
        "fields": dict(event.fields),
        "alternatives": list(event.alternatives),
    }


def csv_rows(frame: Frame, result: Result) -> list[list[object]]:
    """A row of CSV_COLUMNS per object. A frame with no object gets one row, empty but for its source, index and ms."""
    cells: list[list[object]] = []
    for recognized in result.objects:
        x, y = recognized.found.center
        blur = recognized.verdict.blur
        names = [_track(frame, recognized), recognized.label, recognized.nearest, _distance(recognized)]
        cells.append([*names, round(x, 1), round(y, 1), blur and blur.kind, blur and round(float(blur.size), 3)])
    nothing: list[object] = [None] * (len(CSV_COLUMNS) - 3)
    return [[frame.source, frame.index, *row, round(result.ms, 2)] for row in cells or [nothing]]


def spreadsheet_safe(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers stay numbers."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell


def csv_signature(columns: Sequence[str] = CSV_COLUMNS) -> bytes:
    """How a CsvFile with these columns starts."""
    header = io.StringIO()
    csv.writer(header).writerow(map(spreadsheet_safe, columns))
    return header.getvalue().encode("utf-8-sig", "backslashreplace")


class CsvFile:
    """A table that opens correctly in a spreadsheet, written as the rows come. It replaces whatever is at its path."""

    def __init__(
        self,
        path: Path,
        columns: Sequence[object] = CSV_COLUMNS,
        *,
        encoding: str = "utf-8-sig",
        safe: Callable[[object], object] = spreadsheet_safe,
    ) -> None:
        self.path, self._safe = path, safe
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # Without the byte order mark, Excel takes UTF-8 for a legacy encoding.
            self._file = path.open("w", encoding=encoding, errors="backslashreplace", newline="")
        except OSError as error:
            raise self._unwritable(error) from error
        self._writer = csv.writer(self._file)
        self.write([columns])

    def write(self, rows: Iterable[Iterable[object]]) -> None:
        try:
            self._writer.writerows(map(self._safe, row) for row in rows)
            self._file.flush()
        except OSError as error:
            with suppress(OSError):
                self._file.close()
            raise self._unwritable(error) from error

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _unwritable(self, error: OSError) -> CardcamError:
        return CardcamError(f"Cannot write {self.path} ({reason(error)}); close it elsewhere or choose another file.")


def _object_record(frame: Frame, recognized: RecognizedObject) -> dict[str, Any]:
    blur = recognized.verdict.blur
    return {
        "label": recognized.label,
        "nearest": recognized.nearest,
        "distance": _distance(recognized),
        "confidence": recognized.confidence and round(recognized.confidence, 4),
        "visible": round(recognized.visible, 2),
        "outline": recognized.found.outline.astype(float).round(1).tolist(),
        "track": _track(frame, recognized),
        "blur": blur and {"kind": blur.kind, "size": round(float(blur.size), 3), "angle": round(float(blur.angle), 1)},
        "angle": _degrees(recognized.angle),
        "zone": recognized.zone,
        "fields": dict(recognized.fields),
        "alternatives": list(recognized.alternatives),
    }


def _degrees(angle: float | None) -> float | None:
    return angle and round(angle, 1) % 360


def _track(frame: Frame, recognized: RecognizedObject) -> int | None:
    return int(recognized.track) if frame.moving else None


def _distance(recognized: RecognizedObject) -> float | None:
    """JSON has no infinity."""
    distance = recognized.distance
    return float(f"{distance:.6g}") if distance is not None and math.isfinite(distance) else None
