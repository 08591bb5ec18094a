"""Flags on runs that deserve a second look."""
