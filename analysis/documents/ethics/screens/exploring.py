"""Play one condition until it shows nothing new, taking every turning on the way."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple

from analysis.documents.ethics.screens.detours import detours
from analysis.documents.ethics.screens.kinds import Kind, kind_of
from experiments.engine import Play, Progress, Scene, begin
from experiments.grouping import room_of
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.paradigms.base import Client, InvalidAction, Json
from experiments.paradigms.draw import Exposure
from experiments.paradigms.effect import LiveEffect, Result
from experiments.paradigms.expert_labels.asking import NextItem, Offer
from experiments.paradigms.games.rounds import PlayRound, RoundResult
from experiments.paradigms.games.still import telling_still
from experiments.planning import Plan, draw_plan
from experiments.rules import Value
from experiments.simulation import START, Population, respond
from experiments.studyfile.design import Condition, Step
from relylab.errors import UserError

QUIET_RUNS, QUIET_TRIALS = 8, 60
"""A step is played until it has shown nothing new for so many runs, or so many trials."""
MOST_RUNS = 40
MOST_TURNINGS = 400
"""Followed from any one screen."""
MOST_DETOURS_IN_A_ROW = 40
MOST_ACTIONS = 200_000
PROMPTLY = timedelta(milliseconds=100)


class Place(NamedTuple):
    progress: Progress
    now: datetime
    depth: int = 0
    """How many screens into its trial or page it is."""


class Sighting(NamedTuple):
    step: Step
    levels: dict[str, str]
    """Of the factors that the step mixes between its trials."""
    kind: Kind
    depth: int
    screen: Json
    wake_in_ms: int | None


@dataclass
class Explored:
    sightings: dict[tuple[object, ...], Sighting] = field(default_factory=dict)
    """The first of each kind, in each step and at each level."""
    endings: dict[tuple[str, str], None] = field(default_factory=dict)
    """Each early ending that was met, with the type of the step that gave it."""

    def unmet(self, steps: Collection[Step]) -> set[str]:
        """The explanations that these steps name, and none of them has shown."""
        every = (each.settings for step in steps for each in step.paradigms)
        advised = (s for s in every if isinstance(s, AdviceSettings) and s.may_show_advice)
        advised = (each for each in advised if not each.is_silent)
        named = {name for settings in advised for name in settings.explanation_names}
        names = {step.name for step in steps}
        seen = (each for each in self.sightings.values() if each.step.name in names)
        return named.difference(*(each.kind.explanations for each in seen))


def explore(population: Population, condition: Condition) -> Explored:
    """Every condition's runs have the same seeds, so that their screens tend to share items."""
    found, quiet = Explored(), Counter[str]()
    exposure: Exposure = {}
    steps = [step.model_copy(update={"when": {}}) for step in condition.steps]
    unbranched = condition.model_copy(update={"steps": steps})
    unsettled = {step.name for step in steps}
    for number in range(MOST_RUNS):
        known, seed = len(found.sightings), f"ethics-{number}"
        plan = draw_plan(unbranched, population.banks, seed=seed, slot=number, exposure=exposure)
        _Walk(population, unbranched, plan, number, found).through(unsettled)
        news = {each.step.name for each in islice(found.sightings.values(), known, None)}
        for place, length in zip(plan.order, plan.lengths, strict=True):
            name = steps[place].name
            quiet[name] = 0 if name in news else quiet[name] + 1
            is_quiet = quiet[name] >= QUIET_RUNS or quiet[name] * length >= QUIET_TRIALS
            if is_quiet and not found.unmet([steps[place]]):
                unsettled.discard(name)
        if not unsettled:
            break
    return found


class _Walk:
    """One run. A bot makes it, but for the second, which takes every first detour."""

    def __init__(
        self, population: Population, condition: Condition, plan: Plan, number: int, found: Explored
    ) -> None:
        seed = f"ethics-{number}"
        self.plan, self.number, self.found = plan, number, found
        self.play = Play(condition, seed, lambda position: plan.entries[position].entry)
        self.bot = population.member(condition.name, seed)

    def through(self, wanted: Collection[str]) -> None:
        """It passes over the other steps."""
        place: Place | None = Place(begin(self.play.condition, self.plan, START), START)
        for _ in range(MOST_ACTIONS):
            if place is None or place.progress.ending:
                return
            step = self.play.condition.steps[self.plan.order[place.progress.step]]
            if step.name not in wanted:
                place = self._next_step(place)
                continue
            place = self._with_needs_met(place, step)
            scene = self.play.scene(place.progress, place.now)
            screen = scene.glance
            if self._note(place, scene, screen):
                self._take_turnings(place, scene, screen)
            place = self._onwards(place, scene, screen)
        raise UserError(f"The step '{step.name}' never ends, so its screens can't be listed.")

    def _with_needs_met(self, place: Place, step: Step) -> Place:
        """An earlier answer that a step depends on takes each of its values in turn."""
        if not step.needs:
            return place
        answers: dict[str, Value] = {
            step.needs[column.name]: column.values[self.number % len(column.values)]
            for paradigm in step.paradigms
            for column in paradigm.needs().values()
            if column.values
        }
        progress = place.progress.model_copy(update={"answers": place.progress.answers | answers})
        return place._replace(progress=progress)

    def _note(
        self, place: Place, scene: Scene, screen: Json, live: LiveEffect | None = None
    ) -> bool:
        """Whether it is new."""
        kind = kind_of(self.play.condition, scene, screen)
        levels = {} if kind.of_block else scene.mixed_levels
        key = (scene.step.name, *levels.values(), kind)
        if key in self.found.sightings:
            return False
        still = {"still": telling_still(live.rules())} if isinstance(live, PlayRound) else {}
        seen = Sighting(
            scene.step, levels, kind, place.depth, scene.screen | still, scene.wake_in_ms
        )
        self.found.sightings[key] = seen
        return True

    def _take_turnings(self, place: Place, scene: Scene, screen: Json) -> None:
        """Notes all that can follow within this trial or page."""
        waiting = [(place, scene, screen)]
        for here, scene, screen in islice(waiting, MOST_TURNINGS):
            actions = detours(scene, screen)
            ways = [way for action in actions for way in self._after(here, scene, action)]
            for way in [*ways, *self._woken(here, scene)]:
                if way.depth and not way.progress.ending:
                    there = self.play.scene(way.progress, way.now)
                    waiting.append((way, there, shown := there.glance))
                    self._note(way, there, shown)

    def _onwards(self, place: Place, scene: Scene, screen: Json) -> Place | None:
        if self.number == 1 and place.depth < MOST_DETOURS_IN_A_ROW:
            for action in detours(scene, screen):
                for way in self._after(place, scene, action):
                    if way.progress.ending in (None, "completed"):
                        return way
        chosen, measured = respond(self.bot, screen)
        if chosen is None:
            return next(self._woken(place, scene), None) or self._next_step(place)
        ways = self._after(place, scene, chosen, timedelta(milliseconds=measured["rt_ms"]))
        return next((way for way in ways if not way.progress.ending), None) or self._next_step(
            place
        )

    def _after(
        self, place: Place, scene: Scene, action: Json, taking: timedelta = PROMPTLY
    ) -> Iterator[Place]:
        """Nowhere if it is refused, and otherwise a place for each way that its effect may end."""
        now, before = place.now + taking, place.progress
        with suppress(InvalidAction):
            move = self.play.act_on(scene.at(now), {}, before, action, Client())
            after = move.progress
            if after.ending and after.ending != "completed":
                self.found.endings[after.ending, scene.step.type] = None
            stays = (after.step, after.entry) == (before.step, before.entry)
            depth = place.depth + 1 if stays else 0
            if move.effect is None:
                yield Place(after, now, depth)
                return
            if isinstance(move.effect, LiveEffect):
                yield self._through_live(Place(after, now, depth), move.effect)
                return
            results = [move.effect.simulated_result(self.bot), Result(status="failed")]
            if isinstance(move.effect, NextItem):
                results.append(Offer(status="nothing").as_result())
            for result in results:
                yield Place(self.play.receive(after, result, now), now, depth)

    def _through_live(self, place: Place, effect: LiveEffect) -> Place:
        """Notes the screen while it lasts and, for a round, those of its early ends."""

        def ending_in(result: Result) -> Place:
            return Place(
                self.play.receive(place.progress, result, place.now), place.now, place.depth + 1
            )

        places = [place]
        if isinstance(effect, PlayRound):
            places += [ending_in(each.as_result()) for each in self._early_ends(effect)]
        for each in places:
            scene = self.play.scene(each.progress, each.now)
            self._note(each, scene, scene.glance, effect if each is place else None)
        return ending_in(effect.simulated_result(self.bot))

    def _early_ends(self, effect: PlayRound) -> Iterator[RoundResult]:
        yield RoundResult(fault="interrupted")
        if effect.rules().people > 1 and (room := room_of(self.play.condition)):
            ends_game = room.settings.if_partner_quits == "end_game"
            # With a stand-in, only a partner's withdrawal stops the round.
            yield RoundResult(fault="partner_left", ends_game=ends_game)
            yield RoundResult(fault="absent", ends_game=True)

    def _woken(self, place: Place, scene: Scene) -> Iterator[Place]:
        if wait := scene.wake_in_ms:
            yield Place(place.progress, place.now + timedelta(milliseconds=wait), place.depth + 1)

    def _next_step(self, place: Place) -> Place | None:
        """A bot that is screened out goes on, or the later steps would stay unseen."""
        condition, later = self.play.condition, self.plan.order[place.progress.step + 1 :]
        if not later:
            return None
        at = condition.steps[later[0]].name
        return Place(begin(condition, self.plan, place.now, at=at), place.now)
