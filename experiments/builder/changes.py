"""How one design differs from another, in sentences that are fit to publish.

They give a setting's numbers and choices, but never its text, which may hold a code or a link.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from experiments.builder.differences import in_brief
from experiments.builder.words import choices_of, kind_in_words, label_of
from experiments.installed import Installed
from experiments.paradigms.draw import Banks
from experiments.studyfile.design import Condition, Design
from experiments.studyfile.measures import measure_of
from experiments.studyfile.spec import StudySettings
from relylab.hypotheses import Hypothesis

OWN_SENTENCES = {"participants", "factors", "within", "hypotheses", "exclude"}
OWN_SENTENCES |= {"reference", "moderators"}
MOST_DETAILS = 8


class Value(NamedTuple):
    exact: Any
    words: str = ""
    """Empty for text, and for a group of settings that has no name."""


Parts = dict[str, dict[str, Value]]
"""Each step's and adviser's settings, by their labels."""


def changes_between(old: Design, new: Design) -> list[str]:
    return [*analysis_changes(old, new), *_of_the_study(old, new), *_of_parts(old, new)]


def analysis_changes(old: Design, new: Design) -> Iterator[str]:
    """To the settings that analyses read from the study as it now stands."""
    yield from _of_hypotheses(old, new)
    before, after = (list(each.exclude.sentences().values()) for each in (old, new))
    yield from (f"Those who {rule} are no longer excluded." for rule in before if rule not in after)
    yield from (f"Those who {rule} are now excluded." for rule in after if rule not in before)
    if old.reference != new.reference:
        yield _from_to("The reference condition", old.reference, new.reference)
    if old.moderators != new.moderators:
        yield _from_to("The moderators", ", ".join(old.moderators), ", ".join(new.moderators))


def alters_the_tests(old: Design, new: Design) -> bool:
    """Whether a hypothesis came, went or changed in more than its claim."""
    return any(
        not any(map(each.is_tested_like, other.hypotheses))
        for one, other in ((old, new), (new, old))
        for each in one.hypotheses
    )


def bank_changes(old: Banks, new: Banks) -> Iterator[str]:
    yield from (f"The bank “{name}” is no longer used." for name in old if name not in new)
    yield from (f"The bank “{name}” is now used." for name in new if name not in old)
    for name in (name for name in old if name in new and old[name] != new[name]):
        before, after = ({item.id: item for item in banks[name]} for banks in (old, new))
        counts = Counter(
            "added" if key not in before else "removed" if key not in after else "edited"
            for key in before | after
            if before.get(key) != after.get(key)
        )
        what = ", ".join(f"{count:,} {how}" for how, count in counts.items()) or "in their order"
        yield f"The items of the bank “{name}” changed: {what}."


def parts_of(condition: Condition) -> Parts:
    parts = {
        f"the adviser “{key}”": {"Kind": Value(spec.kind, spec.kind), **values_of([spec.adviser])}
        for key, spec in condition.advisers.items()
    }
    for step in condition.steps:
        placed = {"Who sees it": Value(step.when), "Type": Value(step.type, step.type)}
        parts[f"the step “{step.name}”"] = placed | values_of([p.settings for p in step.paradigms])
    return parts


def values_of(variants: Sequence[BaseModel]) -> dict[str, Value]:
    """A step that mixes factors has its settings once for each of their levels."""
    found = {}
    for key, field in type(variants[0]).model_fields.items():
        values = [getattr(each, key) for each in variants]
        words = dict.fromkeys(_words(value, field) for value in values)
        alike = all(value == values[0] for value in values)
        exact = values[0] if alike else tuple(values)
        found[label_of(key, field)] = Value(exact, " or ".join(words) if all(words) else "")
    return found


def _words(value: Any, field: FieldInfo) -> str:
    if isinstance(value, str):
        return choices_of(field).get(value, "")
    if value is None:
        return "not set"
    if installed := Installed.of(field):
        return kind_in_words(value, installed)
    return in_brief(value) if isinstance(value, int | float | Decimal) else ""


def _of_hypotheses(old: Design, new: Design) -> Iterator[str]:
    def described(hypothesis: Hypothesis, design: Design) -> str:
        test = hypothesis.in_words(measure_of(design, hypothesis.metric).title)
        return f"{test} {hypothesis.least_in_words}"

    come = [each for each in new.hypotheses if each not in old.hypotheses]
    for number, was in enumerate(old.hypotheses, 1):
        if was in new.hypotheses:
            continue
        heirs = [each for each in come if each.is_tested_like(was)]
        heirs += [each for each in come if each.claim == was.claim]
        if not heirs:
            yield f"Hypothesis {number} was removed: {described(was, old)}"
            continue
        come.remove(now := heirs[0])
        if now.is_tested_like(was):
            yield f"The claim of hypothesis {number} was reworded, to “{now.claim}”"
        else:
            yield f"Hypothesis {number} was altered, to: {described(now, new)}"
    yield from (f"A hypothesis was added: {described(each, new)}" for each in come)


def _of_the_study(old: Design, new: Design) -> Iterator[str]:
    if old.participants != new.participants:
        yield _from_to("The sample size", f"{old.participants:,}", f"{new.participants:,}")
    factors = [each.factors | each.within for each in (old, new)]
    for name in factors[0] | factors[1]:
        before, after = (", ".join(each.get(name, ())) for each in factors)
        if before != after:
            yield _from_to(f"The levels of “{name}”", before, after)
    before, after = (
        ", ".join(c.name + f" (weight {c.weight})" * (c.weight > 1) for c in each.conditions)
        for each in (old, new)
    )
    if before != after:
        yield _from_to("The conditions", before, after)
    for key, field in StudySettings.model_fields.items():
        was, now = (Value(v, _words(v, field)) for v in (getattr(old, key), getattr(new, key)))
        if key not in OWN_SENTENCES and was != now:
            yield f"The study's setting {_changed(label_of(key, field), was, now)}."


def _of_parts(old: Design, new: Design) -> Iterator[str]:
    """A change that holds in every condition is stated once."""
    earlier = {condition.name: condition for condition in old.conditions}
    pairs = [(earlier[now.name], now) for now in new.conditions if now.name in earlier]
    if renamed := not pairs:
        pairs = list(zip(old.conditions, new.conditions, strict=False))
    where = defaultdict(list)
    for was, now in pairs:
        for change in _of_a_condition(was, now):
            where[change].append(now.name)
    for change, names in where.items():
        everywhere = len(names) == len(pairs) and not (renamed and len(pairs) < len(new.conditions))
        yield change[0].upper() + change[1:] + ("." if everywhere else f", in {', '.join(names)}.")


def _of_a_condition(old: Condition, new: Condition) -> Iterator[str]:
    before, after = parts_of(old), parts_of(new)
    yield from (f"{part} was removed" for part in before if part not in after)
    yield from (f"{part} was added" for part in after if part not in before)
    kept = [part for part in after if part in before]
    for part in kept:
        yield from (f"in {part}, {each}" for each in _of_settings(before[part], after[part]))
    orders = [[s.name for s in each.steps if f"the step “{s.name}”" in kept] for each in (old, new)]
    if orders[0] != orders[1] or old.loops != new.loops:
        yield "the order of the steps changed"


def _of_settings(old: Mapping[str, Value], new: Mapping[str, Value]) -> Iterator[str]:
    for label in (label for label in new if label in old and old[label] != new[label]):
        yield _changed(label, old[label], new[label])


def _changed(label: str, was: Value, now: Value) -> str:
    inner = list(_inside(was.exact, now.exact))
    if _how(was.words, now.words) or not any(how for _, how in inner):
        return f"“{label}” changed{_how(was.words, now.words)}"
    details = [" > ".join(f"“{name}”" for name in path) + how for path, how in inner]
    if len(details) > MOST_DETAILS:
        details[MOST_DETAILS:] = [f"{len(details) - MOST_DETAILS:,} more"]
    return f"“{label}” changed ({'; '.join(details)})"


def _how(was: str, now: str) -> str:
    return f" from {was} to {now}" if was and now and was != now else ""


def _inside(was: Any, now: Any) -> Iterator[tuple[tuple[str, ...], str]]:
    """The path to each changed setting of a group, and how it changed if that can be said."""
    before, after = _members(was), _members(now)
    if not (before and after):
        return
    for name in before | after:
        if name not in before or name not in after:
            yield (name,), " added" if name in after else " removed"
        elif before[name] != after[name]:
            deeper = list(_inside(before[name].exact, after[name].exact))
            own = [((), _how(before[name].words, after[name].words))]
            yield from (((name, *path), how) for path, how in deeper or own)


def _members(value: Any) -> dict[str, Value]:
    """Of a group of settings, or of a collection of such groups."""
    if isinstance(value, BaseModel):
        return values_of([value])
    if isinstance(value, list | tuple):
        value = {getattr(each, "name", None) or n: each for n, each in enumerate(value, 1)}
    groups = value.items() if isinstance(value, dict) else ()
    return {str(name): Value(each) for name, each in groups if isinstance(each, BaseModel)}


def _from_to(what: str, before: str | None, after: str | None) -> str:
    return f"{what} changed from {before or 'none'} to {after or 'none'}."
