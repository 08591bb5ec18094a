"""The parts of `scripts/bench faults`, which docs/faults.md describes."""
