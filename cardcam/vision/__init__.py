"""Pure functions on arrays. The conventions are stated once, in `arrays`."""
