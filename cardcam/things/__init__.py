"""Solid things, which look different from each side: the pretrained backbone, its download, and matching."""
