"""Drawn pictures for training. Nothing here is a photograph of a card."""
