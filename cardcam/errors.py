"""The one kind of error that users see."""


class CardcamError(Exception):
    """Something a user can fix. The message is one plain sentence with the cause and the remedy."""
