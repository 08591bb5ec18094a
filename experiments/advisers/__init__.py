"""Advisers: each gives an answer, a confidence and perhaps an explanation for an item."""
