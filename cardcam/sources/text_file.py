"""Text files as editors and spreadsheets save them."""

import codecs


def encoding_of(start: bytes) -> str:
    """UTF-8, unless a byte order mark says UTF-16."""
    return "utf-16" if start[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"
