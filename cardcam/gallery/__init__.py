"""Classes and their snapshots: in memory, in the gallery file, and as folders of pictures."""
