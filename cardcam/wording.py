"""Small pieces of English that messages share."""


def counted(number: int, noun: str) -> str:
    """Such as "1 class" or "1,200 snapshots"."""
    ending = "" if number == 1 else "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{ending}"


def first_of(names: list[str]) -> str:
    """Such as "“mug” (and 2 more)"."""
    return f"“{names[0]}”" + (f" (and {len(names) - 1:,} more)" if names[1:] else "")
