import re
from xml.etree import ElementTree

import numpy as np

from cardcam.sources.image_file import read_picture
from cardcam.teaching.experiments.figure import Figure
from cardcam.teaching.experiments.report import Note, Report, Section, Table, confusion_table

NAME = '<b>"x"</b> 红桃'


def test_names_stay_text_everywhere_and_nothing_is_fetched():
    picture = Figure.of(np.zeros((900, 700, 3), np.uint8), NAME)
    blocks = [NAME, Note(NAME), Table([NAME], [[NAME, NAME]]), confusion_table([(NAME, NAME)]), [picture]]
    html = Report(NAME, NAME, [Section(NAME, blocks)]).html()
    assert "<b>" not in html
    assert '"x"' not in html
    assert html.count("红桃") == 13
    assert re.findall(r'(?:src|href)="(.{5})', html) == ["data:"]


def test_a_confusion_table_counts_and_marks_answers():
    table = confusion_table([("a", "a"), ("a", "a"), ("a", None), ("b", "a")])
    assert list(table.header[1:]) == ["a", "b", "(unknown)"]
    assert table.rows == [["a", "2", "", "1"], ["b", "1", "", ""]]
    assert [table.mark(0, 1), table.mark(0, 3), table.mark(1, 1), table.mark(1, 2)] == ["right", "", "wrong", ""]


def test_figures_are_saved_as_files_that_replace_only_an_earlier_runs(tmp_path):
    def save(*captions):
        figures = [Figure.of(np.full((300, 200, 3), 90, np.uint8), caption) for caption in captions]
        Report("Trial", "", [Section("", [figures])]).save(tmp_path / "trial.html")
        return sorted(path.name for path in folder.iterdir())

    folder = tmp_path / "trial-figures"
    assert save("../" + NAME, "old") == ["01-b-x-b-红桃.png", "01-b-x-b-红桃.svg", "02-old.png", "02-old.svg"]
    assert read_picture(folder / "02-old.png").shape == (300, 200, 3)
    assert ElementTree.parse(folder / "02-old.svg").getroot().get("height") == "300"
    (folder / "02-old.svg").rename(folder / "kept.svg")
    (folder / "01-new.png").write_text("mine")
    assert save("new") == save("new") == ["01-new (2).png", "01-new (2).svg", "01-new.png", "kept.svg"]
    assert (folder / "01-new.png").read_text() == "mine"
