import re

import numpy as np

from cardcam.teaching.experiments.report import Figure, Note, Report, Section, Table, confusion_table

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
