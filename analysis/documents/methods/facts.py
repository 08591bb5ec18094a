"""Put facts that may differ between conditions into sentences that say where each holds."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from analysis.documents.methods.document import Sentence, spans
from analysis.documents.methods.words import all_quoted, capital, listed
from experiments.studyfile.design import Design

LONGEST_CLAUSE = 100
"""Longer ones are hard to follow in a list, and get a sentence each."""
ALL_BUT = "in every condition but"

Levels = tuple[tuple[str, str], ...]


class Fact(NamedTuple):
    topic: str
    """Facts on one topic are alternatives to each other."""
    subject: str
    predicate: Sentence
    quiet: bool = False
    """It goes without saying, unless another condition or block differs."""
    moot_elsewhere: bool = False
    """Where its topic doesn't come up it can't mislead, as for the look of advice never shown."""


class Place(NamedTuple):
    """A condition, at some levels of the within-participant factors."""

    condition: str
    block: Levels = ()
    trial: Levels = ()


class Told(NamedTuple):
    sentences: list[Sentence]
    quiet: bool


def tell(facts: Mapping[Place, Iterable[Fact]], design: Design) -> dict[str, Told]:
    """By topic, in the order in which the places bring them up."""
    topics: list[str] = []
    found: dict[str, dict[Fact, list[Place]]] = {}
    for place, own in facts.items():
        after = 0
        for fact in own:
            if fact.topic not in found:
                topics.insert(after, fact.topic)
            after = max(after, topics.index(fact.topic) + 1)
            found.setdefault(fact.topic, {}).setdefault(fact, []).append(place)
    return {
        topic: Told(
            list(_sentences(found[topic], facts.keys(), design)),
            all(fact.quiet for fact in found[topic]),
        )
        for topic in topics
    }


def aloud(told: Mapping[str, Told]) -> list[Sentence]:
    return [sentence for each in told.values() if not each.quiet for sentence in each.sentences]


def scope(places: Collection[Place], among: Collection[Place], design: Design) -> str:
    """Words for just these places, such as "in the “shown” condition"."""
    partial = {place.condition for place in among if place not in places}
    whole = [name for name in _conditions_of(places) if name not in partial]
    rest = [place for place in places if place.condition in partial]
    phrases = [in_conditions(whole, design)] if whole else []
    if not rest:
        return phrases[0]
    if within := _by_one_factor(places, among):
        return within
    if within := _by_one_factor(rest, [place for place in among if place.condition in partial]):
        return listed([*phrases, within])
    alike: dict[str, list[str]] = {}
    for name in _conditions_of(rest):
        own = [place for place in rest if place.condition == name]
        within = _by_one_factor(own, [place for place in among if place.condition == name])
        within = within or listed((_at(place) for place in own), "or")
        alike.setdefault(within, []).append(name)
    phrases += [f"{in_conditions(names, design)} {at}".strip() for at, names in alike.items()]
    return listed(phrases)


def in_conditions(names: Collection[str], design: Design) -> str:
    """The shortest way to name them."""
    if len(design.conditions) == 1:
        return ""
    others = [each.name for each in design.conditions if each.name not in names]
    if not others:
        return "in every condition"
    ways = [f"in the {all_quoted(names)} condition{'s' * (len(names) > 1)}"]
    if len(names) > len(others) + 1:
        ways.append(f"{ALL_BUT} {all_quoted(others)}")
    for factor in design.factors if len(design.factors) > 1 else ():
        level_of = {each.name: each.levels.get(factor) for each in design.conditions}
        levels = dict.fromkeys(level_of[name] for name in names)
        if None not in levels and not any(level_of[name] in levels for name in others):
            ways.append(f"in the conditions where {factor} was {all_quoted(levels, 'or')}")
    return min(ways, key=len)


def _sentences(
    alternatives: Mapping[Fact, list[Place]], among: Collection[Place], design: Design
) -> Iterator[Sentence]:
    (first, places), *others = alternatives.items()
    if not others and (first.moot_elsewhere or len(places) == len(among)):
        yield spans(f"{capital(first.subject)} ", first.predicate, _stop(first.predicate))
        return
    scopes = {fact: scope(own, among, design) for fact, own in alternatives.items()}
    rest = _the_rest(alternatives, among, design)
    in_turn = {fact: at for fact, at in scopes.items() if fact != rest}
    in_turn |= {rest: "in the others"} if rest else {}
    clauses = [
        f"{fact.predicate} {where}"
        for fact, where in in_turn.items()
        if fact.subject == first.subject and isinstance(fact.predicate, str)
        if ", " not in fact.predicate and " and " not in fact.predicate
    ]
    if others and len(clauses) == len(scopes) and max(map(len, clauses)) <= LONGEST_CLAUSE:
        yield f"{capital(first.subject)} {listed(clauses)}."
        return
    for fact, where in (in_turn if [*in_turn] == [*scopes] else scopes).items():
        is_repeated = fact is not first and fact.subject == first.subject == "participants"
        subject = "they" if is_repeated else fact.subject
        yield spans(f"{capital(where)}, {subject} ", fact.predicate, _stop(fact.predicate))


def _the_rest(
    alternatives: Mapping[Fact, list[Place]], among: Collection[Place], design: Design
) -> Fact | None:
    """The fact of "every condition but" those that the other facts name."""
    named = [_conditions_of(places) for places in alternatives.values()]
    is_everywhere = sum(map(len, alternatives.values())) == len(among)
    if not is_everywhere or sorted(chain(*named)) != sorted(c.name for c in design.conditions):
        return None
    ways = zip(alternatives, (in_conditions(names, design) for names in named), strict=True)
    return next((fact for fact, way in ways if way.startswith(ALL_BUT)), None)


def _stop(predicate: Sentence) -> str:
    return "" if isinstance(predicate, str) and predicate.endswith((".”", "?”", "!”")) else "."


def _conditions_of(places: Iterable[Place]) -> list[str]:
    return list(dict.fromkeys(place.condition for place in places))


def _by_one_factor(places: Collection[Place], among: Collection[Place]) -> str:
    """Nothing, unless some levels of one within-participant factor pick out just these places."""
    first = next(iter(places))
    for factor, _ in (*first.block, *first.trial):
        level_of = {place: dict(place.block + place.trial).get(factor) for place in among}
        levels = dict.fromkeys(level_of[place] for place in places)
        if None not in levels and sum(each in levels for each in level_of.values()) == len(places):
            where = "on trials where" if factor in dict(first.trial) else "when"
            return f"{where} {factor} was {all_quoted(levels, 'or')}"
    return ""


def _at(place: Place) -> str:
    tests = (f"{factor} was “{level}”" for factor, level in place.block + place.trial)
    return f"{'on trials where' if place.trial else 'when'} {listed(tests)}"
