"""The playing-card experiment with real cards: its shots, the guide that takes them, and the folder that keeps them."""
