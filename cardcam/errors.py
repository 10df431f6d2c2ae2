"""The one kind of error that users see."""

OUT_OF_MEMORY = "The computer ran out of memory; close other programs, or use smaller pictures."


class CardcamError(Exception):
    """Something a user can fix. The message is one plain sentence with the cause and the remedy."""


def reason(error: OSError) -> str:
    """The system's own words for what went wrong, to go in the middle of a sentence."""
    return (error.strerror or str(error)).lower().rstrip(".")


def lacks_memory(error: BaseException) -> bool:
    """Pillow's decoders and OpenCV say so in errors of their own."""
    words = str(error).lower()
    return isinstance(error, MemoryError) or "out of memory" in words or "insufficient memory" in words


def unopenable(file: object, error: OSError) -> CardcamError:
    return CardcamError(f"{file} cannot be opened ({reason(error)}); check the name and permissions.")
