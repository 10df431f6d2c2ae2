"""Counts, their place in the gallery's file, and their exports."""
