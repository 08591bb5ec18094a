"""Which screen of a trial is due. It follows from what has been done, and from the time."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, Literal, cast, get_args

from experiments.advisers.base import Advice
from experiments.paradigms.advice.asking import Ask, Moment, questions_in
from experiments.paradigms.advice.clips import holds_clock
from experiments.paradigms.advice.explaining import Picked
from experiments.paradigms.advice.offering.deciding import Offer, decide
from experiments.paradigms.advice.scales import Scale
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.paradigms.advice.trial import AdviceTurn, Trial
from experiments.paradigms.survey.sheet import Sheet

Stage = Literal[
    "break", "stimulus", "initial", "wait", "choose", "judge", "final", "watch", "feedback",
    "timed_out", "questions",
]  # fmt: skip
STAGES = frozenset(get_args(Stage))
Due = Stage | Moment | Literal["block_end", "over"]
TIMED: tuple[Stage, ...] = ("initial", "choose", "judge", "final")
WITH_ADVICE: tuple[Due, ...] = (
    *("after_advice", "judge", "final", "watch"),
    *("after_answer", "feedback", "after_feedback"),
)
# A screen's way to the browser and an answer's way back shouldn't come out of the person's time.
NETWORK_ALLOWANCE = timedelta(seconds=1)


class Course:
    """One trial's way through its stages."""

    def __init__(self, settings: AdviceSettings, turn: AdviceTurn) -> None:
        self.settings, self.turn = settings, turn
        self.trial, self.standing = turn.entry, turn.state.trial
        self.due = self._due_after() if self.standing.closed else self._due_before()
        """Deadlines aside. It is a moment while that moment's questions are asked."""

    @property
    def stage(self) -> Stage:
        if self.due in TIMED and (deadline := self.deadline) and self.turn.now >= deadline:
            return "timed_out"
        return cast(Stage, self.due if self.due in STAGES else "questions")

    def after(self, **changes: Any) -> "Course":
        """Once its standing has changed so."""
        standing = self.standing.model_copy(update=changes)
        is_settled = standing.initial or standing.closed or not self.settings.answers_first
        if self.settings.has_offers and is_settled and not standing.offer:
            standing = standing.model_copy(update={"offer": self.offer})
        state = self.turn.state.model_copy(update={"trial": standing})
        return Course(self.settings, replace(self.turn, state=state))

    def _due_before(self) -> Due:
        settings, standing, done = self.settings, self.standing, self.turn.number - 1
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
        if self.asks("start"):
            return "start"
        if settings.answers_first and not standing.initial:
            return "initial"
        if standing.initial and self.asks("after_first_answer"):
            return "after_first_answer"
        if self._follows_wait and (self.awaits_clip or self.turn.now < self._end_of_wait):
            return "wait"
        if settings.flow == "choice" and self.is_offered and not standing.choice:
            return "choose"
        if self._gets_advice and self.asks("after_advice"):
            return "after_advice"
        if settings.flow == "watch" or self.is_left_to_adviser:
            return "watch"
        judges = settings.judge != "none" and self.is_offered
        return "judge" if judges and not standing.judgement else "final"

    def _due_after(self) -> Due:
        standing = self.standing
        if standing.closed == "timed_out" and not standing.told:
            return "timed_out"
        if standing.closed == "answered" and not self.trial.attention:
            if self.asks("after_answer"):
                return "after_answer"
            if self.settings.feedback and not standing.told:
                return "feedback"
            if self.asks("after_feedback"):
                return "after_feedback"
        is_last = self.turn.number == self.turn.total
        return "block_end" if is_last and self.settings.ask_at_end else "over"

    def asks(self, moment: Due) -> list[Ask]:
        """Those of this moment, unless they have been answered."""
        if not self.trial.asks or moment in self.standing.replies:
            return []
        planned = (self.settings.ask[place] for place in self.trial.asks)
        return [ask for ask in planned if ask.at == moment]

    @property
    def sheet(self) -> Sheet:
        """The questions that are due. A participant meets them in one order all through a block."""
        at_end = self.due == "block_end"
        questions = self.settings.ask_at_end if at_end else questions_in(self.asks(self.due))
        return Sheet(questions, self.turn.run_seed)

    @cached_property
    def offer(self) -> Offer:
        """The policy is told nothing of this trial's answers, so its offer can't betray them."""
        policy, occasion, state = self.settings.timing, self.trial.occasion, self.turn.state
        if self.standing.offer:
            return self.standing.offer
        if not (policy and occasion):
            return Offer(blocked=state.ai_off)
        track = state.tracks.get(occasion.track)
        return decide(policy, occasion, self.trial.kind, track, ai_off=state.ai_off)

    @property
    def is_offered(self) -> bool:
        """If not, the trial is silent: the AI has no part in it."""
        return not self.settings.has_offers or self.offer.stands

    @property
    def may_help(self) -> bool:
        return self.is_offered and not (self.standing.dismissed or self.trial.attention)

    @property
    def shows_help(self) -> bool:
        """Whether advice or a chat has come up, even if it has been dismissed since."""
        return self.advice_is_due or self.has_chat

    @property
    def is_before_advice(self) -> bool:
        """So far, the screens are the same whether or not any will come."""
        return self.due in ("start", "initial", "after_first_answer")

    @property
    def is_left_to_adviser(self) -> bool:
        """Someone who skipped the binding choice answers for themselves."""
        settings = self.settings
        return settings.flow == "bound" and self.turn.answers.get(settings.bound_by or "") == "ai"

    @property
    def _advice_was_met(self) -> bool:
        return bool(self.standing.judgement) or "after_advice" in self.standing.replies

    @property
    def _follows_wait(self) -> bool:
        return self.settings.flow == "after_wait" and not self._advice_was_met and self.is_offered

    @property
    def awaits_clip(self) -> bool:
        """A deadline or a wait starts only once the clip allows a response."""
        settings, standing = self.settings, self.standing
        is_timed = settings.deadline_seconds is not None or settings.flow == "after_wait"
        held = is_timed and holds_clock(self.trial.stimulus.clip, standing.playback)
        return held and not standing.closed

    @property
    def _end_of_wait(self) -> datetime:
        return self._after(self._lead_in + self.settings.wait_seconds)

    @property
    def _lead_in(self) -> float:
        """The dots play at the start of the first screen after they are sent."""
        dots, standing = self.settings.dots, self.standing
        later = standing.initial or standing.choice or standing.request or standing.judgement
        if dots and standing.stimulus_sent and not (later or standing.replies):
            return dots.pause_seconds + dots.seconds
        return 0

    def _after(self, seconds: float) -> datetime:
        return self.turn.screen_began + timedelta(seconds=seconds)

    @property
    def deadline(self) -> datetime | None:
        settings = self.settings
        if settings.deadline_seconds is None or self.due not in TIMED or self.awaits_clip:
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
            return None if self.awaits_clip else self._end_of_wait
        return self.deadline

    @property
    def _gets_advice(self) -> bool:
        if self.trial.attention or not (self.settings.may_show_advice and self.is_offered):
            return False
        if self.settings.flow == "on_request":
            return self.standing.request is not None
        return self.settings.flow != "bound" or self.is_left_to_adviser

    @property
    def advice_is_due(self) -> bool:
        return self.due in WITH_ADVICE and self._gets_advice

    @property
    def advice(self) -> Advice:
        return self.standing.advice_in(self.trial)

    @property
    def explanations(self) -> list[Picked]:
        """Those that go with the advice, once it is due."""
        planned = self.trial.explanations if self.advice_is_due else None
        return planned[self.standing.chosen] if planned else []

    @property
    def advice_is_new(self) -> bool:
        return self.advice_is_due and not (self._advice_was_met or self.standing.closed)

    @property
    def requests_left(self) -> int | None:
        budget = self.settings.request_budget
        return None if budget is None else budget - self.turn.state.requests

    @property
    def may_request(self) -> bool:
        return (
            self.settings.flow == "on_request"
            and self.stage == "final"
            and self.may_help
            and not self.standing.request
            and self.requests_left != 0
        )

    @property
    def may_delegate(self) -> bool:
        return self.settings.flow == "delegation" and self.stage == "final" and self.may_help

    @property
    def has_chat(self) -> bool:
        """It goes with the last response, so that a first answer is the person's own."""
        settings = self.settings
        last = "final" if settings.final_answer else "judge"
        is_due = bool(settings.assistant) and self.due == last and not self.trial.attention
        return is_due and self.is_offered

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
