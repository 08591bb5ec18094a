"""The wordings and lengths in which a model explains its answer."""

from bisect import bisect_left
from typing import NamedTuple

# The advice step's own names and thresholds, from the least sure to the surest.
WORDINGS = {"not_sure": "not sure", "somewhat_sure": "somewhat sure", "sure": "sure"}
THRESHOLDS = (0.5, 0.75)
SHORT_WORDS, LONG_WORDS, MOST_WORDS = 25, 90, 500


class Style(NamedTuple):
    wording: str
    """Empty for the default explanation, which doesn't say how sure the model is."""
    length: str

    @property
    def column(self) -> str:
        if not self.wording:
            return "explanation" if self.length == "short" else "explanation_long"
        return f"explanation_{self.wording}_{self.length}"

    def __str__(self) -> str:
        return f"{WORDINGS.get(self.wording, 'default')}, {self.length}"


STYLES = [Style(wording, length) for wording in ("", *WORDINGS) for length in ("short", "long")]


def matched_wording(confidence: float) -> str:
    """
    >>> [matched_wording(confidence) for confidence in (0.5, 0.75, 0.76)]
    ['not_sure', 'somewhat_sure', 'sure']
    """
    return list(WORDINGS)[bisect_left(THRESHOLDS, confidence)]
