"""What Windows and macOS do differently with files."""

import sqlite3
import struct
import sys
import zipfile
import zlib
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from cardcam.enrolling.zips import Zips
from cardcam.gallery import database
from cardcam.gallery.store import GalleryFile


class OnShare(PureWindowsPath):
    def absolute(self):
        return ShareFile(r"\\server\share\class 4", self)


class ShareFile(PureWindowsPath):
    def as_uri(self):
        return "file:" + self.as_posix().replace(" ", "%20")


def test_a_relative_name_on_a_network_share_gives_sqlite_no_authority(monkeypatch):
    asked, connect = [], sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda name, **_: asked.append(name) or connect(":memory:"))
    database.connect(OnShare("deck.cardcam")).close()
    assert asked == ["file:////server/share/class%204/deck.cardcam?mode=rw"]


def test_edits_are_flushed_through_a_mac_s_drive_cache(tmp_path):
    GalleryFile(tmp_path / "g.cardcam", create=True).close()
    with closing(database.open_checked(tmp_path / "g.cardcam")) as connection:
        assert connection.execute("PRAGMA fullfsync").fetchone() == (1,)


@pytest.mark.parametrize(("system", "encoding"), [(0, "oem" if sys.platform == "win32" else "cp437"), (3, "utf-8")])
def test_a_zip_s_names_are_read_as_the_system_that_made_it_writes_them(tmp_path, system, encoding):
    name = "König.png".encode(encoding, "replace")
    entry = zipfile.ZipInfo("x" * len(name))  # zipfile would flag any other name as UTF-8
    entry.create_system = system
    with zipfile.ZipFile(path := tmp_path / "deck.zip", "w") as archive:
        archive.writestr(entry, b"")
    path.write_bytes(path.read_bytes().replace(entry.filename.encode(), name))
    with closing(Zips()) as zips:
        assert list(zips.members(path)) == [PurePosixPath(name.decode(encoding))]


@pytest.mark.skipif(sys.version_info < (3, 12), reason="zipfile does not read the field yet")
def test_a_name_that_a_zip_also_gives_in_unicode_is_taken_as_it_is(tmp_path):
    entry, name = zipfile.ZipInfo("__.png"), "红桃.png".encode()
    entry.create_system = 0
    entry.extra = struct.pack("<HHBL", 0x7075, 5 + len(name), 1, zlib.crc32(b"__.png")) + name
    with zipfile.ZipFile(path := tmp_path / "deck.zip", "w") as archive:
        archive.writestr(entry, b"")
    with closing(Zips()) as zips:
        assert list(zips.members(path)) == [PurePosixPath("红桃.png")]
