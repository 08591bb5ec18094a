"""An entry of the registry."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from relylab.metrics.tally import Difference, Floats, Measure, Tally

SHARE = (0.0, 1.0)
GAP = (-1.0, 1.0)
AMOUNT = (0.0, math.inf)
UNBOUNDED = (-math.inf, math.inf)

ANY_ANSWERS = ("labels", "estimates")


class Section(StrEnum):
    SCORES = "Participants' scores and choices"
    BOUND = "After the binding choice"
    ACCURACY = "Accuracy"
    ERROR = "Error"
    RELIANCE = "Reliance, where advice was seen"
    ASSIGNED = "Reliance as assigned, seen or not"
    TIMING = "Timing of advice"
    JUDGEMENT = "Judging the adviser"
    CONFIDENCE = "Confidence"
    PUZZLES = "Puzzles"
    BEFORE = "Puzzles, phase: before"
    DURING = "Puzzles, phase: during"
    AFTER = "Puzzles, phase: after"
    LEARNING = "Puzzles, from before to after"
    INTERCEPTION = "Target interception"
    PREFERENCE = "Preference between teammates"
    RESCUES = "Rescues in the token game"
    TOKENS = "Tokens, and the robot's actions"
    RATINGS = "Ratings of certainty"
    DEADLINES = "Deadlines"
    ASKED = "Outcomes within trials"


OUTCOMES = (Section.SCORES, Section.ASKED)  # their metrics come from a table's own columns
GAMES = (Section.INTERCEPTION, Section.PREFERENCE, Section.RESCUES, Section.TOKENS)
OF_THE_ROBOT = ("signal_rate", "robot_help_rate")  # its policy sets these, and not the people

# Each is a mean over trials, as is its form that ends in _as_assigned, and as outcomes are.
MAIN = (
    *("accuracy_final", "final_mae", "bound_final_accuracy", "bound_final_mae", "agreement"),
    *("switch", "over_reliance", "under_reliance", "weight_of_advice"),
    *("request_rate", "delegation_rate", "judgement_accuracy", "dismissal_rate", "ai_off_rate"),
    *("team_score", "choice_share", "rescue_rate", "observer_rescue_rate", "team_tokens"),
)


@dataclass(frozen=True)
class Metric:
    """A measure, applied to named columns and described in plain words.

    `needs` names the measure's arguments, in order: roles of the trial table, or columns that
    `relylab.analysis.columns` derives from them. A metric is reported when they all exist.
    """

    key: str
    section: Section
    label: str
    definition: str
    measure: Measure[...]
    needs: tuple[str, ...]
    bounds: tuple[float, float] = SHARE
    answers: tuple[str, ...] = ("labels",)  # the kinds of answer that it makes sense for
    baseline: str | None = None  # the key of the same measure of unaided answers
    fallback: "Metric | None" = None  # stands in where no trial has what this one needs
    once: bool = False  # a participant's score, which stands on just one of their trials
    by_item: bool = True  # whether each trial has its own amount, so that items' variation shows

    @property
    def title(self) -> str:
        """Its label, told apart from those of the same measure in other sections."""
        phase = self.section.partition("phase: ")[2]
        detail = "as assigned" if self.key.endswith("_as_assigned") else phase
        return f"{self.label} ({detail})" if detail else self.label

    @property
    def family(self) -> str:
        """The metrics whose tests Holm's method adjusts together: as a rule, its section's."""
        if self.section == Section.TOKENS:
            return "The robot's actions" if self.key in OF_THE_ROBOT else "Tokens"
        return self.section

    @property
    def per_participant(self) -> bool:
        """Whether it averages each participant's own value, where others pool trials."""
        return self.once or "participant" in self.needs

    @property
    def is_main(self) -> bool:
        """Whether it is regressed on moderators, and has its effects in the shortest table."""
        return self.section in OUTCOMES or self.key.removesuffix("_as_assigned") in MAIN

    def fits(self, columns: Mapping[str, Floats]) -> bool:
        return all(name in columns for name in self.needs)

    def tally(self, columns: Mapping[str, Floats]) -> Tally | Difference:
        return self.measure.tally(*(columns[name] for name in self.needs))
