"""Reading catalogs, and matching their rows to classes."""

import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardcam.errors import CardcamError
from cardcam.gallery.catalog import json_values, reading
from cardcam.gallery.catalog.matching import match
from cardcam.gallery.catalog.reading import Catalog

PLAIN = 'file,name,price\nelf.jpg,"Elf, Élan",1.50\n007.png,Orc,2\n'
WANTED = {"elf": {"name": "Elf, Élan", "price": "1.50"}, "007": {"name": "Orc", "price": "2"}}
UUID = "0a1b2c3d-0000-4111-8222-333344445555"


def catalog(content):
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    return Catalog(content.encode() if isinstance(content, str) else content, "list")


def matched(content, *paths):
    """Each class is called by its file, and by as many folders as the path has."""
    pictures = {path.rpartition(".")[0].replace("/", " "): [f"/home/scans/{path}"] for path in paths}
    return match([catalog(content)], pictures)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace("\n", "\r"),
        PLAIN.encode("utf-16"),
        gzip.compress(PLAIN.encode()),
        "sep=;\nFile Name ; Name ; Price\nELF.JPG ; Elf, Élan ; 1.50\n7.png;Orc;2",
        "My cards, 2026\t\t\n\t\t\n\tImage\tName\tPrice\n\tC:\\scans\\elf.jpeg\tElf, Élan\t1.50\n\n\t007\tOrc\t2\n",
        'Datei,Name,Price,,\nelf.jpg,"Elf, Élan",1.50,,\nDatei,Name,Price,,\n007.png,Orc,="2",,\nTotal,,3.50,,\n',
        [{"file": "elf.jpg", "name": "Elf, Élan", "price": "1.50"}, {"file": "007.png", "name": "Orc", "price": 2}],
        '{"file": "elf", "name": "Elf, Élan", "price": 1.50}\n{"file": "7", "name": "Orc", "price": 2, "x": null}\n',
        {"version": 1, "stock": [{"Photo": "elf.jpg", **WANTED["elf"]}, {"Photo": "007.png", **WANTED["007"]}]},
        {"elf.jpg": WANTED["elf"], "007": WANTED["007"]},
    ],
    ids=range(12),
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    assert matched(content, "elf.jpg", "007.png").fields == WANTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no row of headings"),
        ("file,name\n", "no rows"),
        ("elf.jpg,Elf\norc.jpg,Orc\n", "no row of headings"),
        ('file,name\nelf.jpg,"Elf\norc.jpg,Orc\n', "line 2 has a quotation mark"),
        ("file,name\nelf.jpg,Elf\norc.jpg,Orc, big\n", "line 3 has more cells"),
        (PLAIN + "imp.jpg,Im", "cut off in line 4"),
        (PLAIN + "\0\0\0", "line 4 is not"),
        (PLAIN.encode("cp1252"), "CSV UTF-8"),
        (b"PK\x03\x04", "workbook"),
        ('[{"id": 1},\n{"id": 2}', "cut off in line 2"),
        ('{"id": 1}\n{"id": 2}\n{"id"', "cut off in line 3"),
        ("[" * 100_000, "damaged"),
        ('["elf"]', "not an object"),
        (gzip.compress(PLAIN.encode())[:-12], "cut off"),
    ],
    ids=range(14),
)
def test_what_cannot_be_read_is_named_with_its_cause(content, cause):
    with pytest.raises(CardcamError, match=f"The catalog list cannot be used: .*{cause}"):
        catalog(content)


def test_the_limits(monkeypatch):
    long = (PLAIN + "x.jpg,X,1\n" * 20_000).encode()
    monkeypatch.setattr(reading, "MAX_CATALOG_ROWS", 2000)
    with pytest.raises(CardcamError, match="over 2,000 rows"):
        catalog(long)
    monkeypatch.setattr(reading, "MAX_CATALOG_BYTES", 5000)
    for content in (long, gzip.compress(long), gzip.compress(long) + gzip.compress(b"\n")):
        with pytest.raises(CardcamError, match="larger than"):
            catalog(content)


def printing(**keys):
    usual = {"object": "card", "id": UUID, "name": "Ember Hound", "lang": "en", "set": "abc", "collector_number": "7"}
    return usual | {"prices": {"usd": "0.10", "usd_foil": None}, "legalities": {"modern": "legal"}} | keys


def test_scryfall_s_records():
    faces = [{"oracle_text": "Day."}, {"oracle_text": "Night."}]
    cards = [printing(), printing(id="b", set="xyz"), printing(id="c", name="Sun // Moon", set="q", card_faces=faces)]
    lines = gzip.compress("\n".join(map(json.dumps, cards)).encode())
    found = matched(lines, f"{UUID}.jpg", f"hound {UUID}.png", "xyz-7-ember-hound.jpg", "Sun.jpg", "Ember Hound.jpg")
    first = {"name": "Ember Hound", "set": "abc", "number": "7", "language": "en", "id": UUID}
    assert found.fields[UUID] == found.fields[f"hound {UUID}"] == first | {"price": "0.10", "currency": "USD"}
    assert found.fields["xyz-7-ember-hound"]["set"] == "xyz"
    assert found.fields["Sun"]["description"] == "Day.\n\nNight."
    assert found.ambiguous == ["Ember Hound"] and not {"set", "id"} & found.fields["Ember Hound"].keys()


def test_the_pokemon_repository_s_records_go_by_folder():
    cards = [
        {
            "id": f"one-{n}",
            "name": f"Beast {n}",
            "number": str(n),
            "supertype": "Pokémon",
            "images": {"small": f"https://example.org/one/{n}.png"},
        }
        for n in (1, 2, 3)
    ]
    found = matched(cards, "one/1_hires.png", "two/1.png", "two/2.png", "one-3.jpg").fields
    assert {name: fields["id"] for name, fields in found.items()} == {"one 1_hires": "one-1", "one-3": "one-3"}
    assert matched(cards, "2.png").fields["2"].items() >= {"set": "one", "number": "2", "name": "Beast 2"}.items()


def test_ygoprodeck_s_records_go_by_artwork_and_claim_no_printing():
    sets = [{"set_name": "A", "set_code": "A-1"}, {"set_name": "B", "set_code": "B-2"}]
    card = {
        "id": 1234,
        "name": "Golem",
        "desc": "Stone.",
        "card_images": [{"id": 1234}, {"id": 1235}],
        "card_sets": sets,
    }
    wanted = {"name": "Golem", "id": "1234", "description": "Stone.", "printings": "A-1, B-2"}
    assert matched({"data": [card]}, "00001234.jpg", "1235.jpg").fields == {"00001234": wanted, "1235": wanted}


def test_pictures_that_are_only_numbered_take_no_row_by_chance():
    pictures = {"mug": ["/a/mug/1.jpg", "/a/mug/2.jpg"], "cup": ["/a/cup/1.jpg"]}
    assert match([catalog("id,name\n1,Pen\n2,Mug\n")], pictures).fields == {"mug": {"id": "2", "name": "Mug"}}


words = st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]) | st.sampled_from(',;"\n|'), max_size=12)
rows = st.lists(st.tuples(words, words), min_size=1, max_size=8)


@given(
    rows, st.sampled_from(",;\t"), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
)
def test_any_text_comes_back_from_any_dialect(rows, delimiter, ending, encoding):
    table = [("file", "name", "note"), *((f"{n}.jpg", f"<{one}>", f"<{two}>") for n, (one, two) in enumerate(rows))]
    csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator=ending, quoting=csv.QUOTE_ALL).writerows(
        table
    )
    assert [(*row.files, *row.fields.values()) for row in catalog(text.getvalue().encode(encoding))] == table[1:]


values = st.recursive(
    st.none() | st.booleans() | words, lambda inner: st.lists(inner) | st.dictionaries(words, inner), max_leaves=8
)


@given(st.lists(st.dictionaries(words, values, max_size=4), max_size=5), st.integers(1, 40), st.booleans())
def test_json_reads_the_same_in_pieces_of_any_size(records, chunk, as_lines):
    text = "\n".join(map(json.dumps, records)) if as_lines else json.dumps(records, indent=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_values, "CHUNK", chunk)
        assert list(json_values.json_values(io.StringIO(text))) == records


@given(st.data(), st.sampled_from([printing(), {"id": "a-1", "supertype": ""}, {"card_images": []}, {"file": "a"}]))
def test_any_value_anywhere_in_a_record_gives_text_or_a_message(data, record):
    keys = st.sampled_from([*record, "card_faces", "images", "set", "card_sets", "card_prices", "name"])
    try:
        found = matched([record | data.draw(st.dictionaries(keys, values))], f"{UUID}.jpg", "a-1.jpg", "a.jpg")
    except CardcamError as error:
        assert "list" in str(error)
    else:
        assert all(isinstance(text, str) and text for fields in found.fields.values() for text in fields.values())


@given(st.data(), st.booleans())
def test_a_json_catalog_that_is_cut_anywhere_is_refused(data, packed):
    whole = json.dumps([printing(), printing()]).encode()
    whole = gzip.compress(whole) if packed else whole
    with pytest.raises(CardcamError, match="cannot be used"):
        catalog(whole[: data.draw(st.integers(0, len(whole) - 1))])
