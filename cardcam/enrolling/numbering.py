"""Names for the objects on sheets: `deck 1`, `deck 2` and so on."""

import re
from collections import Counter
from collections.abc import Iterable


class SheetNumbers:
    """Counts on from one sheet to the next and past the enrolled classes, so that no two objects share a name."""

    def __init__(self, enrolled: Iterable[str]) -> None:
        self._enrolled = set(enrolled)
        self._last: Counter[str] = Counter()

    def name(self, stem: str, known_as: Iterable[str]) -> str:
        """An object that is `known_as` such a name keeps it, so that an import can be repeated or resumed."""
        for name in known_as:
            if re.fullmatch(rf"{re.escape(stem)} \d+", name):
                return name
        while True:
            self._last[stem] += 1
            if (name := f"{stem} {self._last[stem]}") not in self._enrolled:
                return name
