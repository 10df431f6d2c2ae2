"""The simulated table, and the cards on it."""
