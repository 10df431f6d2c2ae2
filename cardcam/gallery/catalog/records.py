"""A catalog in JSON: Scryfall's, the Pokémon repository's and YGOPRODeck's records as they come, or a user's own."""

from collections.abc import Iterator, Mapping
from typing import Any, TextIO

from cardcam.gallery.catalog.json_values import json_values
from cardcam.gallery.catalog.rows import Columns, Row, is_key_heading
from cardcam.gallery.details import MAX_FIELD_LENGTH

Record = dict[str, Any]

# Each field, and the site's key for it.
_SCRYFALL = {
    "name": "name", "set": "set", "number": "collector_number", "set name": "set_name", "rarity": "rarity",
    "language": "lang", "printed name": "printed_name", "type": "type_line", "artist": "artist", "id": "id",
}  # fmt: skip
_POKEMON = {
    "name": "name", "number": "number", "rarity": "rarity", "type": "supertype", "artist": "artist", "id": "id",
    "description": "flavorText",
}  # fmt: skip
_YGOPRODECK = {
    "name": "name", "type": "type", "race": "race", "attribute": "attribute", "level": "level", "atk": "atk",
    "def": "def", "archetype": "archetype", "id": "id", "description": "desc",
}  # fmt: skip


def record_rows(text: TextIO) -> Iterator[Row]:
    """Raises ValueError, with what is wrong as the end of a sentence."""
    columns = Columns()
    records = (each for value in json_values(text) for each in _unwrapped(value))
    for number, (ids, record) in enumerate(records, 1):
        place = f"record {number:,}"
        if not isinstance(record, dict):
            raise ValueError(f"{place} is not an object with fields; give a list of those")
        if "collector_number" in record and record.keys() & {"object", "oracle_id", "image_uris", "card_faces"}:
            yield _scryfall(place, record)
        elif "supertype" in record and "-" in _text(record.get("id")):
            yield _pokemon(place, record)
        elif "card_images" in record:
            yield _ygoprodeck(place, record)
        else:
            row = columns.row(place, _flat(record))
            yield row._replace(files=(*ids, *row.files))


def _unwrapped(value: Any) -> list[tuple[tuple[str, ...], Any]]:
    """A file may be one object that holds the records: in a list, or each under its file's name or id."""
    if isinstance(value, dict) and value:
        lists = [value[key] for key in ("data", "cards", "items") if isinstance(value.get(key), list)]
        if not (lists or any(map(is_key_heading, value))):
            lists = [each for each in value.values() if _dicts(each)]
        if len(lists) == 1:
            return [((), each) for each in lists[0]]
        if all(isinstance(each, dict) for each in value.values()):
            return [((key,), each) for key, each in value.items()]
    return [((), value)]


def _scryfall(place: str, card: Record) -> Row:
    fields, prices = _picked(card, _SCRYFALL), _first(card.get("prices"))
    texts = [_text(face.get("oracle_text")) for face in _dicts(card.get("card_faces")) or [card]]
    priced = _picked(prices, {"price": "usd", "foil price": "usd_foil"})
    fields |= priced | {"currency": "USD" * bool(priced), "description": "\n\n".join(texts)}
    return _site_row(place, fields, (), (fields.get("id", ""),))


def _pokemon(place: str, card: Record) -> Row:
    """A card has no set of its own, and its picture's name is unique only within the set's folder."""
    set_id, _, number = card["id"].rpartition("-")
    fields = (
        {"name": "", "set": set_id} | _picked(card, _POKEMON) | _picked(_first(card.get("set")), {"set name": "name"})
    )
    pictures = ["/".join(_text(address).split("/")[-2:]) for address in _first(card.get("images")).values()]
    return _site_row(place, fields, (f"{set_id}/{number}", *pictures), (card["id"],))


def _ygoprodeck(place: str, card: Record) -> Row:
    """Each artwork has an id. A picture does not tell the printing, so only a card with one gets a set."""
    fields, printings = _picked(card, _YGOPRODECK), _dicts(card.get("card_sets"))
    if len(printings) == 1:
        fields |= _picked(printings[0], {"set": "set_name", "number": "set_code", "rarity": "set_rarity"})
    else:
        fields["printings"] = ", ".join(dict.fromkeys(_text(each.get("set_code")) for each in printings))
    if (price := _text(_first(card.get("card_prices")).get("tcgplayer_price"))).strip("0."):
        fields |= {"price": price, "currency": "USD"}
    return _site_row(place, fields, (), tuple(_text(each.get("id")) for each in [card, *_dicts(card["card_images"])]))


def _site_row(place: str, fields: dict[str, str], files: tuple[str, ...], ids: tuple[str, ...]) -> Row:
    return Row(place, {name: text[:MAX_FIELD_LENGTH] for name, text in fields.items() if text.strip()}, files, ids)


def _flat(record: Record) -> dict[str, str]:
    """An object within gives fields such as "prices usd"."""
    cells: dict[str, str] = {}
    for key, value in record.items():
        inner = {f"{key} {name}": each for name, each in value.items()} if isinstance(value, dict) else {key: value}
        cells |= {name: _text(each) for name, each in inner.items() if name.strip()}
    return cells


def _picked(record: Record, keys: Mapping[str, str]) -> dict[str, str]:
    return {name: text for name, key in keys.items() if (text := _text(record.get(key)))}


def _text(value: Any) -> str:
    """Empty for what is no text, number or plain list."""
    if isinstance(value, list):
        return ", ".join(each for each in value if isinstance(each, str))
    return value if isinstance(value, str) else str(value).lower() if isinstance(value, bool) else ""


def _dicts(value: Any) -> list[Record]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _first(value: Any) -> Record:
    return value if isinstance(value, dict) else next(iter(_dicts(value)), {})
