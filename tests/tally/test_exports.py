import csv
from decimal import Decimal

import pytest

from cardcam.gallery.details import Details
from cardcam.gallery.model import Gallery, GalleryClass
from cardcam.tally.arranging import arranged
from cardcam.tally.entries import Entry
from cardcam.tally.exports import as_text, may_replace, write_csv
from cardcam.tally.prices import parse_price, worth
from cardcam.tally.tally import Tally
from tests.results import gallery_of, snapshot

CARDS = {
    "lea-161": {"name": "Lightning Bolt", "set": "lea", "number": "161", "price": "$400.00", "foil price": "$1"},
    "m10-146": {"name": "Lightning Bolt", "set": "m10", "number": "146", "price": "$2.50", "lang": "de"},
    "afr-1": {"name": "+2 Mace", "set": "afr", "collector number": "1", "count": "=2+2"},
}


@pytest.fixture
def tally():
    classes = (GalleryClass(name, (snapshot(n),), Details(fields)) for n, (name, fields) in enumerate(CARDS.items()))
    made = Tally(Gallery(tuple(classes)))
    made.add(Entry("", 0, "lea-161", count=2, foil=True, condition="Damaged"))
    made.add(Entry("", 1, "m10-146"))
    made.add(Entry("", 2, "m10-146", candidates=("lea-161",)))
    made.add(Entry("", 3, "afr-1", count=3))
    return made


def rows(path, encoding="utf-8-sig"):
    return list(csv.reader(path.read_text(encoding).splitlines()))


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    tally = Tally(gallery_of("=1+1", 'Q♥, "red"'))
    for line in tally.unseen():
        tally.step(line, 2)
    write_csv(tmp_path / "tally.csv", tally.table())
    wanted = [["label", "count"], ["'=1+1", "2"], ['Q♥, "red"', "2"]]
    assert (
        rows(tmp_path / "tally.csv") == list(csv.reader(as_text(tally.table()).splitlines(), delimiter="\t")) == wanted
    )


def test_the_table_has_every_field_as_text(tally, tmp_path):
    write_csv(path := tmp_path / "tally.csv", tally.table())
    header, *lines = rows(path)
    assert header[:4] == ["label", "count", "name", "set"]
    assert [{name: cell for name, cell in zip(header, line, strict=True) if cell} for line in lines] == [
        {"label": "lea-161", "count": "2", **CARDS["lea-161"], "foil": "foil", "condition": "Damaged"},
        {"label": "m10-146", "count": "2", **CARDS["m10-146"], "alternatives": "lea-161"},
        {
            "label": "afr-1",
            "count": "3",
            "name": "'+2 Mace",
            "set": "afr",
            "collector number": "1",
            "count (field)": "'=2+2",
        },
    ]
    assert may_replace(path)


def test_moxfield_s_table_claims_no_printing_that_is_in_doubt(tally, tmp_path):
    write_csv(path := tmp_path / "moxfield.csv", tally.table(), "moxfield")
    assert path.read_text("utf-8").splitlines() == [
        "Count,Tradelist Count,Name,Edition,Condition,Language,Foil,Tags,Last Modified,Collector Number,Alter,Proxy,"
        "Purchase Price",
        "2,0,Lightning Bolt,lea,Damaged,English,foil,,,161,False,False,",
        "1,0,Lightning Bolt,,Near Mint,German,,check printing,,,False,False,",
        "1,0,Lightning Bolt,m10,Near Mint,German,,,,146,False,False,",
        "3,0,+2 Mace,afr,Near Mint,English,,,,1,False,False,",
    ]
    assert may_replace(path)
    path.write_text("label,country\n", "utf-8-sig")
    assert not may_replace(path)


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("3", "3", ""), ("0.125", "0.125", ""), ("$1,200.50", "1200.5", "$"), ("3,50 €", "3.5", "€"),
        ("1.234,50 EUR", "1234.5", "EUR"), ("1\u00a0234,5", "1234.5", ""), ("$1,234", "1234", "$"), (".5", "0.5", ""),
        ("CHF 1'200.00", "1200", "CHF"), ("1,234,567", "1234567", ""), ("1.2E+03", "1200", ""),
    ],
)  # fmt: skip
def test_prices_as_people_write_them(text, amount, currency):
    assert parse_price(text) == (Decimal(amount), currency)


@pytest.mark.parametrize("text", ["", "ask", "1.234", "1,234 €", "1.2.3", "3-5", "NaN", "1e9"])
def test_what_is_no_price_or_could_be_two_is_not_guessed(text):
    assert parse_price(text) is None


def test_the_total_search_and_sorting(tally):
    assert worth(tally.seen()) == "$7.00, and 3 without a price"
    assert [line.label for line in arranged(tally.seen(), "bolt LIGHT", "Price")] == ["m10-146", "m10-146", "lea-161"]
    assert [line.label for line in arranged(tally.seen(), "", "Set")] == ["afr-1", "lea-161", "m10-146", "m10-146"]
