from collections.abc import Iterable, Mapping
from datetime import datetime

from experiments.advisers.base import Adviser
from experiments.declare import BadSetting, Column
from experiments.paradigms.advice.actions import apply_action
from experiments.paradigms.advice.asking import questions_in
from experiments.paradigms.advice.bot import respond
from experiments.paradigms.advice.chatting import take_reply
from experiments.paradigms.advice.checks import cautions_for, check_block
from experiments.paradigms.advice.columns import AdviceRow, block_columns
from experiments.paradigms.advice.display import confidences_alike
from experiments.paradigms.advice.knowledge import facts_of
from experiments.paradigms.advice.measured import metric_columns
from experiments.paradigms.advice.planning import plan_trials
from experiments.paradigms.advice.screens import screen_of, secrets_of
from experiments.paradigms.advice.settings import AdviceSettings, BlockSettings
from experiments.paradigms.advice.stages import Course
from experiments.paradigms.advice.trial import AdviceTurn, BlockState, Trial
from experiments.paradigms.base import Client, Json, Outcome, Paradigm
from experiments.paradigms.bot import Bot, Fact
from experiments.paradigms.draw import Banks, Draw
from experiments.paradigms.effect import Received, Result
from experiments.paradigms.survey.bot import facts_about
from experiments.paradigms.survey.choices import SELF_OR_AI
from experiments.paradigms.survey.sheet import columns_for
from experiments.scores import MEASURES
from relylab.scales import Scale


class AdviceTrials(Paradigm[AdviceSettings, Trial, BlockState]):
    """A block of trials with advice. By default: answer, see the advice, answer again."""

    form_title = "Trials with advice"
    Settings = AdviceSettings
    Entry = Trial
    State = BlockState
    Row = AdviceRow
    example = {"bank": "starter", "trials": 5, "adviser": "ai", "feedback": True}
    mixable = frozenset(AdviceSettings.model_fields) - {
        *BlockSettings.model_fields,
        *("ask_at_end", "kind_column", "switch_off"),
    }

    def banks(self) -> dict[str, str]:
        return {"bank": self.settings.bank} if self.settings.bank else {}

    def providers(self) -> list[str]:
        return [self.settings.assistant.provider] if self.settings.assistant else []

    def reserve(self, draw: Draw) -> None:
        self.settings.reserve(draw)

    def needs(self) -> dict[str, Column]:
        if self.settings.flow != "bound" or not self.settings.bound_by:
            return {}
        wanted = "a `self_or_ai` question"
        return {"bound_by": Column(self.settings.bound_by, str, wanted, SELF_OR_AI, outcome=True)}

    def measures(self) -> set[str]:
        settings = self.settings
        return {
            name
            for name in MEASURES
            if (settings.estimates or "error" not in name)
            and (settings.adviser or "adviser" not in name)
        }

    def check(self, draw: Draw) -> None:
        check_block(self.settings, draw)

    def cautions(self, draw: Draw) -> Iterable[BadSetting]:
        return cautions_for(self.settings, draw)

    def deceptions(self) -> Iterable[str]:
        if self.settings.dots and not self.settings.dots.extra:
            yield "Every colour has the same number of dots, so there is no right answer to see."

    def start(self, draw: Draw) -> list[Trial]:
        return plan_trials(self.settings, draw)

    def media(self, entry: Trial) -> list[str]:
        return entry.media

    def parts(self, banks: Banks) -> Iterable[str]:
        has_clips = any(item.clip for item in banks.get(self.settings.bank or "", []))
        used = {
            "assistant": self.settings.assistant,
            "clips": has_clips,
            "explanations": self.settings.explain,
            "offering": self.settings.has_offers,
            "profile": self.settings.profile,
        }
        return [name for name in used if used[name]]

    def secrets(self, turn: AdviceTurn) -> set[str]:
        return secrets_of(Course(self.settings, turn))

    def view(self, turn: AdviceTurn) -> Json:
        return screen_of(Course(self.settings, turn))

    def glance(self, turn: AdviceTurn) -> Json:
        return screen_of(Course(self.settings, turn), drawn=False)

    def insight(self, turn: AdviceTurn, advisers: Mapping[str, Adviser]) -> float | None:
        course = Course(self.settings, turn)
        if not (course.advice_is_due and course.may_help):
            return None
        adviser = advisers[course.trial.adviser_keys[course.standing.chosen]]
        return adviser.chance_right(*confidences_alike(self.settings, course.advice))

    def wake(self, turn: AdviceTurn) -> datetime | None:
        return Course(self.settings, turn).wake

    def apply(self, turn: AdviceTurn, action: Json, client: Client) -> Outcome:
        return apply_action(Course(self.settings, turn), action, client)

    def receive(self, turn: AdviceTurn, result: Result) -> Received:
        return take_reply(Course(self.settings, turn), result)

    def trial_columns(self, banks: Banks) -> list[Column]:
        return block_columns(self.settings, banks.get(self.settings.bank or "", []))

    def metric_columns(self) -> set[str]:
        return set() if self.settings.practice else set(metric_columns(self.settings))

    def answer_columns(self) -> list[Column]:
        columns = columns_for(self.settings.ask_at_end)
        if self.settings.attention_checks:
            columns.append(Column("failed_checks", int, "Attention checks failed in this block."))
        return columns

    def scales(self) -> list[Scale]:
        return [scale for question in self.settings.ask_at_end for scale in question.scales()]

    def facts(self, banks: Banks) -> Iterable[Fact]:
        yield from facts_about([*questions_in(self.settings.ask), *self.settings.ask_at_end])
        yield from facts_of(self.settings, banks)

    @classmethod
    def bot(cls, screen: Json, bot: Bot) -> Json | None:
        return respond(screen, bot)
