"""Why a bank doesn't suit a preset: the cause and the remedy, in terms of the bank. The study's
own checks speak of settings."""

from collections.abc import Iterator, Sequence

from experiments.advisers.fallible import Fallible
from experiments.advisers.recorded import Recorded
from experiments.declare import BadSetting
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.paradigms.certainty import CertaintySettings, fault_of
from experiments.paradigms.expert_labels.checks import check_panel
from experiments.paradigms.expert_labels.settings import PanelSettings
from experiments.rules import as_number
from experiments.studyfile.design import Condition, Design
from experiments.timing_policies.pomdp import Pomdp
from relylab.naming import kind_key
from stimuli.explanations import kind_of, names_in
from stimuli.items import Item

MOST_NAMED = 5
EXPLANATION_CELLS = {
    "bars": "Income: +0.42 | Debt: -0.31",
    "highlights": "Genuine: two nights | Fake: best ever",
    "sources": "Tide tables https://example.org/tides",
}


def blocks_of(condition: Condition) -> dict[str, AdviceSettings]:
    """The steps that deal from a bank, by name."""
    return {step.name: step.paradigm.settings for step in condition.steps if step.paradigm.banks()}


def misfits(design: Design, items: Sequence[Item]) -> Iterator[str]:
    """`design` is the preset once it has been adapted as far as it can be."""
    blocks = [block for each in design.conditions for block in blocks_of(each).values()]
    if isinstance(blocks[0], CertaintySettings):
        yield from (fault[0].upper() + fault[1:] for item in items if (fault := fault_of(item)))
        return
    if isinstance(blocks[0], PanelSettings):
        yield from _of_a_panel(blocks[0], items)
        return
    yield from _of_answers(blocks[0], items)
    yield from _of_kinds(blocks, items)
    advisers = [spec.adviser for spec in design.conditions[0].advisers.values()]
    is_perfect = all(isinstance(each, Fallible) and each.accuracy == 1 for each in advisers)
    if all(isinstance(each, Recorded) for each in advisers):
        yield from _of_recorded_advice(blocks, items)
    elif not (blocks[0].estimates or is_perfect):
        for item in items:
            if not (item.options or item.column("wrong_answer")):
                yield (
                    f"Item '{item.id}' has no options and no ai_answer, so the adviser has no "
                    "wrong answer to give. Add either to the bank, or a column wrong_answer."
                )
    yield from _of_explanations(blocks, items)
    least = max(sum(b.trials or 0 for b in blocks_of(each).values()) for each in design.conditions)
    if len(items) < least:
        yield f"It takes at least {least} items, with practice, and the bank has {len(items)}."


def _of_a_panel(panel: PanelSettings, items: Sequence[Item]) -> Iterator[str]:
    try:
        check_panel(panel, items)
    except BadSetting as fault:
        yield str(fault)[0].upper() + str(fault)[1:]


def _of_answers(block: AdviceSettings, items: Sequence[Item]) -> Iterator[str]:
    if not all(item.answer for item in items):
        yield "It has no right answers. Add a column answer, or start from expert-panel."
    others = [item for item in items if item.options or as_number(item.answer) is None]
    if block.estimates and others:
        has = "options to choose from" if others[0].options else "an answer that is no number"
        yield (
            f"People estimate numbers here, but item '{others[0].id}' has {has}. Use a bank "
            "of numeric questions, or start again from a preset about choices."
        )
    if not block.estimates and items and not others:
        yield (
            "Its answers are numbers, which people would have to type exactly. To have them "
            "estimated, start again from the estimation preset."
        )


def kinds_in(items: Sequence[Item], column: str) -> set[str]:
    return {(item.topic if column == "topic" else item.column(column)).strip() for item in items}


def _of_kinds(blocks: list[AdviceSettings], items: Sequence[Item]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block.timing, Pomdp) and (column := block.kind_column):
            wanted, held = list(block.timing.unaided_accuracy), kinds_in(items, column)
            if {*map(kind_key, held)} != {*map(kind_key, wanted)}:
                found = ", ".join(f"'{kind}'" for kind in sorted(held)[:MOST_NAMED])
                has = f"its column {column} holds {found}" if any(held) else "it doesn't say"
                yield (
                    f"Its policies need to know which items people can answer alone, and {has}. "
                    f"Give every item {' or '.join(wanted)} in a column called {column}, with "
                    "some of each. Or name your own column and kinds in the step's `kind_column` "
                    "and `timing`."
                )


def _of_recorded_advice(blocks: list[AdviceSettings], items: Sequence[Item]) -> Iterator[str]:
    uses_confidence = any(b.show_confidence != "none" or b.wording == "matched" for b in blocks)
    used = "answer and confidence" if uses_confidence else "answer"
    for item in items:
        if item.ai_answer is None or (uses_confidence and item.ai_confidence is None):
            column = "ai_answer" if item.ai_answer is None else "ai_confidence"
            yield (
                f"It uses the AI's {used}, but item '{item.id}' has no {column}. "
                "Add it to the bank."
            )


def _of_explanations(blocks: list[AdviceSettings], items: Sequence[Item]) -> Iterator[str]:
    held = {name for item in items[:1] for name in names_in(item.extra)}
    for name in (name for block in blocks for rule in block.explain for name in rule.names):
        if name not in held:
            kind = kind_of(name)
            yield (
                f"It shows the AI's {kind}, and the bank has none. Add a column "
                f"explanation_{kind}, with cells such as “{EXPLANATION_CELLS[kind]}”."
            )
