"""The Gallery page, and the thumbnails that the Live page shares with it."""
