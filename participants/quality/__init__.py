"""Quality flags: what a run's responses suggest, for a person to judge. See docs/quality.md."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from participants.models import Run


def flags_of(runs: "Iterable[Run]") -> dict[int, list[str]]:
    """Short labels by run id, in a bounded number of queries."""
    from participants.quality.assessing import labels_of  # models aren't loaded with the app

    return labels_of(runs)
