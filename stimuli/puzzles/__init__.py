"""Ordering puzzles: six objects, and five clues that allow exactly one order."""
