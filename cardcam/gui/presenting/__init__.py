"""The Present menu: full screen, guessing, screenshots, recordings, the log and printed cards."""
