"""The tally beside the picture."""
