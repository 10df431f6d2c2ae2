"""The one kind of error that users see."""


class CardcamError(Exception):
    """Something a user can fix. The message is one plain sentence with the cause and the remedy."""


def reason(error: OSError) -> str:
    """The system's own words for what went wrong, to go in the middle of a sentence."""
    return (error.strerror or str(error)).lower().rstrip(".")


def unopenable(file: object, error: OSError) -> CardcamError:
    return CardcamError(f"{file} cannot be opened ({reason(error)}); check the name and permissions.")
