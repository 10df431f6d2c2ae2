"""What a list is worth, by its classes' `price` fields."""

import re
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from cardcam.tally.entries import Line

_CURRENCY = r"(?:[A-Za-z]{1,3}\.?)?[$€£¥₹₩]?"
_PRICE = re.compile(rf"({_CURRENCY}) ?(\d[\d.,' ]{{0,20}}|[.,]\d{{1,2}}) ?({_CURRENCY})")
_GROUPED = re.compile(r"(\d*|\d{1,3}([.,' ])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_EXPONENT = re.compile(r"\d(\.\d+)?[Ee][+-]\d\d?")  # as a spreadsheet may save a number
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def parse_price(text: str) -> tuple[Decimal, str] | None:
    """The amount and currency in such as "$1,200.50" or "3,50 €". None for other text, and for "1.234"."""
    if _EXPONENT.fullmatch(text):
        return Decimal(text), ""
    if not (price := _PRICE.fullmatch(" ".join(text.replace("’", "'").split()))):
        return None
    currency, number = price[1] or price[3], price[2].strip()
    if _AMBIGUOUS.fullmatch(number):  # a thousand, or one and a bit
        return (Decimal(number.replace(",", "")), currency) if "," in number and currency in ("$", "£", "¥") else None
    if re.fullmatch(r"\d*[.,]\d+", number):
        return Decimal(number.replace(",", ".")), currency
    if not (parts := _GROUPED.fullmatch(number)):
        return None
    return Decimal(re.sub(r"\D", "", parts[1]) + "." + (parts[3] or "0")), currency


def price_of(line: Line) -> tuple[Decimal, str] | None:
    """Of one copy."""
    if not line.enrolled:
        return None
    fields = line.enrolled.fields
    price = parse_price((line.foil and fields.get("foil price")) or line.enrolled.details.get("price"))
    return price and (price[0], price[1] or fields.get("currency", ""))


def money(amount: Decimal, currency: str) -> str:
    return f"{currency}{amount:,.2f}" if currency in ("$", "£", "¥") else f"{amount:,.2f} {currency}".strip()


def worth(lines: Iterable[Line]) -> str:
    """Such as "$12.50, and 2 without a price". Empty if nothing has a price. Currencies are never added up."""
    totals: dict[str, Decimal] = defaultdict(Decimal)
    unpriced = 0
    for line in lines:
        if price := price_of(line):
            totals[price[1]] += price[0] * line.count
        else:
            unpriced += line.count
    total = " + ".join(money(amount, currency) for currency, amount in totals.items())
    return f"{total}, and {unpriced:,} without a price" if total and unpriced else total
