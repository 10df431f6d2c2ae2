"""Settings while another program has their file open, which Windows answers with refusals."""

from pathlib import Path

from cardcam.folders import data_folder
from cardcam.gui.settings import Settings


def remember(settings, **changes):
    settings.remember(**changes)
    settings._writer.submit(lambda: None).result()


def refuse(*_):
    raise PermissionError(13, "The file is being used by another process")


def test_changes_are_kept_though_the_file_cannot_be_replaced(monkeypatch):
    remember(Settings(), theme="dark")
    with monkeypatch.context() as held:
        held.setattr(Path, "replace", refuse)
        remember(Settings(), mirror=True)
        assert (Settings().now.theme, Settings().now.mirror) == ("dark", True)
    remember(Settings(), side_width=400)
    assert [path.name for path in data_folder().iterdir()] == ["settings.json"]
    assert (Settings().now.mirror, Settings().now.side_width) == (True, 400)


def test_changes_are_kept_while_the_file_is_really_open():
    remember(Settings(), theme="dark")
    with (data_folder() / "settings.json").open():
        remember(Settings(), theme="light")
    assert Settings().now.theme == "light"


def test_a_file_that_could_not_be_read_is_not_overwritten_with_defaults(monkeypatch):
    remember(Settings(), own_gallery="mine.cardcam")
    with monkeypatch.context() as held:
        held.setattr(Path, "read_bytes", refuse)
        remember(settings := Settings(), theme="dark", own_gallery="")
    remember(settings, mirror=True)
    now = Settings().now
    assert (now.own_gallery, now.theme, now.mirror) == ("mine.cardcam", "dark", True)


def test_half_a_draft_is_passed_over():
    remember(Settings(), theme="dark")
    (data_folder() / "settings.new").write_text('{"theme": "li')
    assert Settings().now.theme == "dark"
