"""Catalogs: files that give classes their fields."""
