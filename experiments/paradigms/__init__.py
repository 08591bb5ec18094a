"""Paradigms: the kinds of step that a timeline can hold."""
