"""Simulated participants for a design. See docs/population.md."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any, NamedTuple, Self

from experiments import registry
from experiments.effects import ITEM, SCALE, Effect, Levels, effects_of, levels_at, scales_of
from experiments.engine import Move, Play, Progress, Scene, begin
from experiments.paradigms.base import Client, Json
from experiments.paradigms.bot import Bot
from experiments.paradigms.draw import Banks, Exposure
from experiments.planning import draw_plan
from experiments.rules import Value
from experiments.studyfile.design import Condition, Design
from relylab.models.judge import Judge
from relylab.models.people import ItemTraits, People, Person

START = datetime(2030, 1, 1, tzinfo=UTC)


class Member(Bot):
    """A bot with any planted effects. They change who it is, and no paradigm sees its levels."""

    def __init__(self, population: "Population", condition: Condition, seed: str) -> None:
        rng = Random(f"{seed}:bot")
        person = population.people.person(rng)
        # Each trait has a generator of its own, so that adding a scale changes no other answer.
        traits = {
            name: Random(f"{seed}:trait:{name}").normalvariate() for name in population.scales
        }
        super().__init__(
            person.judge,
            rng,
            population.facts[condition.name],
            traits=traits,
            solver=person.solver,
            pace=person.pace,
            speeder=person.speeder,
            listener=person.listener,
        )
        self.population, self.condition, self.person = population, condition, person
        self._unshifted_judge, self._unshifted_traits = person.judge, traits
        self._place: tuple[Levels, str | None, str | None] = levels_at(condition), None, None
        self._shift()

    def enter(self, scene: Scene) -> None:
        """Take on the effects of this step and of its within-participant levels, and its item."""
        levels = levels_at(self.condition, scene.step, scene.mixed_levels)
        entry = scene.turn.entry
        place = levels, getattr(entry, "item", None), getattr(entry, "kind", None)
        if place != self._place:
            self._place = place
            self._shift()
        if self.judge.ideal:
            advisers = {key: spec.adviser for key, spec in self.condition.advisers.items()}
            self.insight = scene.paradigm.insight(scene.turn, advisers)

    def has_left(self, progress: Progress) -> bool:
        """Whether a dropout has come to where they stop, which is before the last entry's end."""
        stops_at = self.person.stops_at
        return stops_at is not None and progress.position >= int(stops_at * sum(progress.lengths))

    def learn(self, stated: float | None, right: bool) -> None:
        """An effect is added to what has been learned, so that feedback can't wear it away."""
        self._unshifted_judge = self._unshifted_judge.after(stated, right)
        self._shift()

    def _shift(self) -> None:
        (levels, name, kind), traits = self._place, self._unshifted_traits
        item = self.population.item(name)
        by = defaultdict[str, float](float, skill=self.population.people.edge_on(kind))
        for effect in self.population.effects:
            if effect.applies(levels):
                by[effect.target] += effect.amount(traits, item.draw)
        self.judge = self._unshifted_judge.shifted(
            skill=by["skill"], trust=by["trust"], item=(item.difficulty, item.persuasiveness)
        )
        if self.listener:
            self.listener = replace(self.listener, lean=by["trust"])
        self.traits = {name: value + by[SCALE + name] for name, value in traits.items()}


class Played(NamedTuple):
    moves: list[Move]
    actions: list[Json]
    """One for each move."""
    clients: list[Json]
    """What the browser would have measured, for each move."""
    progress: Progress
    seconds: float
    """From the start to the last action, waits included."""
    person: Person

    @property
    def status(self) -> str:
        """As a stored run's would be, once a dropout's had expired."""
        return self.progress.ending or "expired"

    @property
    def rows(self) -> list[Json]:
        rows: dict[int, Json] = {}
        for move in self.moves:
            rows |= {row["trial"]: row for row in (*move.rows, move.amended) if row}
            rows |= {more["trial"]: rows[more["trial"]] | more for more in move.added}
        return list(rows.values())

    @property
    def answers(self) -> dict[str, Value]:
        return {name: value for move in self.moves for name, value in move.answers.items()}


class Population:
    """Simulated people, and the items that they share. Given a judge, they are plain bots."""

    def __init__(
        self,
        design: Design,
        banks: Banks,
        people: People | Judge,
        effects: Sequence[Effect] = (),
        *,
        seed: str = "",
    ) -> None:
        self.design, self.banks, self.seed = design, banks, seed
        self.people = People.around(people) if isinstance(people, Judge) else people
        self.effects = [*effects_of(self.people, design), *effects]
        self.scales = scales_of(design)
        # By condition, since a comprehension question's right answer can differ between them.
        self.facts = {each.name: _facts(each, banks) for each in design.conditions}

    @classmethod
    def of(
        cls,
        design: Design,
        banks: Banks,
        people: People,
        *,
        seed: str = "",
        effects: Sequence[Effect] = (),
    ) -> Self:
        """`seed` settles what everyone shares, such as how hard each item is.

        `effects` add to the people's own.
        """
        return cls(design, banks, people, effects, seed=seed)

    @property
    def changes_midway(self) -> bool:
        """Whether a member has to `enter` each scene."""
        people, between = self.people, {"condition", *self.design.factors}
        if people.item_difficulty_sd or people.item_persuasiveness_sd or people.ideal:
            return True
        if people.skill_by_kind:
            return True
        return any(effect.per == ITEM or effect.when.keys() - between for effect in self.effects)

    def item(self, name: str | None) -> ItemTraits:
        return ItemTraits(0, 0, 0) if name is None else self.people.item(name, self.seed)

    def member(self, condition: str, seed: str) -> Member:
        return Member(self, self.design.condition(condition), seed)

    def play(
        self, condition: str, seed: str, slot: int | None = None, exposure: Exposure | None = None
    ) -> Played:
        """A member's whole run through the engine, with no database."""
        bot, now = self.member(condition, seed), START
        bot.slot = slot
        plan = draw_plan(bot.condition, self.banks, seed=seed, slot=slot or 0, exposure=exposure)
        run = Play(bot.condition, seed, lambda position: plan.entries[position].entry)
        progress, changes = begin(bot.condition, plan, now), self.changes_midway
        moves, actions, clients = [], [], []
        while not (progress.ending or bot.has_left(progress)):
            scene = run.scene(progress, now)
            if changes:
                bot.enter(scene)
            action, measured = respond(bot, screen := scene.glance)
            if action is None:
                assert scene.wake_in_ms, "the bot waits, and nothing will wake it"
                now += timedelta(milliseconds=scene.wake_in_ms)
                continue
            now += timedelta(milliseconds=measured["rt_ms"])
            client = Client.model_validate(measured)
            moves.append(run.act_on(scene.at(now), screen, progress, action, client))
            actions.append(action)
            clients.append(measured)
            progress = moves[-1].progress
            if effect := moves[-1].effect:
                result = effect.simulated_result(bot)
                now += timedelta(seconds=effect.seconds_taken(result))
                progress, rows = run.hear(progress, result, now)
                moves[-1] = replace(moves[-1], rows=[*moves[-1].rows, *rows])
        return Played(moves, actions, clients, progress, (now - START).total_seconds(), bot.person)


def respond(bot: Bot, screen: Json) -> tuple[Json | None, Json]:
    """A bot's action on any screen, or None to wait, and what its browser would have measured."""
    bot.face_screen()
    action = registry.paradigms()[screen["type"]].bot(screen, bot)
    return action, {"rt_ms": round(bot.seconds * 1000)}


def _facts(condition: Condition, banks: Banks) -> Mapping[Hashable, Any]:
    paradigms = (paradigm for step in condition.steps for paradigm in step.paradigms)
    return dict(fact for paradigm in paradigms for fact in paradigm.facts(banks))
