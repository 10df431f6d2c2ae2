"""Turning objects into classes: one at a time, all at once, or hands-free."""
