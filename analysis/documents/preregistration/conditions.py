"""A design's conditions in words: who gets which, and what differs between them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, product

from experiments.builder.changes import Value, parts_of, values_of
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.paradigms.comprehension import Comprehension
from experiments.paradigms.screening import Screening
from experiments.studyfile.design import Condition, Design
from experiments.timing_words import when_offered

MOST_LISTED = 12
ORDERS = {
    "latin_square": "in an order that a balanced Latin square counterbalances",
    "random": "in a random order",
    "listed": "in that order",
}


def conditions_in_words(design: Design) -> Iterator[str]:
    if (count := len(design.conditions)) == 1:
        yield "There is one condition between participants."
    else:
        names = [c.name + f" (weight {c.weight})" * (c.weight > 1) for c in design.conditions]
        listed = f": {', '.join(names)}" if count <= MOST_LISTED else ""
        yield (
            f"There are {count} conditions between participants{listed}. Each newcomer joins the "
            "one that is furthest behind its share, with ties broken at random."
        )
    for name, levels in design.factors.items():
        yield f"- The factor {name}, between participants: {', '.join(levels)}."
    for name, levels in design.within.items():
        yield f"- The factor {name}, within participants: {', '.join(levels)}{_how(name, design)}."
    between = _differences(design) if 1 < count <= MOST_LISTED else ()
    if differences := [*between, *_where_it_holds(_within, design)]:
        yield "They differ as follows."
        yield from differences
    if policies := list(_where_it_holds(_timing, design)):
        yield "A timing policy decides when advice comes."
        yield from policies


def screens_in_words(design: Design) -> list[str]:
    """A list's items, which follow "participants who"."""
    return list(_where_it_holds(_screens, design))


def _where_it_holds(told: Callable[[Condition], Iterable[str]], design: Design) -> Iterator[str]:
    having = defaultdict(list)
    for condition in design.conditions:
        for words in dict.fromkeys(told(condition)):
            having[words].append(condition.name)
    for words, names in having.items():
        everywhere = len(names) == len(design.conditions)
        yield f"- {words}." if everywhere else f"- {words} ({_where(names, design)})."


def _screens(condition: Condition) -> Iterator[str]:
    for step in condition.steps:
        settings, if_asked = step.paradigm.settings, ", if they are asked" * bool(step.when)
        if isinstance(step.paradigm, Comprehension) and settings.on_failure == "screen_out":
            tries = {1: "once", 2: "twice"}.get(settings.attempts, f"{settings.attempts} times")
            yield f"fail the comprehension check “{step.name}” {tries}{if_asked}"
        for question in settings.questions if isinstance(step.paradigm, Screening) else ():
            if passing := question.accept.in_words():
                yield f"don't pass “{question.text}”, whose answer must be {passing}{if_asked}"


def _timing(condition: Condition) -> Iterator[str]:
    for step in condition.steps:
        for variant, paradigm in zip(step.variants, step.paradigms, strict=True):
            settings = paradigm.settings
            if isinstance(settings, AdviceSettings) and settings.timing and not settings.practice:
                at = "".join(f", where {f} is {level}" for f, level in variant.levels.items())
                yield f"In “{step.name}”{at}, it is offered {when_offered(settings.timing)}"


def _within(condition: Condition) -> Iterator[str]:
    """What each factor within participants changes."""
    forms = defaultdict(list)
    for step in condition.steps:
        name = step.name.removesuffix(step.within.suffix) if step.within else step.name
        for variant, paradigm in zip(step.variants, step.paradigms, strict=True):
            levels = (step.within.levels if step.within else {}) | variant.levels
            if levels and not getattr(paradigm.settings, "practice", False):
                forms[name].append((levels, values_of([paradigm.settings])))
    for name, own in forms.items():
        levels, settings = own[0]
        for factor, label in product(levels, settings):
            if how := _by_level(factor, [(at, each.get(label, Value(None))) for at, each in own]):
                yield f"The step “{name}”: “{label}” {how}"


def _by_level(factor: str, values: list[tuple[dict[str, str], Value]]) -> str:
    """Nothing, unless the value changes with this factor while the others stay as they are."""
    if not any(
        at | {factor: ""} == other_at | {factor: ""} and value != other
        for (at, value), (other_at, other) in combinations(values, 2)
    ):
        return ""
    found = list(dict.fromkeys((at.get(factor), value.words) for at, value in values))
    words = {each for _, each in found}
    if "" in words or len(words) == 1 or len(dict(found)) < len(found):
        return f"differs by {factor}"
    return "is " + ", and ".join(f"“{each}” where {factor} is {level}" for level, each in found)


def _how(factor: str, design: Design) -> str:
    ways: dict[str, None] = {}
    for condition in design.conditions:
        for step in condition.steps:
            if step.within and factor in step.within.levels:
                ways[f"a block for each, {ORDERS[condition.loops[step.within.loop].order]}"] = None
            elif any(factor in variant.levels for variant in step.variants):
                ways["mixed between trials"] = None
    return f" ({'; '.join(ways)})" if ways else ""


def _differences(design: Design) -> Iterator[str]:
    """Practice is left out, since it counts in no measure."""
    parts = {condition.name: parts_of(condition) for condition in design.conditions}
    for part in dict.fromkeys(part for own in parts.values() for part in own):
        settings = {name: own[part] for name, own in parts.items() if part in own}
        first = next(iter(settings.values()))
        if first.get("Practice", Value(False)).exact:
            continue
        found = (
            [f"it comes only {_where(list(settings), design)}"]
            if len(settings) < len(parts)
            else []
        )
        for label, usual in first.items():
            values = {name: own.get(label, usual) for name, own in settings.items()}
            if any(value != usual for value in values.values()):
                found.append(f"“{label}” {_by_condition(values, design)}")
        if found:
            yield f"- {part[0].upper()}{part[1:]}: {'; '.join(found)}."


def _by_condition(values: dict[str, Value], design: Design) -> str:
    having = defaultdict(list)
    for name, value in values.items():
        having[value.words].append(name)
    if "" in having or len(having) == 1:
        return "differs"
    *rarer, (usual, _) = sorted(having.items(), key=lambda each: len(each[1]))
    told = ", ".join(f"“{words}” {_where(names, design)}" for words, names in rarer)
    return f"is {told}, and otherwise “{usual}”"


def _where(names: list[str], design: Design) -> str:
    for factor, levels in design.factors.items():
        for level in levels:
            if names == [c.name for c in design.conditions if c.levels.get(factor) == level]:
                return f"where {factor} is {level}"
    others = [c.name for c in design.conditions if c.name not in names]
    if len(others) < len(names):
        return f"in conditions other than {', '.join(others)}"
    return f"in {', '.join(names)}"
