"""Results as people and programs take them: JSON, CSV and annotated pictures."""
