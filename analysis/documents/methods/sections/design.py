"""Factors, assignment and counterbalancing."""

from collections.abc import Iterator, Mapping, Sequence
from math import prod

from analysis.documents.methods import works
from analysis.documents.methods.document import Block, Cite, Paragraph, Sentence
from analysis.documents.methods.facts import Fact, aloud
from analysis.documents.methods.record import Record
from analysis.documents.methods.timeline import Scene, Stop
from analysis.documents.methods.words import all_quoted, counted, listed, quoted
from experiments.studyfile.design import Design
from experiments.studyfile.panels import panel_of


def blocks(record: Record) -> Iterator[Block]:
    design = record.design
    yield Paragraph.of([*_between(design), *_assignment(design)])
    yield Paragraph.of(_within(record))


def _between(design: Design) -> Iterator[str]:
    conditions, factors = design.conditions, design.factors
    if len(conditions) == 1:
        if not panel_of(design):
            yield "The study had no between-participants manipulation."
        return
    cells = [each for each in conditions if factors and each.levels.keys() == factors.keys()]
    distinct = {tuple(each.levels[factor] for factor in factors) for each in cells}
    if not len(cells) == len(distinct) == prod(map(len, factors.values())):
        named = listed(_condition(each.name, each.levels) for each in conditions)
        how_many = counted(len(conditions), "between-participants condition")
        yield f"The study had {how_many}: {named}."
        return
    if len(factors) == 1:
        yield f"The study had one between-participants factor, {_factors(factors)}."
    else:
        shape = " × ".join(str(len(levels)) for levels in factors.values())
        yield f"The study had a {shape} between-participants design: {_factors(factors)}."
    if renamed := [each for each in cells if each.name != "/".join(each.levels.values())]:
        yield f"Conditions were named {listed(_condition(c.name, c.levels) for c in renamed)}."
    if others := [each for each in conditions if each not in cells]:
        named = listed(_condition(each.name, each.levels) for each in others)
        yield f"It also had {counted(len(others), 'further condition')}, {named}."


def _condition(name: str, levels: Mapping[str, str]) -> str:
    at = listed(f"{factor} {quoted(level)}" for factor, level in levels.items()) if levels else ""
    return f"{quoted(name)} ({at})" if at else quoted(name)


def _factors(factors: Mapping[str, Sequence[str]]) -> str:
    return listed(f"{name} ({all_quoted(levels, 'or')})" for name, levels in factors.items())


def _assignment(design: Design) -> Iterator[str]:
    if len(design.conditions) == 1:
        return
    follow_up = design.entry.follow_up
    if follow_up and follow_up.keep_condition:
        yield (
            f"Participants kept their condition from the study {quoted(follow_up.of)}, as far as "
            "the two designs matched."
        )
    else:
        yield (
            "Each new participant was assigned to the condition that was furthest below its share "
            "of completed and ongoing sessions, with ties broken at random."
        )
    if len({each.weight for each in design.conditions}) > 1:
        shares = ":".join(str(each.weight) for each in design.conditions)
        names = all_quoted(each.name for each in design.conditions)
        yield f"The planned shares of {names} were {shares}."
    yield (
        f"A place was offered again if its holder stopped early or gave no response for "
        f"{design.idle_minutes:,} min."
    )


def _within(record: Record) -> Iterator[Sentence]:
    design = record.design
    places = [place for stop in record.stops for place in stop.scenes]
    used = {factor for place in places for factor, _ in place.block + place.trial}
    if not (factors := {name: levels for name, levels in design.within.items() if name in used}):
        return
    yield f"Within participants, the study varied {_factors(factors)}."
    loops = {stop.loop: stop for stop in record.stops if stop.loop is not None}
    for loop, stop in loops.items():
        varied = listed(factor for factor, _ in next(iter(stop.scenes)).block)
        yield from _order(varied, stop.first.condition.loops[loop].order)
    for stop in record.stops:
        yield from _mixing(stop)


def _order(varied: str, order: str) -> Iterator[Sentence]:
    opening = f"The levels of {varied} came in separate blocks, "
    if order == "latin_square":
        square = "whose order was counterbalanced within each condition by a balanced Latin square "
        yield opening, square, Cite(works.LATIN_SQUARE), "."
    elif order == "random":
        yield f"{opening}in an order drawn at random for each participant."
    else:
        yield f"{opening}in the same order for everyone."


def _mixing(stop: Stop) -> list[Sentence]:
    def mixed(scene: Scene) -> Iterator[Fact]:
        if factors := scene.step.variants[0].levels:
            what = "levels" if len(factors) == 1 else "combinations"
            yield Fact(
                "mix",
                f"the {what} of {listed(factors)} were",
                f"spread as evenly as possible over the trials of the {quoted(stop.name)} block, "
                "in random order",
            )

    return aloud(stop.told(mixed))
