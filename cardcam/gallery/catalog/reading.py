"""Read a catalog to its end, so that a damaged one is refused before anything is changed."""

import gzip
import io
import marshal
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path, PurePath
from typing import BinaryIO, cast

from cardcam.errors import CardcamError, unopenable
from cardcam.gallery.catalog.records import record_rows
from cardcam.gallery.catalog.rows import Row
from cardcam.gallery.catalog.tables import table_rows
from cardcam.progress import Progress, unwatched
from cardcam.sources.text_file import encoding_of

MAX_CATALOG_BYTES = 2**30  # unpacked; Scryfall's Default Cards is about half of this
MAX_CATALOG_ROWS = 500_000
TEXT_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson")
_WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")
LAST_SUFFIXES = {*TEXT_SUFFIXES, *_WORKBOOK_SUFFIXES, ".gz"}
_GZIP_START, _WORKBOOK_STARTS = b"\x1f\x8b", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{"\]])')
_JSON_NAME = re.compile(r"json(l)?(\.gz)?$", re.IGNORECASE)
_BATCH = 1000  # rows


def is_catalog_name(path: PurePath) -> bool:
    """A workbook counts, so that it is named as unreadable instead of being passed over in silence."""
    return path.name.lower().removesuffix(".gz").endswith(TEXT_SUFFIXES + _WORKBOOK_SUFFIXES)


class Catalog:
    """Only its rows' fields and keys are kept, and those compressed."""

    def __init__(self, file: Path | bytes, name: str = "", progress: Progress = unwatched) -> None:
        """Takes CSV, JSON or JSON Lines, gzipped or not, by path or content. Messages call it `name`."""
        self.name, self.length = name or str(file), 0
        self._batches: list[bytes] = []
        try:
            with file.open("rb") if isinstance(file, Path) else io.BytesIO(file) as stream:
                self._read(stream, progress)
        except UnicodeError as error:
            raise self._unusable("it is not Unicode text; save it as “CSV UTF-8”") from error
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise self._unusable("it is damaged or cut off; download it again") from error
        except OSError as error:
            raise unopenable(self.name, error) from error
        except ValueError as error:
            raise self._unusable(str(error)) from error
        if not self.length:
            raise self._unusable("it has no rows; choose another")

    def __iter__(self) -> Iterator[Row]:
        for batch in self._batches:
            yield from map(Row._make, marshal.loads(zlib.decompress(batch)))

    def _read(self, stream: BinaryIO, progress: Progress) -> None:
        size = stream.seek(0, io.SEEK_END)
        if size > MAX_CATALOG_BYTES:
            raise _too_large()
        with ExitStack() as stack:
            content = stream
            if _start_of(stream).startswith(_GZIP_START):
                stream.seek(max(size - 4, 0))
                if int.from_bytes(stream.read(4), "little") > MAX_CATALOG_BYTES:  # gzip states its length last
                    raise _too_large(", or else cut off")
                stream.seek(0)
                content = cast(BinaryIO, stack.enter_context(gzip.GzipFile(fileobj=stream)))
            if (start := _start_of(content)).startswith(_WORKBOOK_STARTS):
                raise ValueError("it is a workbook; save its sheet as “CSV UTF-8”")
            text = stack.enter_context(io.TextIOWrapper(_Limited(content), encoding_of(start), newline=""))
            is_json = _JSON_NAME.search(self.name) or _JSON_START.match(start.decode(text.encoding, "ignore"))
            rows = (record_rows if is_json else table_rows)(text)
            while batch := list(map(tuple, islice(rows, _BATCH))):
                self._batches.append(zlib.compress(marshal.dumps(batch), 1))
                self.length += len(batch)
                if self.length > MAX_CATALOG_ROWS:
                    raise ValueError(f"it has over {MAX_CATALOG_ROWS:,} rows; use a part of it")
                progress(stream.tell() // 1024, size // 1024)

    def _unusable(self, cause: str) -> CardcamError:
        return CardcamError(f"The catalog {self.name} cannot be used: {cause}.")


class _Limited(io.BufferedReader):
    """Stops where a gzip file outgrows the length that it stated."""

    def __init__(self, content: BinaryIO) -> None:
        super().__init__(cast(io.RawIOBase, content))

    def read1(self, size: int = -1, /) -> bytes:
        if self.tell() > MAX_CATALOG_BYTES:
            raise _too_large()
        return super().read1(size)


def _start_of(stream: BinaryIO) -> bytes:
    stream.seek(0)
    start = stream.read(4096)
    stream.seek(0)
    return start


def _too_large(otherwise: str = "") -> ValueError:
    limit = f"{MAX_CATALOG_BYTES // 2**30} GB"
    return ValueError(
        f"it is larger than {limit} unpacked{otherwise}; use a smaller one, such as Scryfall's Default Cards"
    )
