"""The tabs of the Explain page."""
