"""Timings, and comparisons with other ways to recognize a card. docs/performance.md gives the method."""
