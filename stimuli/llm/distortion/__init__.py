"""Have a model rewrite texts, and a judge say whether they still sound as sure."""
