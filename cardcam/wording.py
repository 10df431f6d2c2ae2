"""Small pieces of English that messages share."""


def counted(number: int, noun: str) -> str:
    """Such as "1 class" or "1,200 snapshots"."""
    ending = "" if number == 1 else "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{ending}"
