"""Signing researchers in: limits on guessing, and a second factor."""
