"""Lessons and experiments, with no Qt."""
