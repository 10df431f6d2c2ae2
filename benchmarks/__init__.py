"""Timings, and comparisons with other ways to recognize a card. Each row's function says what it measures."""
