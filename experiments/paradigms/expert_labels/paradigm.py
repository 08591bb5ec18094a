"""One expert's queue. Every item comes with a server event, so the step knows no panel."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Literal

from pydantic import Field

from experiments.declare import BadSetting, Column, Model, columns_of, shown_options
from experiments.markup import to_html
from experiments.paradigms.base import (
    Client,
    InvalidAction,
    Json,
    Nothing,
    Outcome,
    Paradigm,
    Turn,
    parse_action,
)
from experiments.paradigms.bot import Bot, Fact
from experiments.paradigms.draw import Banks, Draw
from experiments.paradigms.effect import Received, Result
from experiments.paradigms.expert_labels import bot as bots
from experiments.paradigms.expert_labels.asking import Case, NextItem, Offer
from experiments.paradigms.expert_labels.checks import cautions_for, check_panel
from experiments.paradigms.expert_labels.settings import PanelSettings

SECONDS_BEFORE_LOOKS = (1, 2, 4, 8, 15, 30, 60, 120, 300)
"""By how many looks in a row have brought nothing. Each look is logged, so they grow rare."""


class Desk(Model):
    stage: Literal["ready", "fetching", "item", "waiting", "done"] = "ready"
    case: Case | None = None
    """It stays while the next is fetched, so that the page doesn't go blank between them."""
    chosen: str | None = None
    expert: str | None = None
    labelled: int = 0
    passed: int = 0
    empty_looks: int = 0
    failed: bool = False
    """Whether the last look broke down, rather than found nothing."""

    @property
    def answered(self) -> int:
        return self.labelled + self.passed


class Look(Model):
    next: Literal[True]


class Label(Model):
    label: str


class Pass(Model):
    passes: Literal[True] = Field(alias="pass")


class Fault(Model):
    fault: Literal["media"]


class LabelRow(Model):
    trial_in_block: int
    """The step has one entry, so it numbers its rows itself."""
    expert: str | None
    """The expert's name on the panel."""
    item: str
    """The item's id in its bank."""
    bank: str
    """The bank that the item came from."""
    label: str | None
    """The class that the expert chose. Empty if they passed."""
    passed: bool
    """Whether the expert said that they couldn't judge the item, or couldn't see it."""
    image_failed: bool
    """Whether they passed because the item's image would not load."""
    rt_ms: float | None
    """Milliseconds from seeing the item to answering."""
    hidden_ms: float
    """Milliseconds for which the page was hidden."""
    focus_losses: int
    """How often the page lost the focus."""
    reloaded: bool
    """Whether the page was reloaded."""


PanelTurn = Turn[Nothing, Desk]


class ExpertLabels(Paradigm[PanelSettings, Nothing, Desk]):
    """Named experts label a bank's items, each only where their label is needed."""

    form_title = "Expert panel"
    Settings = PanelSettings
    State = Desk
    Row = LabelRow
    example = {"bank": "starter-panel", "experts": ["reader_a", "reader_b", "reader_c"]}

    def banks(self) -> dict[str, str]:
        return {"bank": self.settings.bank}

    def check(self, draw: Draw) -> None:
        check_panel(self.settings, draw.banks[self.settings.bank])

    def cautions(self, draw: Draw) -> Iterable[BadSetting]:
        return cautions_for(self.settings, draw.banks[self.settings.bank])

    def view(self, turn: PanelTurn) -> Json:
        desk, settings = turn.state, self.settings
        screen = desk.model_dump(include={"stage", "labelled", "passed"})
        screen |= {"html": to_html(settings.text), "may_pass": settings.may_pass}
        if case := desk.case:
            screen |= {"asked": settings.question, "chosen": desk.chosen, "item": _shown(case)}
        elif desk.empty_looks:
            screen["failed"] = desk.failed
        if desk.stage == "waiting":
            screen["look_in_ms"] = _until_next_look(turn) // timedelta(milliseconds=1)
        return screen

    def apply(self, turn: PanelTurn, action: Json, client: Client) -> Outcome:
        desk = turn.state
        # One whose part is done may look again, since a colleague's withdrawal reopens items.
        if desk.stage == "done" and "next" not in action:
            parse_action(Nothing, action)
            return Outcome(answers={"labelled": desk.labelled, "passed": desk.passed})
        if desk.stage == "fetching":
            raise InvalidAction("next: an item is on its way already.")
        if desk.case is None:
            parse_action(Look, action)
            return self._fetch(desk)

        key = self._choice(desk.case, action)
        counts = {"labelled": desk.labelled + 1} if key else {"passed": desk.passed + 1}
        row = LabelRow(
            trial_in_block=desk.answered + 1,
            expert=desk.expert,
            item=desk.case.item,
            bank=self.settings.bank,
            label=desk.case.options[key] if key else None,
            passed=key is None,
            image_failed="fault" in action,
            **client.model_dump(include={"rt_ms", "hidden_ms", "focus_losses", "reloaded"}),
        )
        return self._fetch(desk.model_copy(update=counts | {"chosen": key}), row)

    def receive(self, turn: PanelTurn, result: Result) -> Received:
        if result.status == "begun":
            return Received()
        desk, failed = turn.state, result.status == "failed"
        offer = Offer(status="nothing") if failed else Offer.model_validate(result.details)
        cleared = Desk(labelled=desk.labelled, passed=desk.passed)
        if offer.status == "nothing":
            news = {"stage": "waiting", "empty_looks": desk.empty_looks + 1, "failed": failed}
            return Received(cleared.model_copy(update=news))
        given = {"stage": offer.status, "case": offer.case, "expert": offer.expert}
        return Received(cleared.model_copy(update=given))

    def share_done(self, turn: PanelTurn) -> float:
        return float(turn.state.stage == "done")

    def trial_columns(self, banks: Banks) -> list[Column]:
        return [column for column in columns_of(LabelRow) if column.name != "trial_in_block"]

    def metric_columns(self) -> set[str]:
        return set()

    def measures(self) -> set[str]:
        return set()

    def answer_columns(self) -> list[Column]:
        return [
            Column("labelled", int, "Items that the expert had labelled when their part was done."),
            Column("passed", int, "Items that they had passed on by then."),
        ]

    def facts(self, banks: Banks) -> Iterable[Fact]:
        return bots.facts_of(self.settings.bank, banks.get(self.settings.bank, []))

    @classmethod
    def bot(cls, screen: Json, bot: Bot) -> Json:
        return bots.act(screen, bot)

    def _choice(self, case: Case, action: Json) -> str | None:
        """The key of the class, or None for a pass."""
        if case.image and "fault" in action:
            parse_action(Fault, action)
            return None
        if self.settings.may_pass and "pass" in action:
            parse_action(Pass, action)
            return None
        if (key := parse_action(Label, action).label) not in case.options:
            raise InvalidAction(f"label: give one of {', '.join(case.options)}.")
        return key

    def _fetch(self, desk: Desk, *rows: LabelRow) -> Outcome:
        effect = NextItem(bank=self.settings.bank, answered=desk.answered)
        return Outcome("stay", desk.model_copy(update={"stage": "fetching"}), rows, effect=effect)


def _shown(case: Case) -> Json:
    shown = {"question": case.question, "image": case.image_address, "image_alt": case.image_alt}
    return shown | {"options": shown_options(case.options)}


def _until_next_look(turn: PanelTurn) -> timedelta:
    seconds = SECONDS_BEFORE_LOOKS[min(turn.state.empty_looks, len(SECONDS_BEFORE_LOOKS)) - 1]
    return max(turn.screen_began + timedelta(seconds=seconds) - turn.now, timedelta(0))
