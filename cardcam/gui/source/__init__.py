"""Choosing and controlling the source."""
