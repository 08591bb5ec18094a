"""Which screen of a trial is due. It follows from what has been done, and from the time."""

from datetime import datetime, timedelta
from typing import Literal

from experiments.paradigms.advice.explaining import Picked
from experiments.paradigms.advice.scales import Scale
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.paradigms.advice.trial import AdviceTurn, Trial

Stage = Literal[
    "break", "stimulus", "initial", "wait", "choose", "judge", "final", "feedback", "timed_out"
]
TIMED: tuple[Stage, ...] = ("initial", "choose", "judge", "final")
# A screen's way to the browser and an answer's way back shouldn't come out of the person's time.
NETWORK_ALLOWANCE = timedelta(seconds=1)


class Course:
    """One trial's way through its stages."""

    def __init__(self, settings: AdviceSettings, turn: AdviceTurn) -> None:
        self.settings, self.turn = settings, turn
        self.trial, self.standing = turn.entry, turn.state.trial
        self.due = self._due()
        """The stage, deadlines aside."""
        deadline = self.deadline
        self.stage: Stage = "timed_out" if deadline and turn.now >= deadline else self.due

    def _due(self) -> Stage:
        settings, standing, done = self.settings, self.standing, self.turn.number - 1
        if standing.closed:
            return "feedback" if standing.closed == "answered" else "timed_out"
        if (
            settings.break_every
            and done
            and done % settings.break_every == 0
            and not standing.rested
        ):
            return "break"
        if self.trial.attention:
            return "final"
        if settings.dots and not standing.stimulus_sent:
            return "stimulus"
        if settings.answers_first and not standing.initial:
            return "initial"
        if self._follows_wait and self.turn.now < self._after(
            self._lead_in + settings.wait_seconds
        ):
            return "wait"
        if settings.flow == "choice" and not standing.choice:
            return "choose"
        return "judge" if settings.judge != "none" and not standing.judgement else "final"

    @property
    def _follows_wait(self) -> bool:
        return self.settings.flow == "after_wait" and not self.standing.judgement

    @property
    def _lead_in(self) -> float:
        """The dots play at the start of the first screen after they are sent."""
        dots, standing = self.settings.dots, self.standing
        later = standing.initial or standing.choice or standing.request or standing.judgement
        return (
            dots.pause_seconds + dots.seconds
            if dots and standing.stimulus_sent and not later
            else 0
        )

    def _after(self, seconds: float) -> datetime:
        return self.turn.screen_began + timedelta(seconds=seconds)

    @property
    def deadline(self) -> datetime | None:
        settings = self.settings
        if settings.deadline_seconds is None or self.due not in TIMED:
            return None
        paced = settings.pace.response if settings.pace and self.advice_is_new else 0
        if earlier := self.standing.deadline_at_request:  # asking buys no time
            return earlier + timedelta(seconds=paced)
        seconds = self._lead_in + paced + settings.deadline_seconds
        if self.advice_is_new and self._follows_wait:
            seconds += settings.wait_seconds
        return self._after(seconds) + NETWORK_ALLOWANCE

    @property
    def wake(self) -> datetime | None:
        if self.due == "break":
            return self._after(self.settings.break_seconds)
        if self.due == "wait":
            return self._after(self._lead_in + self.settings.wait_seconds)
        return self.deadline

    @property
    def advice_is_due(self) -> bool:
        if self.trial.attention or not self.settings.may_show_advice:
            return False
        if self.settings.flow == "on_request":
            return self.standing.request is not None
        return self.due in ("judge", "final", "feedback")

    @property
    def explanations(self) -> list[Picked]:
        """Those that go with the advice, once it is due."""
        planned = self.trial.explanations if self.advice_is_due else None
        return planned[self.standing.chosen] if planned else []

    @property
    def advice_is_new(self) -> bool:
        return self.advice_is_due and not (self.standing.judgement or self.standing.closed)

    @property
    def requests_left(self) -> int | None:
        budget = self.settings.request_budget
        return None if budget is None else budget - self.turn.state.requests

    @property
    def may_request(self) -> bool:
        offered = self.settings.flow == "on_request" and not self.trial.attention
        return (
            offered
            and self.stage == "final"
            and not self.standing.request
            and self.requests_left != 0
        )

    @property
    def may_delegate(self) -> bool:
        return (
            self.settings.flow == "delegation"
            and self.stage == "final"
            and not self.trial.attention
        )

    @property
    def scale(self) -> Scale:
        settings = self.settings
        if self.trial.attention:
            return Scale("none")
        return Scale(
            settings.confidence,
            chance_of(self.trial),
            settings.confidence_step,
            settings.confidence_labels if settings.confidence == "ordinal" else None,
            self.trial.rated_option if settings.confidence == "class_probability" else None,
        )


def chance_of(trial: Trial) -> float:
    options = len(trial.stimulus.options)
    return 1 / options if options else 0
