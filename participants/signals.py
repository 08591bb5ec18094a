"""Moments in a run's life that other apps act on. Each is sent inside its transaction."""

from django.dispatch import Signal

run_ended = Signal()
"""With `run_id`, `source`, `recruiter` and `ending`. Someone is waiting, so only note an intent."""

erasing = Signal()
"""With `run`, just before its responses go. Keep what payment needs, and delete the rest."""

forgetting_ids = Signal()
"""With `runs`, a queryset, just before their recruiters' IDs go. Remove every copy."""
