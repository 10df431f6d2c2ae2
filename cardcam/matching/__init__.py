"""From a rough pose to evidence: rank the gallery, fit the best few, and judge each fit."""
