"""What a report's chapters draw on."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from relylab.analysis.results import Group, Results
from relylab.analysis.rounds import is_round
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

    @property
    def scores_by_condition(self) -> pd.DataFrame:
        """Those of trials that aren't rounds, with their place in `groups` as `condition`."""
        scores = self.scores.drop(self.trials.frame.index[is_round(self.trials)])
        if self.groups.get(EVERYONE) is self.results.overall:
            scores = scores.assign(group=EVERYONE)
        return scores.rename(columns={"group": "condition"}).dropna(subset="condition")

    def scores_of(self, group: str) -> pd.DataFrame:
        if self.groups[group] is self.results.overall:
            return self.scores
        return self.scores[self.scores["group"] == group]

    def has(self, *columns: str) -> bool:
        """Whether the scores have all these columns."""
        return all(column in self.scores for column in columns)
