"""Large imports, at a small scale."""

import zipfile

import cv2
import numpy as np
import pytest

from cardcam import processes
from cardcam.enrolling import catalogs, duplicates, file_snapshots, transfer
from cardcam.enrolling.exporting import export_gallery
from cardcam.enrolling.transfer import import_pictures
from cardcam.gallery.store import GalleryFile
from cardcam.progress import Cancelled, unwatched
from cardcam.recognition.feature_table import FeatureTable
from cardcam.recognition.method import Sighting
from cardcam.recognition.verifier import ENTRY_RECIPE, Verifier, entry_in
from cardcam.sources.demo import art
from tests.gallery.samples import card_photo, digests, encoded, save

COUNT = 5


@pytest.fixture
def file(tmp_path):
    with GalleryFile(tmp_path / "catalog.cardcam", create=True) as opened:
        yield opened


@pytest.fixture
def scans(tmp_path):
    return [save(tmp_path / "scans" / f"bird {seed}.jpg", art.generated_card(seed, 160)) for seed in range(COUNT)]


def counting(monkeypatch, module, name):
    calls, usual = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: calls.append(given) or usual(*given))
    return calls


def test_a_sample_spares_a_catalog_the_search_but_not_a_photograph_among_it(file, scans, monkeypatch):
    for name, value in {"SMALLEST_CATALOG": 3, "SAMPLED": 2, "FEWEST_OF_A_SIZE": 2}.items():
        monkeypatch.setattr(catalogs, name, value)
    searched = counting(monkeypatch, file_snapshots, "flat_guess")
    import_pictures(file, [*scans, save(scans[0].with_name("photo.jpg"), card_photo(0))], "card")
    assert [picture.shape for picture, _ in searched] == [card_photo(0).shape]
    assert [each.load().shape[1] == 160 for each in file.gallery.snapshots] == [True] * COUNT + [False]


def test_a_few_scans_that_mislead_the_search_do_not_undo_the_catalog(file, scans, monkeypatch):
    for name in ("SMALLEST_CATALOG", "SAMPLED", "FEWEST_OF_A_SIZE"):
        monkeypatch.setattr(catalogs, name, COUNT)
    save(scans[0], cv2.resize(card_photo(0), art.generated_card(0, 160).shape[1::-1]))
    import_pictures(file, scans, "card")
    assert [each.load().shape[1] for each in file.gallery.snapshots] == [160] * COUNT


def test_photographs_of_one_size_are_no_catalog(file, tmp_path, monkeypatch):
    for name in ("SMALLEST_CATALOG", "SAMPLED", "FEWEST_OF_A_SIZE"):
        monkeypatch.setattr(catalogs, name, 2)
    import_pictures(file, [save(tmp_path / f"{seed}.jpg", card_photo(seed)) for seed in range(2)], "card")
    assert [each.load().shape[1] < 130 for each in file.gallery.snapshots] == [True, True]


def test_a_cancelled_import_is_resumed_and_no_entry_is_computed_twice(file, scans, monkeypatch):
    def cancel(done, total):
        if done == 2:
            raise Cancelled

    computed = counting(monkeypatch, file_snapshots, "entry_in")
    with pytest.raises(Cancelled):
        import_pictures(file, scans, "card", cancel, subject="whole")
    resumed = import_pictures(file, scans, "card", subject="whole")
    assert (resumed.known, resumed.added, len(computed)) == (2, {"card": COUNT - 2}, COUNT)
    cached = FeatureTable(file.gallery.snapshots, ENTRY_RECIPE, None, unwatched, None).rows
    assert np.array_equal(cached, [entry_in(Sighting.of(each)) for each in file.gallery.snapshots])


def test_other_processes_import_export_and_prepare_as_this_one_does(file, scans, tmp_path, monkeypatch):
    with zipfile.ZipFile(packed := tmp_path / "more.zip", "w") as archive:
        archive.writestr("good.jpg", encoded(art.generated_card(9, 160), ".jpg"))
        archive.writestr("bad.jpg", b"no picture")
    here = import_pictures(file, [*scans, packed], "card", subject="whole")
    rows = FeatureTable(file.gallery.snapshots, ENTRY_RECIPE, entry_in, unwatched, None).rows
    monkeypatch.setattr(processes, "WORTH_A_PROCESS", 0)
    monkeypatch.setattr("cardcam.gallery.connection.HELD_BYTES", 0)
    with GalleryFile(tmp_path / "again.cardcam", create=True) as again:
        there = import_pictures(again, [*scans, packed], "card", subject="whole")
        assert (digests(again.gallery), there.skipped, len(there.skipped)) == (digests(file.gallery), here.skipped, 1)
        assert np.array_equal(FeatureTable(again.gallery.snapshots, "anew", entry_in, unwatched, None).rows, rows)
        export_gallery(again.gallery, tmp_path / "out")
    assert len(list(tmp_path.glob("out/card/*.png"))) == COUNT + 1


@pytest.mark.parametrize(("large_gallery", "then"), [(10**6, "there may be more"), (1, "already enrolled as bird 2")])
def test_of_many_pictures_the_likeliest_duplicates_are_checked(file, scans, monkeypatch, large_gallery, then):
    """A large gallery is checked in another process, which keeps the usual limit."""
    for module in (duplicates, transfer):
        monkeypatch.setattr(module, "MOST_CHECKED", 1)
    monkeypatch.setattr(duplicates, "LARGE_GALLERY", large_gallery)
    twin = save(scans[0].with_name("twin.jpg"), cv2.convertScaleAbs(art.generated_card(1, 160), alpha=0.95))
    other = save(scans[0].with_name("other.jpg"), cv2.GaussianBlur(art.generated_card(2, 160), (0, 0), 1.2))
    named, more = import_pictures(file, [*scans[:2], twin, scans[2], other], subject="whole").warnings
    assert "twin.jpg is already enrolled as bird 1" in named
    assert then in more


def test_only_a_print_like_another_is_fitted_whichever_way_up_it_lies(file, scans, monkeypatch):
    judged = counting(monkeypatch, Verifier, "judge")
    assert (import_pictures(file, scans, subject="whole").warnings, judged) == ([], [])
    turned = save(scans[0].with_name("turned.jpg"), cv2.rotate(art.generated_card(3, 160), cv2.ROTATE_180))
    (warning,) = import_pictures(file, turned, subject="whole").warnings
    assert "turned.jpg is already enrolled as bird 3" in warning
