"""The one download: it happens once, tells nothing about the user, and fails in one sentence."""

import os
from types import SimpleNamespace

import pytest
from huggingface_hub import constants, file_download

from cardcam import processes
from cardcam.cli import main
from cardcam.progress import Cancelled
from cardcam.things import download


def kept(tmp_path):
    return list((tmp_path / "hub").glob("*/blobs/*"))


def test_the_model_is_fetched_once_and_that_is_said(hub, capsys):
    assert not download.is_downloaded()
    steps = []
    path = download.weights_path(lambda done, total: steps.append(done))
    assert path.read_bytes() == hub.content
    assert steps == sorted(steps) and set(steps) == {0, 1, 2, 3}
    assert capsys.readouterr().err.count("\n") == 1
    hub.requests.clear()
    assert download.is_downloaded() and download.weights_path() == path
    assert not hub.requests and not capsys.readouterr().err


def test_no_token_and_no_telemetry_are_sent(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    telemetry_off = []
    download.download(lambda done, total: done and telemetry_off.append(constants.HF_HUB_DISABLE_TELEMETRY))
    assert hub.requests and not any("hf_made_up" in str(headers) for headers in hub.requests)
    assert telemetry_off and all(telemetry_off)
    assert not constants.HF_HUB_DISABLE_TELEMETRY


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda hub: hub.go_offline(), "cannot be reached; check the connection"),
        (lambda hub: setattr(hub, "status", 503), "error 503; try again later"),
        (lambda hub: setattr(hub, "cut_short", True), "cut short; check the connection"),
        (lambda hub: setattr(hub, "content", b"a hotel's login page"), "wrong digest; try again"),
        (lambda hub: setattr(constants, "HF_HUB_OFFLINE", True), "HF_HUB_OFFLINE is set; unset it"),
    ],
)
def test_a_failure_is_one_sentence_and_leaves_nothing(hub, tmp_path, capsys, monkeypatch, fault, cause):
    monkeypatch.setattr(file_download, "time", SimpleNamespace(sleep=lambda seconds: None))
    fault(hub)
    with pytest.raises(SystemExit, match="2"):
        main(["download"])
    _, sentence = capsys.readouterr().err.splitlines()
    assert cause in sentence
    assert not download.is_downloaded() and not kept(tmp_path)


def test_a_folder_that_cannot_be_written_is_named(hub, tmp_path):
    (tmp_path / "hub").write_text("a file in the folder's place")
    with pytest.raises(download.ModelMissing, match="set HF_HOME"):
        download.download()


def test_cancelling_leaves_nothing_and_the_next_try_works(hub, tmp_path, capsys):
    def cancel(done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        download.download(cancel)
    assert not download.is_downloaded() and not kept(tmp_path)
    with pytest.raises(SystemExit, match="0"):
        main(["download"])
    assert str(tmp_path) in capsys.readouterr().out


def test_a_copy_that_was_damaged_later_is_fetched_again(hub):
    path = download.download()
    path.write_bytes(b"rotten")
    os.utime(path, (0, 0))
    assert not download.is_downloaded()
    assert download.weights_path().read_bytes() == hub.content


@pytest.mark.parametrize(("module", "name", "value"), [(download, "automatic", False), (processes, "is_worker", True)])
def test_the_window_and_workers_fetch_nothing_unasked(hub, monkeypatch, module, name, value):
    monkeypatch.setattr(module, name, value)
    with pytest.raises(download.ModelMissing, match="cardcam download"):
        download.weights_path()
    assert not hub.requests


def test_the_real_model_has_the_stated_size(real_model):
    assert round(real_model.stat().st_size / 10**6) == download.MEGABYTES
