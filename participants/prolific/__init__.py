"""Prolific's API: a study's listing there, and its submissions."""
