"""What the Explain page shows, computed without Qt."""
