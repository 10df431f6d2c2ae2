"""The papers' experiments, evaluation on labelled pictures, and their reports."""
