"""Moments in a study's life that later apps act on. Each is sent inside its transaction."""

from django.dispatch import Signal

going_live = Signal()
"""With `study` and the `version` that is about to replace its own. A `UserError` refuses it."""
