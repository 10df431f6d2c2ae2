"""The two papers' invariants, and nothing else."""
