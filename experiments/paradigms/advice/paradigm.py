from collections.abc import Iterable
from datetime import datetime

from experiments.declare import BadSetting, Column
from experiments.paradigms.advice.actions import apply_action
from experiments.paradigms.advice.bot import cue, respond
from experiments.paradigms.advice.checks import cautions_for, check_block
from experiments.paradigms.advice.columns import AdviceRow, block_columns
from experiments.paradigms.advice.planning import attention_checks, plan_trials, stimulus_of
from experiments.paradigms.advice.screens import screen_of, secrets_of
from experiments.paradigms.advice.settings import AdviceSettings, BlockSettings
from experiments.paradigms.advice.stages import Course
from experiments.paradigms.advice.trial import AdviceTurn, BlockState, Trial
from experiments.paradigms.base import Client, Json, Outcome, Paradigm
from experiments.paradigms.bot import Bot, Fact
from experiments.paradigms.draw import Banks, Draw


class AdviceTrials(Paradigm[AdviceSettings, Trial, BlockState]):
    """A block of trials with advice. By default: answer, see the advice, answer again."""

    form_title = "Trials with advice"
    Settings = AdviceSettings
    Entry = Trial
    State = BlockState
    Row = AdviceRow
    example = {"bank": "starter", "trials": 5, "adviser": "ai", "feedback": True}
    mixable = frozenset(AdviceSettings.model_fields) - frozenset(BlockSettings.model_fields)

    def banks(self) -> dict[str, str]:
        return {"bank": self.settings.bank} if self.settings.bank else {}

    def reserve(self, draw: Draw) -> None:
        self.settings.reserve(draw)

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

    def secrets(self, turn: AdviceTurn) -> set[str]:
        return secrets_of(Course(self.settings, turn))

    def view(self, turn: AdviceTurn) -> Json:
        return screen_of(Course(self.settings, turn))

    def wake(self, turn: AdviceTurn) -> datetime | None:
        return Course(self.settings, turn).wake

    def apply(self, turn: AdviceTurn, action: Json, client: Client) -> Outcome:
        return apply_action(Course(self.settings, turn), action, client)

    def trial_columns(self, banks: Banks) -> list[Column]:
        return block_columns(self.settings, banks.get(self.settings.bank or "", []))

    def answer_columns(self) -> list[Column]:
        if not self.settings.attention_checks:
            return []
        return [Column("failed_checks", int, "Attention checks failed in this block.")]

    def facts(self, banks: Banks) -> Iterable[Fact]:
        for item in banks.get(self.settings.bank or "", []):
            shown = stimulus_of(self.settings, item, {key: key for key in item.options})
            yield cue(shown.view()), (item.options.get(item.answer, item.answer), False)
        for check in attention_checks(self.settings):
            yield cue(check.stimulus.view()), (check.stimulus.options[check.truth], True)

    @classmethod
    def bot(cls, screen: Json, bot: Bot) -> Json | None:
        return respond(screen, bot)
