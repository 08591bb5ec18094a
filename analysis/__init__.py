"""What a study found: exports and results."""
