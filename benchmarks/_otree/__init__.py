"""oTree, to measure against. `project/` runs in oTree's own environment, and is never imported."""
