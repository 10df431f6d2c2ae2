"""Proposers. Each gives rough poses, and decides nothing."""
