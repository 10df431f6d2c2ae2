"""The Live page and its panels."""
