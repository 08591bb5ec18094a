"""What a report's chapters draw on."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from relylab.analysis.results import Group, Results
from relylab.analysis.scored import EVERYONE
from relylab.trials import Trials

MOST_GROUPS_DRAWN = 12


@dataclass(frozen=True, eq=False)
class Findings:
    trials: Trials
    results: Results
    scores: pd.DataFrame
    """A row for each trial, from `relylab.analysis.scored.score`."""
    against: str | None = None
    """The condition that others are compared with."""

    @property
    def has_people(self) -> bool:
        """A bank's rows, say, have no participants, and stand alone."""
        return "participant" in self.trials.frame

    @cached_property
    def groups(self) -> dict[str, Group]:
        """What figures compare: the conditions, or everyone if there are none or too many."""
        conditions = self.results.conditions
        if 0 < len(conditions) <= MOST_GROUPS_DRAWN:
            return conditions
        return {EVERYONE: self.results.overall}

    def scores_of(self, group: str) -> pd.DataFrame:
        if self.groups[group] is self.results.overall:
            return self.scores
        return self.scores[self.scores["group"] == group]

    def has(self, *columns: str) -> bool:
        """Whether the scores have all these columns."""
        return all(column in self.scores for column in columns)
