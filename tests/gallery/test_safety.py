"""Crashes, full disks, and files that are not what they should be."""

import os
import pickle
import random
import re
import shutil
import sqlite3
import tempfile
import zlib
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest

from cardcam.errors import CardcamError
from cardcam.gallery import database, store
from cardcam.gallery.crops import png_of
from cardcam.gallery.store import GalleryFile
from tests.gallery.kill_stress import kill_repeatedly
from tests.gallery.samples import digests, encoded, snapshot

A, B = snapshot(1, 64), snapshot(2, 64)
NOBODY = 65534
posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX permissions and limits")


@pytest.fixture
def filled(path):
    with GalleryFile(path, create=True) as file:
        file.add_all([("a", A), ("b", B)])
    return path


def tamper(path, sql, *values):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute(sql, values)


def assert_refused(path, cause):
    """By name, and with every file beside it as it was."""
    before = {each: each.read_bytes() for each in path.parent.iterdir()}
    with pytest.raises(CardcamError, match=cause) as refusal, GalleryFile(path, create=True) as file:
        for each in file.gallery.snapshots:
            each.load()
    assert path.name in str(refusal.value)
    assert {each: each.read_bytes() for each in path.parent.iterdir()} == before


def test_a_killed_process_loses_no_confirmed_edit(tmp_path):
    edits, _ = kill_repeatedly(tmp_path, 5)
    assert edits >= 4


@posix_only
@pytest.mark.parametrize("room", [0, 6000, 60_000, 150_000])
def test_a_full_disk_leaves_the_gallery_whole_and_usable(filled, room):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    before, big = filled.read_bytes(), snapshot(3, 300)
    with GalleryFile(filled) as file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            with pytest.raises(CardcamError, match="disk is full"):
                file.add("c", big)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        file.refresh()
        assert (file.gallery.names, file.undo_title, filled.read_bytes()) == (("a", "b"), None, before)
        assert file.add("c", big)


@posix_only
def test_a_disk_that_fills_during_an_import_says_what_was_kept(file, monkeypatch):
    import resource

    monkeypatch.setattr(store, "BATCH_SECONDS", -1)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, limits[1]))
    try:
        with pytest.raises(CardcamError, match=r"disk is full.*keeps the 2 snapshots") as failure:
            file.add_all(iter([("a", A), ("b", B), ("c", snapshot(3, 300))]))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "unchanged" not in str(failure.value)
    assert file.gallery.names == ("a", "b")


@contextmanager
def ordinary_user():
    """Permissions do not bind root."""
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)


@posix_only
@pytest.mark.parametrize(("folder_mode", "file_mode"), [(0o555, 0o666), (0o777, 0o444)])
def test_a_read_only_gallery_can_be_used_but_not_edited(filled, any_size, folder_mode, file_mode):
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are closed to other users
        path = Path(shutil.copy(filled, folder))
        path.chmod(file_mode)
        path.parent.chmod(folder_mode)
        with ordinary_user(), GalleryFile(path) as file:
            assert np.array_equal(file.gallery.snapshots[0].load(), A.load())
            with pytest.raises(CardcamError, match="read-only"):
                file.remove("a")
            assert file.gallery.names == ("a", "b")
        assert path.read_bytes() == filled.read_bytes()


@posix_only
def test_no_gallery_is_created_in_a_read_only_folder():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o555)
        with ordinary_user(), pytest.raises(CardcamError, match=r"new\.cardcam .*permission denied"):
            GalleryFile(Path(folder, "new.cardcam"), create=True)


@posix_only
def test_an_edit_to_a_gallery_that_was_moved_away_is_refused(file, path):
    file.add("a", A)
    path.rename(path.with_name("elsewhere"))
    with pytest.raises(CardcamError, match="moved or deleted"):
        file.add("b", B)


def test_a_gallery_that_another_program_holds_is_reported_and_never_blocks_a_poll(filled, monkeypatch):
    with closing(sqlite3.connect(filled, isolation_level=None)) as other:
        with GalleryFile(filled) as file:
            other.execute("BEGIN EXCLUSIVE")
            assert not file.refresh()
        monkeypatch.setattr(database, "BUSY_TIMEOUT", 0.01)
        with pytest.raises(CardcamError, match="held by another program"):
            GalleryFile(filled)


@pytest.mark.parametrize("content", [b"", b"Dear diary", png_of(A.load()), pickle.dumps({"a": 1})], ids=len)
def test_another_kind_of_file_is_refused(path, content):
    path.write_bytes(content)
    assert_refused(path, "not a cardcam gallery")


def test_another_programs_database_keeps_its_unmerged_log(tmp_path, path):
    with closing(sqlite3.connect(tmp_path / "live")) as other:
        other.executescript("PRAGMA journal_mode = WAL; CREATE TABLE notes (text)")
        shutil.copy(tmp_path / "live", path)
        shutil.copy(tmp_path / "live-wal", f"{path}-wal")
    assert_refused(path, "not a cardcam gallery")


def test_a_newer_format_is_refused(filled):
    tamper(filled, "PRAGMA user_version = 4")
    assert_refused(filled, "newer format")


@pytest.mark.parametrize("kept", [0.01, 0.5, 0.99])
def test_a_cut_off_gallery_is_refused(filled, kept):
    content = filled.read_bytes()
    filled.write_bytes(content[: int(kept * len(content))])
    assert_refused(filled, "damaged")


def test_one_flipped_bit_in_a_snapshot_is_noticed(filled, any_size):
    content = bytearray(filled.read_bytes())
    content[content.index(png_of(A.load())[100:120])] ^= 1
    filled.write_bytes(content)
    assert_refused(filled, "damaged")


def test_damage_to_any_page_is_refused_or_harmless(filled):
    whole = filled.read_bytes()
    for start in range(0, len(whole), 2048):
        filled.write_bytes(whole[:start] + b"\xa5" * 2048 + whole[start + 2048 :])
        try:
            with GalleryFile(filled) as file:
                assert digests(file.gallery) == [("a", [A.digest]), ("b", [B.digest])]
        except CardcamError as error:
            assert filled.name in str(error)


_OTHER = png_of(B.load())
_OVERSIZED = encoded(np.zeros((900, 900, 3), np.uint8))


@pytest.mark.parametrize(
    "tampering",
    [
        ("CREATE TRIGGER t AFTER INSERT ON class BEGIN DELETE FROM snapshot; END",),
        ("CREATE VIEW v AS SELECT 1",),
        ("DROP TABLE crop",),
        ("UPDATE class SET name = name || char(27)",),
        ("UPDATE class SET name = name || hex(zeroblob(100))",),
        ("UPDATE class SET name = CAST(name AS BLOB)",),
        ("UPDATE class SET name = name || CAST(x'ff' AS TEXT)",),
        ("UPDATE snapshot SET digest = '../../x'",),
        ("UPDATE snapshot SET width = 1000000",),
        ("UPDATE snapshot SET outline = 'text'",),
        ("UPDATE snapshot SET outline = ?", np.full((4, 2), np.nan, "<f4").tobytes()),
        ("UPDATE snapshot SET outline = zeroblob(32)",),
        ("UPDATE crop SET image = zeroblob(5000000)",),
        *[
            ("UPDATE crop SET image = ?, crc32 = ?", png, zlib.crc32(png))
            for png in (_OTHER, _OVERSIZED, pickle.dumps(1))
        ],
    ],
    ids=lambda tampering: tampering[0],
)
def test_a_gallery_with_anything_but_plain_snapshots_is_refused(filled, any_size, tampering):
    tamper(filled, *tampering)
    assert_refused(filled, "damaged")


def test_nothing_deleted_lingers_in_the_file(file, path):
    secrets = {f"secret number {seed} {'x' * 60}": snapshot(seed) for seed in range(100, 200)}
    file.add("kept", A)
    file.add_all(list(secrets.items()))
    file.add("kept", B)
    names = list(secrets)
    file.rename(names[0], "renamed")
    file.remove("renamed", *names[1::2])
    file.remove(*names[2::2])
    content = path.read_bytes()
    assert png_of(A.load())[100:120] in content
    assert b"secret" not in content
    for secret in secrets.values():
        assert png_of(secret.load())[100:120] not in content
    assert list(path.parent.iterdir()) == [path]


def test_no_deleted_name_lingers_in_a_page_that_it_was_moved_from(file, path):
    rng, shared = random.Random(0), snapshot(0)
    names = [f"pupil {rng.getrandbits(40):013}" + "x" * rng.randrange(70) for _ in range(3000)]
    file.add_all([(name, shared) for name in names])
    file.remove(*rng.sample(names, 1500))
    assert set(re.findall(rb"pupil \d{13}", path.read_bytes())) == {name[:19].encode() for name in file.gallery.names}


def test_a_version_1_gallery_opens_and_can_be_edited(path):
    shutil.copy(Path(__file__).with_name("version-1.cardcam"), path)
    with GalleryFile(path) as file:
        assert [(entry.name, len(entry.snapshots)) for entry in file.gallery.classes] == [("Dáma ♥", 2), ("红桃", 1)]
        first = file.gallery.snapshots[0]
        assert first.load().shape == (48, 40, 3)
        assert first.load()[24, 20].tolist() == [10, 20, 200]
        assert first.outline.tolist() == [[8, 8], [31, 8], [31, 39], [8, 39]]
        assert file.add("new", A)
