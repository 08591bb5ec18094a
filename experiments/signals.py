"""Moments in a study's life that later apps act on. Each is sent inside its transaction."""

from django.dispatch import Signal

going_live = Signal()
"""With `study` and the `version` that is about to replace its own. A `UserError` refuses it."""

editing = Signal()
"""With `study`, and the `design` and `banks` of an edit that is not yet reviewed or saved.

`banks` may be empty. A `UserError` refuses the edit.
"""
