import pytest

from cardcam.enrolling.name_lists import MAX_LIST_BYTES, as_text, numbers, parse_names, read_names, standard_deck
from cardcam.errors import CardcamError

NAMES = ["Dáma ♥", "Smith, J", "7"]
LINES = "Dáma ♥\r\nSmith, J \r\n\r\n7\r\n"


def test_the_ready_lists():
    assert len(set(standard_deck())) == 52
    assert numbers(3) == ["1", "2", "3"]


@pytest.mark.parametrize(
    "text", [LINES, "Dáma ♥\tSmith, J\t7\n", 'Dáma ♥, "Smith, J", 7', "No.\tName\n1\tDáma ♥\n2\tSmith, J\n3\t7"]
)
def test_names_are_pasted_as_lines_a_row_or_a_table(text):
    assert parse_names(text) == NAMES


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("notepad.txt", LINES, "utf-8"),
        ("notepad.txt", LINES, "utf-8-sig"),
        ("notepad.txt", LINES, "utf-16"),
        ("excel.txt", 'Dáma ♥\t\r\n"Smith, J"\t\r\n7\t\r\n', "utf-16"),
        ("excel.csv", 'Dáma ♥\r\n"Smith, J"\r\n7\r\n', "utf-8-sig"),
        ("excel.csv", "Name;Count\r\nDáma ♥;1\r\nSmith, J;2\r\n7;3\r\n;\r\n", "utf-8-sig"),
        ("excel.txt", 'Dáma ♥\r\n"Smith, J"\r\n7\r\n', "utf-16"),
        ("hinted.csv", "sep=;\nNo.;Name\n1;Dáma ♥\n2;Smith, J\n3;7", "utf-8"),
        ("titled.csv", 'My deck\n\nname\nDáma ♥\n"Smith, J"\n7', "utf-8"),
    ],
)
def test_files_read_as_notepad_and_spreadsheets_save_them(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read_names(tmp_path / name) == NAMES


@pytest.mark.parametrize("suffix", [".txt", ".csv"])
@pytest.mark.parametrize(
    ("text", "names", "told"),
    [
        ("Class,Name\nMage,Jaina\nRogue,Valeera\n", "Jaina Valeera", "under “Name”"),
        ("Class;Card\nMage;Jaina\n", "Jaina", "under “Card”"),
        ("Apple\nBox\nLabel\nMug\n", "Apple Box Label Mug", ""),
        ("Apple\n\nLabel\n\nMug\n", "Apple Label Mug", ""),
        ("Card\nAlba\nBruno\n", "Alba Bruno", "put the line “Name” first"),
        ("Name\nCard\nTotal\n", "Card Total", ""),
        ("My deck\n\nCard\nAlba\n", "Alba", "under “Card”"),
        ("# Exported today\nCard\nAlba\n", "Alba", "under “Card”"),
        ("Box, Label, Mug", "Box Label Mug", ""),
        ("Name,Price\nAlba,1\nBruno,2\nTotal,3\n", "Alba Bruno", "“Total”, is left out"),
    ],
)
def test_headings_are_told_from_names_and_what_is_left_out_is_said(tmp_path, suffix, text, names, told):
    path, sentences = tmp_path / f"list{suffix}", []
    path.write_text(text, "utf-8")
    assert read_names(path, sentences.append) == names.split()
    assert told in " ".join(sentences) if told else not sentences


@pytest.mark.parametrize("names", [["a", "b"], ["Label", "Mug"], ["a", "Name"], ["Smith, J"], ['"a"', "b;Card"]])
def test_names_survive_being_shown_for_editing(names):
    assert parse_names(as_text(names)) == names


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Dáma".encode("cp1252"), "UTF-8"),
        (b"a,1\nb,2", "several columns"),
        (b"Card,Label\na,b", "Several columns could"),
        (b"1,a\n2,Label\n3,b", "several columns"),
        (b"a\nb\na", "a more than once"),
        (b'"a\nb', "quotation mark"),
        (b"\n", "empty"),
        (b"Class,Name", "empty"),
        (b"a" * (MAX_LIST_BYTES + 1), "larger than"),
    ],
    ids=range(9),
)
def test_an_ambiguous_list_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "names.csv").write_bytes(content)
    with pytest.raises(CardcamError, match=cause):
        read_names(tmp_path / "names.csv")
