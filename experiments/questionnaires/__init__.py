"""The library of questionnaires. A study gets a copy of one, and never points at it."""
