"""Signs that a run was careless, helped from outside or automated. See docs/quality.md.

Web processes import this package, so it uses no pandas.
"""
