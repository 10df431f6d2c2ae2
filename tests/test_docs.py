"""The docs say what the code does."""

import doctest
import itertools
import re
from pathlib import Path

import pytest

import cardcam
from cardcam.cli import main
from cardcam.enrolling import name_lists, zips
from cardcam.gallery import database, details, model, own_media
from cardcam.gallery.catalog import reading
from cardcam.recognition import choice
from cardcam.sources import image_file, video_format
from cardcam.sources.demo.source import Demo

DOCS = Path(__file__).parents[1] / "docs"


def page(name):
    return (DOCS / name).read_text("utf-8")


def test_the_api_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="0"):
        main(["gallery", "export", "demo:pictures", "cards"])
    failed, attempted = doctest.testfile(str(DOCS / "api.md"), module_relative=False, encoding="utf-8")
    assert attempted and not failed


def test_the_live_loop_shows_annotated_frames(qapp, monkeypatch):
    monkeypatch.setattr(Demo, "__iter__", lambda demo: itertools.islice(iter(demo.read, None), 2))
    (program,) = re.findall(r"```python\n(.*?)```", page("api.md"), re.DOTALL)
    exec(program.replace('"demo"', '"demo:pictures"'), names := {})
    window = names["window"]
    assert names["frame"].index == 1
    assert window.grab().toImage().pixelColor(640, 360).getRgb()[2::-1] == tuple(names["shown"][360, 640])
    window.close()


def test_every_public_name_exists_and_is_documented():
    for name in cardcam.__all__:
        assert getattr(cardcam, name).__name__ == name
        assert name in page("api.md")


def test_the_documented_schema_is_the_real_one():
    assert re.findall(r"^CREATE .*", page("gallery-format.md"), re.MULTILINE) == list(database.SCHEMA)


@pytest.mark.parametrize(
    "stated",
    [
        f"| {image_file.MAX_PIXELS // 10**6} megapixels",
        f"| {video_format.MAX_VIDEO_PIXELS // 10**6} megapixels",
        f"| {zips.MAX_ZIP_ENTRIES:,} entries, and {zips.MAX_ZIP_BYTES // 2**30} GB",
        f"| {zips.MAX_ZIP_PICTURE_BYTES // 2**20} MB",
        f"| {choice.MAX_OBJECTS} |",
        f"| {model.MAX_NAME_LENGTH} characters",
        f"| {name_lists.MAX_LIST_BYTES // 2**20} MB",
        f"| {model.MAX_CROP_SIDE} pixels",
        f"| {details.MAX_FIELDS}, of {details.MAX_FIELD_LENGTH:,} characters",
        f"| {own_media.MAX_SOUND_BYTES // 2**20} MB",
        f"| {reading.MAX_CATALOG_BYTES // 2**30} GB unpacked, and {reading.MAX_CATALOG_ROWS:,} rows",
    ],
)
def test_the_stated_limits_are_the_real_ones(stated):
    assert stated in page("command-line.md")


@pytest.mark.parametrize("path", [*sorted(DOCS.glob("*.md")), *sorted(DOCS.parent.glob("*.md"))], ids=lambda p: p.name)
def test_every_link_leads_to_a_page_and_a_heading(path):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        target = path.parent / name if name else path
        assert target.is_file()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_command_lines_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in re.search(r"```sh\n(.*?)```", page("command-line.md"), re.DOTALL)[1].splitlines():
        with pytest.raises(SystemExit, match="0"):
            main(line.split()[1:])
