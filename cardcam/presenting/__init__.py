"""Speech, sounds and the event server."""
