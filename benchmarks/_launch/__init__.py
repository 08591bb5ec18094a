"""The parts of `benchmarks.launch`."""
