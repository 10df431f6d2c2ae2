"""Results as JSON, CSV and annotated pictures."""
