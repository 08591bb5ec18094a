"""Play a timeline. The engine is pure, and names no paradigm: storage is the caller's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import chain
from random import Random
from typing import Any, NamedTuple

from pydantic import BaseModel

from experiments.paradigms.base import AnswerValue, Client, Ending, InvalidAction, Json, Turn
from experiments.paradigms.draw import Banks, Draw, Exposure
from experiments.studyfile.design import Condition, Step

PRELOAD_AHEAD = 3


class Planned(NamedTuple):
    """One entry of a run's plan."""

    entry: Json
    preload: list[str]
    """The media of the entries just after it."""


class Progress(BaseModel):
    """All that changes during a run. Its size doesn't depend on the number of trials."""

    lengths: list[int]
    """How many entries each step has."""
    seq: int = 0
    step: int = 0
    entry: int = 0
    state: Json = {}
    answers: dict[str, AnswerValue] = {}
    """Only those that a later `when` tests."""
    trials: int = 0
    points: Decimal = Decimal(0)
    ending: Ending | None = None

    @property
    def position(self) -> int:
        """The current entry's place in the whole plan."""
        return sum(self.lengths[: self.step]) + self.entry

    @property
    def share_done(self) -> float:
        return 1 if self.ending else round(self.position / sum(self.lengths), 3)


@dataclass(frozen=True)
class Move:
    """One action, and everything that follows from it."""

    step: str
    screen: Json
    """The screen that it answered."""
    progress: Progress
    rows: list[Json]
    answers: dict[str, AnswerValue]


def new_draw(
    condition: Condition,
    banks: Banks,
    *,
    seed: str,
    counterbalance: int = 0,
    exposure: Exposure | None = None,
) -> Draw:
    advisers = {key: spec.adviser for key, spec in condition.advisers.items()}
    counts = {} if exposure is None else exposure
    return Draw(Random(f"{seed}:plan"), banks, advisers, counterbalance, counts)


def begin(condition: Condition, draw: Draw) -> tuple[list[Planned], Progress]:
    """A participant's whole plan, and their place at its start."""
    drawn = [[(step, entry) for entry in step.paradigm.start(draw)] for step in condition.steps]
    entries = list(chain.from_iterable(drawn))
    media = [list(step.paradigm.media(entry)) for step, entry in entries]
    plan = [
        Planned(
            entry.model_dump(mode="json"),
            list(chain.from_iterable(media[place + 1 : place + 1 + PRELOAD_AHEAD])),
        )
        for place, (_, entry) in enumerate(entries)
    ]
    progress = Progress(lengths=[len(each) for each in drawn])
    _skip_to_due_step(condition.steps, progress)
    return plan, progress


@dataclass(frozen=True)
class Play:
    """One run's timeline."""

    condition: Condition
    seed: str
    entry_at: Callable[[int], Json]

    def turn(self, progress: Progress, now: datetime) -> tuple[Step, Turn[Any, Any]]:
        step = self.condition.steps[progress.step]
        return step, Turn(
            entry=step.paradigm.Entry.model_validate(self.entry_at(progress.position)),
            state=step.paradigm.State.model_validate(progress.state),
            number=progress.entry + 1,
            total=progress.lengths[progress.step],
            points=progress.points,
            now=now,
            seed=f"{self.seed}:{progress.seq}",
        )

    def screen(self, progress: Progress, now: datetime) -> Json:
        return _screen(*self.turn(progress, now))

    def act(self, progress: Progress, action: Json, client: Client, now: datetime) -> Move:
        if progress.ending:
            raise InvalidAction("The study is over, so there is nothing more to answer.")
        step, turn = self.turn(progress, now)
        screen = _screen(step, turn)
        outcome = step.paradigm.apply(turn, action, client)

        rows = [
            {"block": step.name, "trial": number, "trial_in_block": turn.number}
            | row.model_dump(mode="json")
            for number, row in enumerate(outcome.rows, start=progress.trials + 1)
        ]
        answers = {f"{step.name}.{name}": value for name, value in outcome.answers.items()}
        tested = {name: answers[name] for name in answers if name in self.condition.tested_answers}

        after = progress.model_copy()
        after.seq += 1
        after.trials += len(rows)
        after.points += outcome.points
        after.answers = progress.answers | tested
        if outcome.state is not None:
            after.state = outcome.state.model_dump(mode="json")
        if outcome.then == "next":
            after.entry += 1
            _skip_to_due_step(self.condition.steps, after)
        elif outcome.then != "stay":
            after.ending = outcome.then
        return Move(step.name, screen, after, rows, answers)


def _screen(step: Step, turn: Turn[Any, Any]) -> Json:
    return {"type": step.type} | step.paradigm.view(turn)


def _skip_to_due_step(steps: Sequence[Step], progress: Progress) -> None:
    """Leave a step that is used up, and pass over those whose `when` doesn't hold."""
    while progress.step < len(steps):
        has_entries_left = progress.entry < progress.lengths[progress.step]
        if has_entries_left and steps[progress.step].is_due(progress.answers):
            return
        progress.step, progress.entry, progress.state = progress.step + 1, 0, {}
    progress.ending = "completed"
