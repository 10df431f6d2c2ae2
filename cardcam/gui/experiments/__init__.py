"""The Experiments and Register pages."""
