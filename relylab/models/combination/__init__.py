"""The Bayes-optimal combination of a person and an AI. See docs/models/combination.md."""
