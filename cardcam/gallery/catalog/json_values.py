"""The records of a JSON array or of JSON Lines, read piece by piece."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

MAX_RECORD_LENGTH = 2**26  # characters; YGOPRODeck's whole catalog is one record of some 25 million
CHUNK = 2**18
_BLANK = re.compile(r"\s*")
# Numbers stay as they were written: 1.50 is a price, and 007 may be an id.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)


def json_values(text: TextIO) -> Iterator[Any]:
    """Raises ValueError, with what is wrong as the end of a sentence."""
    reader = _Reader(text)
    while reader.peek():
        if not reader.skip("["):
            yield reader.value()
            continue
        while not reader.skip("]"):
            yield reader.value()
            if not reader.skip(",") and reader.peek() != "]":
                raise reader.broken()


class _Reader:
    def __init__(self, text: TextIO) -> None:
        self._text, self._buffer, self._at, self._lines = text, "", 0, 1

    def peek(self) -> str:
        """The next character that is not blank; empty at the end."""
        while True:
            blank = _BLANK.match(self._buffer, self._at)
            self._at = blank.end() if blank else self._at
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def skip(self, mark: str) -> bool:
        found = self.peek() == mark
        self._at += found
        return found

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, self._at = _DECODER.raw_decode(self._buffer, self._at)
            except RecursionError as error:
                raise self.broken() from error
            except json.JSONDecodeError as error:
                failed_after = error.pos - self._at
                if len(self._buffer) - self._at > MAX_RECORD_LENGTH or not self._read_more():
                    self._at += failed_after
                    raise self.broken() from error
            else:
                return value

    def broken(self) -> ValueError:
        line = self._lines + self._buffer.count("\n", 0, self._at)
        return ValueError(f"its JSON is damaged or cut off in line {line:,}; correct it, or download it again")

    def _read_more(self) -> bool:
        """As much again as is left, so that a long record is not parsed over and over."""
        self._lines += self._buffer.count("\n", 0, self._at)
        rest = self._buffer[self._at :]
        more = self._text.read(max(CHUNK, len(rest)))
        self._buffer, self._at = rest + more, 0
        return bool(more)
