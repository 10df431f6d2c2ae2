"""Pictures and sounds that a gallery's file keeps beside its snapshots. They are read when they are needed."""

import hashlib
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from cardcam.errors import CardcamError
from cardcam.gallery.database import connect, damaged, explained

# The padding pushes the content onto pages of its own, of which SQLite leaves no stale copies.
_ADD = "INSERT OR IGNORE INTO attachment SELECT ?, zeroblob(page_size), ? FROM pragma_page_size"
_DROP_UNUSED = """DELETE FROM attachment WHERE digest NOT IN (
    SELECT picture FROM detail WHERE picture NOT NULL UNION SELECT sound FROM detail WHERE sound NOT NULL
    UNION SELECT picture FROM entry WHERE picture NOT NULL)"""


@dataclass(unsafe_hash=True, slots=True)
class Attachment:
    """The bytes of one picture or sound file. Attachments with the same content are equal."""

    digest: str
    _path: Path | None = field(default=None, compare=False, repr=False)
    _content: bytes | None = field(default=None, compare=False, repr=False)

    @classmethod
    def of(cls, content: bytes) -> "Attachment":
        return cls(hashlib.sha256(content).hexdigest(), None, content)

    @classmethod
    def stored(cls, path: Path, digest: object) -> "Attachment | None":
        """Takes a column of the gallery at `path`, which may hold anything."""
        if digest is None:
            return None
        if not (isinstance(digest, str) and digest.isascii() and digest.isalnum()):
            raise damaged(path)
        return cls(digest, path)

    def content(self) -> bytes:
        """On any thread. Raises CardcamError if it is damaged, or another program has deleted it."""
        if self._content is not None:
            return self._content
        assert self._path
        with explained(self._path), closing(connect(self._path)) as database:
            if (content := self._fetch(database)) is None:
                raise CardcamError(f"The gallery {self._path} was changed or replaced while in use; try again.")
            return content

    def hold(self, database: sqlite3.Connection) -> None:
        """Keep the content in memory, so that undo can bring it back."""
        self._content = self._content or self._fetch(database)

    def store(self, database: sqlite3.Connection) -> None:
        if not database.execute("SELECT 1 FROM attachment WHERE digest = ?", (self.digest,)).fetchall():
            database.execute(_ADD, (self.digest, self.content()))

    def _fetch(self, database: sqlite3.Connection) -> bytes | None:
        for (content,) in database.execute(
            "SELECT content FROM attachment WHERE digest = ?", (self.digest,)
        ).fetchall():
            if not isinstance(content, bytes) or hashlib.sha256(content).hexdigest() != self.digest:
                raise damaged(self._path or Path())
            return content
        return None


def drop_unused(database: sqlite3.Connection) -> None:
    database.execute(_DROP_UNUSED)
