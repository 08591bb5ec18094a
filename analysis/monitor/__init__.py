"""The live monitor: how a study's recruitment is going, and nothing of what it has found."""
