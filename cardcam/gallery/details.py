"""What a class has besides its name and snapshots: text fields, and its own picture and sound."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from cardcam.errors import CardcamError
from cardcam.gallery.attachments import Attachment

MAX_FIELDS = 100
MAX_FIELD_NAME_LENGTH = 100  # characters
MAX_FIELD_LENGTH = 5000  # characters

_BLANKED = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\xa0\ud800-\udfff]")  # what is no text, and the no-break space
# What catalogs call the fields that cardcam itself reads, the plainest first.
_SYNONYMS = {
    "name": ("name", "card name", "card_name", "title"),
    "set": ("set", "set code", "set_code", "edition", "edition code", "set name", "set_name"),
    "number": ("number", "collector number", "collector_number", "card number", "card_number"),
    "price": ("price", "market price", "purchase price", "value"),
    "language": ("language", "lang"),
    "description": ("description", "text"),
}


@dataclass(frozen=True, slots=True)
class Details:
    fields: Mapping[str, str] = field(default_factory=dict, hash=False)
    """As `tidy_fields` leaves them."""
    picture: Attachment | None = None
    """A PNG or JPEG that audiences see in place of the snapshot."""
    sound: Attachment | None = None

    def get(self, name: str) -> str:
        """A field that cardcam reads, such as "number", under any of its usual names. Empty if there is none."""
        for each in _SYNONYMS[name]:
            if each in self.fields:
                return self.fields[each]
        return ""

    def with_field(self, name: str, text: str) -> "Details":
        """No text takes the field out."""
        return replace(self, fields=tidy_fields({**self.fields, name: text}))

    def with_field_renamed(self, old: str, new: str) -> "Details":
        """It keeps its place. No name takes it out."""
        if (new := field_name(new)) != old and new in self.fields:
            raise CardcamError(f"The class already has a field called “{new}”; choose another name.")
        renamed = {new if name == old else name: text for name, text in self.fields.items()}
        return replace(self, fields={name: text for name, text in renamed.items() if name})

    def filled_from(self, other: "Details") -> "Details":
        """With whatever only the other has."""
        more = [(name, text) for name, text in other.fields.items() if name not in self.fields]
        fields = {**self.fields, **dict(more[: MAX_FIELDS - len(self.fields)])}
        return Details(fields, self.picture or other.picture, self.sound or other.sound)


NO_DETAILS = Details()


def field_name(text: str) -> str:
    """In lowercase, so that "Price" and "price" are one field."""
    return " ".join(_tidy(text).lower().split())


def tidy_fields(fields: Mapping[str, str]) -> dict[str, str]:
    """The fields as a gallery keeps them. Empty ones are left out."""
    if not isinstance(fields, Mapping) or not all(isinstance(each, str) for pair in fields.items() for each in pair):
        raise CardcamError("Fields are text; give a mapping such as {'name': 'Lightning Bolt', 'number': '161'}.")
    tidied = {field_name(name): value for name, text in fields.items() if (value := _tidy(text))}
    if len(tidied) > MAX_FIELDS:
        raise CardcamError(f"A class can have {MAX_FIELDS} fields; leave some out.")
    for name, text in tidied.items():
        if not 0 < len(name) <= MAX_FIELD_NAME_LENGTH:
            raise CardcamError(
                f"The field that holds “{text[:20]}” needs a name of 1 to {MAX_FIELD_NAME_LENGTH} characters."
            )
        if len(text) > MAX_FIELD_LENGTH:
            raise CardcamError(f"The field “{name}” is longer than {MAX_FIELD_LENGTH:,} characters; shorten it.")
    return tidied


def _tidy(text: str) -> str:
    return _BLANKED.sub(" ", unicodedata.normalize("NFC", "\n".join(text.splitlines()))).strip()
