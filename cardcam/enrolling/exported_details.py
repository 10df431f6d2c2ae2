"""A class's details as chunks of an exported PNG file, so that they go wherever its picture goes."""

import io
import json
from collections.abc import Iterable
from contextlib import suppress

from PIL import PngImagePlugin

from cardcam.errors import CardcamError
from cardcam.gallery.attachments import Attachment
from cardcam.gallery.database import MAX_VALUE_BYTES
from cardcam.gallery.details import Details, tidy_fields
from cardcam.gallery.own_media import media_type

_FIELDS, _PICTURE, _SOUND = b"fiLd", b"piCt", b"soNd"  # a small last letter tells an editor to keep them
_LARGEST = MAX_VALUE_BYTES - 2**16  # bytes, leaving room for the rest of its row


def detail_chunks(details: Details) -> bytes:
    chunks = io.BytesIO()
    if details.fields:
        PngImagePlugin.putchunk(chunks, _FIELDS, json.dumps(dict(details.fields)).encode())
    for kind, attachment in ((_PICTURE, details.picture), (_SOUND, details.sound)):
        if attachment:
            PngImagePlugin.putchunk(chunks, kind, attachment.content())
    return chunks.getvalue()


def details_in(private_chunks: Iterable[tuple[bytes, ...]]) -> Details:
    """Takes what Pillow has read. A chunk that is not what it should be is passed over."""
    chunks = {kind: data for kind, data, *_ in private_chunks}
    fields: dict[str, str] = {}
    with suppress(CardcamError, ValueError, RecursionError):
        fields = tidy_fields(json.loads(chunks.get(_FIELDS, b"{}")))

    def attachment(kind: bytes, family: str) -> Attachment | None:
        content = chunks.get(kind, b"")
        return Attachment.of(content) if media_type(content).startswith(family) and len(content) <= _LARGEST else None

    return Details(fields, attachment(_PICTURE, "image"), attachment(_SOUND, "audio"))
