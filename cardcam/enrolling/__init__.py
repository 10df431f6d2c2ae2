"""From pictures to snapshots: the subject, its quality, importing, and hands-free runs."""
