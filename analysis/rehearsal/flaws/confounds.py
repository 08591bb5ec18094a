"""What can't be told apart from the order of the trials, or from their items."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

from analysis.rehearsal.flaws.base import Estimate, Flaw, Rehearsed, by_condition, listed
from core.fields import to_json
from experiments.paradigms.advice.settings import AdviceSettings, DisplaySettings, FlowSettings
from experiments.paradigms.selection import Selection
from experiments.paradigms.survey.paradigm import SurveySettings
from experiments.planning import new_draw
from experiments.studyfile.check import written_name
from experiments.studyfile.design import Condition, Design, Step
from relylab.metrics.tally import Difference, mean, same

DRIFT = 0.15
SHARED_ITEMS = 0.5
TREATMENT = {*FlowSettings.model_fields, *DisplaySettings.model_fields}
TREATMENT |= {"explain", "timing", "dismiss", "switch_off"}
PRACTICE_AND_FATIGUE = "Practice, fatigue and what came before would pass for its effect."


def fixed_passes(study: Rehearsed) -> Iterator[Flaw]:
    orders: dict[str, dict[tuple[str, ...], list[str]]] = defaultdict(dict)
    for condition in study.design.conditions:
        met: dict[str, dict[str, None]] = defaultdict(dict)
        for step in filter(_counts, condition.steps):
            if step.within and condition.loops[step.within.loop].order == "listed":
                for factor, level in step.within.levels.items():
                    met[factor][level] = None
        for factor, levels in met.items():
            orders[factor].setdefault(tuple(levels), []).append(condition.name)
    for factor, found in orders.items():
        [(order, names), *others] = found.items()
        if len(order) > 1 and not others:
            everyone = len(names) == len(study.design.conditions)
            who = "Everyone" if everyone else f"Everyone in {_quoted(names)}"
            yield Flaw(
                "order_confound",
                f"The factor “{factor}” is confounded with order",
                f"{who} meets its {len(order)} levels in one order: {_quoted(order)}.",
                PRACTICE_AND_FATIGUE,
                "Give its `for_each` the order `latin_square` or `random`.",
            )


def fixed_blocks(study: Rehearsed) -> Iterator[Flaw]:
    """Blocks that give advice in different ways, or that a hypothesis compares."""
    design, orders = study.design, {}
    compared = [
        {each.level, each.against}
        for hypothesis in design.hypotheses
        for each in hypothesis.compare
        if each.factor == "block"
    ]
    for condition in design.conditions:
        blocks = [step for step in condition.steps if _counts(step) and not step.within]
        for first, second in combinations(blocks, 2):
            names = first.name, second.name
            ways = _treatment(first, condition), _treatment(second, condition)
            if all(ways) and ways[0] != ways[1]:
                orders[ways] = names
            elif set(names) in compared:
                orders[names] = names
    fixed = dict.fromkeys(names for ways, names in orders.items() if ways[::-1] not in orders)
    if fixed:
        pairs = listed(f"“{first}” always comes before “{second}”" for first, second in fixed)
        yield Flaw(
            "order_confound",
            "Blocks that differ are confounded with order",
            f"Of the blocks that give advice differently or are compared, {pairs}.",
            f"{PRACTICE_AND_FATIGUE} Comparisons between conditions are not harmed.",
            "To compare them, make them one step inside a `for_each`, which balances their order.",
        )


def fixed_items(study: Rehearsed) -> Iterator[Flaw]:
    blocks = {
        written_name(step): settings.trial_count
        for step in filter(_counts, study.design.steps)
        if isinstance(settings := step.paradigm.settings, Selection)
        and settings.bank
        and settings.sampling == "in_order"
        and settings.trial_count > 1
    }
    if blocks:
        where = listed(f"the {count} items of “{name}”" for name, count in blocks.items())
        yield Flaw(
            "order_confound",
            "Items are confounded with order",
            f"Everyone meets {where} in the same order.",
            "A learning curve would show which items came when, and not what people learned.",
            "Remove `sampling: in_order`, so that each person's items are shuffled.",
        )


def moved_questions(study: Rehearsed) -> Iterator[Flaw]:
    """A question that some conditions get only before their trials, and others only later."""
    early: dict[tuple[str, str], set[str]] = defaultdict(set)
    late: dict[tuple[str, str], set[str]] = defaultdict(set)
    for condition in study.design.conditions:
        asked = early
        for step in condition.steps if any(map(_counts, condition.steps)) else ():
            asked = late if _counts(step) else asked
            if isinstance(settings := step.paradigm.settings, SurveySettings):
                for each in settings.questions:
                    wording = each.model_dump_json(exclude={"name"})
                    asked[each.text or each.name, wording].add(condition.name)
    for question, before in early.items():
        after = late[question]
        if (first := sorted(before - after)) and (last := sorted(after - before)):
            yield Flaw(
                "order_confound",
                f"The question “{question[0]}” is confounded with order",
                f"It comes before the trials in {_quoted(first)}, and after some in "
                f"{_quoted(last)}.",
                "Having done the trials would pass for an effect of the condition.",
                "Unless its timing is what you study, ask it at one place in every condition.",
            )


def errors_by_position(study: Rehearsed) -> Iterator[Flaw]:
    if "accuracy_advice" not in study.metrics:
        return
    frame, sample, drifts = study.frame, study.sample, {}
    blocks = frame.groupby(["participant", "block"], observed=True)["trial_in_block"]
    middle = ((blocks.transform("min") + blocks.transform("max")) / 2).to_numpy()
    place = frame["trial_in_block"].to_numpy()
    right = same(sample.columns["advice"], sample.columns["truth"])
    for condition, rows in study.conditions.items():
        early, late = (
            mean(right[rows], given=half[rows]) for half in (place < middle, place > middle)
        )
        if Estimate.of(Difference(early, late), sample.person[rows]).misses(0, DRIFT):
            drifts[condition] = f"{early.value:.0%} and then {late.value:.0%}"
    if drifts:
        yield Flaw(
            "order_confound",
            "Wrong advice is confounded with order",
            "In the first and second halves of a block, the adviser's accuracy is "
            f"{by_condition(study.design, drifts)}.",
            "Reliance on wrong advice and on right advice would be measured at different times.",
            "Unless the timing of errors is what you study, remove the adviser's "
            "`error_placement`, or the block's `sampling: in_order`.",
        )


class _Level(NamedTuple):
    items: set[tuple[str, str]]
    settings: set[str]
    """All of them but those that choose items."""


def items_by_level(study: Rehearsed) -> Iterator[Flaw]:
    """A factor that does nothing but choose items is meant to."""
    for factor, levels in _levels(study).items():
        for (first, one), (second, other) in combinations(levels.items(), 2):
            shared, fewest = len(one.items & other.items), min(len(one.items), len(other.items))
            if shared < SHARED_ITEMS * fewest and one.settings != other.settings:
                yield Flaw(
                    "item_confound",
                    f"The factor “{factor}” is confounded with items",
                    f"“{first}” has {len(one.items):,} items and “{second}” has "
                    f"{len(other.items):,}, of which they share {shared:,}.",
                    "Harder or more persuasive items would pass for its effect.",
                    "Let every level draw on the same items, without `sampling: in_order`. Nobody "
                    "sees an item twice.",
                )
                break


def _levels(study: Rehearsed) -> dict[str, dict[str, _Level]]:
    design = study.design
    found: dict[str, dict[str, _Level]] = defaultdict(dict)
    for condition in design.conditions:
        for step in filter(_counts, condition.steps):
            items = _items(study, condition, step)
            own = _between(design, condition) | (step.within.levels if step.within else {})
            for factor, level in own.items():
                its = found[factor].setdefault(level, _Level(set(), set()))
                its.items.update(items)
                for variant in step.variants:
                    rest = _without(variant.settings, set(Selection.model_fields))
                    its.settings.add(to_json([rest, _treatment(step, condition)]))
    return found


def _between(design: Design, condition: Condition) -> dict[str, str]:
    return condition.levels if design.factors else {"condition": condition.name}


def _items(study: Rehearsed, condition: Condition, step: Step) -> set[tuple[str, str]]:
    """Those that the step can deal."""
    settings = step.paradigm.settings
    if not (isinstance(settings, Selection) and (bank := settings.bank)):
        return set()
    if settings.sampling == "in_order":
        runs = (run for run in study.runs if run.condition == condition.name)
        rows = (row for run in runs for row in run.rows if row["block"] == step.name)
        return {(bank, row["item"]) for row in rows if not row.get("attention")}
    draw = new_draw(condition, study.population.banks, seed="")
    return {(bank, item.id) for item in settings.candidates(draw)}


def _counts(step: Step) -> bool:
    return step.has_trials and not getattr(step.paradigm.settings, "practice", False)


def _treatment(step: Step, condition: Condition) -> str:
    """How a block gives advice, and whose. It is empty for other kinds of step."""
    ways = []
    for settings in (paradigm.settings for paradigm in step.paradigms):
        if isinstance(settings, AdviceSettings):
            way = settings.model_dump(mode="json", include=TREATMENT)
            way["adviser"] = [condition.advisers[key].settings for key in settings.adviser]
            ways.append(to_json(way) if settings.has_adviser else "never")
    return " ".join(ways)


def _without(settings: dict[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in names}


def _quoted(names: list[str] | tuple[str, ...]) -> str:
    return listed(f"“{name}”" for name in names)
