"""Where a preview starts: which condition, and which of its steps."""

from typing import NamedTuple

from experiments.planning import listed_order
from experiments.studyfile.design import Condition, Design, Step


class Place(NamedTuple):
    condition: Condition
    step: Step
    note: str = ""
    """Says what was asked for, if it wasn't found."""

    @property
    def steps(self) -> list[Step]:
        return steps_of(self.condition)

    @property
    def is_midway(self) -> bool:
        return self.step is not self.steps[0]


def find_place(design: Design, condition: str = "", step: str = "") -> Place:
    """The place with these names, or the nearest one. Either name may be empty."""
    playable = [each for each in design.conditions if each.steps]
    named = [each for each in playable if each.name == condition]
    note = f"There is no condition “{condition}” to play. " if condition and not named else ""
    for each in named or playable:
        if found := step_called(step, each):
            return Place(each, found, note)
    first = (named or playable)[0]
    if step:
        note += f"{'This condition' if named else 'The study'} has no step “{step}”."
    return Place(first, steps_of(first)[0], note)


def steps_of(condition: Condition) -> list[Step]:
    """In the order that a preview plays them."""
    return [condition.steps[place] for place in listed_order(condition)]


def step_called(name: str, condition: Condition) -> Step | None:
    """A step in a `for_each` also answers to the name that it has in the file."""
    steps = steps_of(condition)
    exact = [step for step in steps if step.name == name]
    return next(iter(exact or [step for step in steps if _bare_name(step) == name]), None)


def _bare_name(step: Step) -> str:
    levels = step.within.levels.values() if step.within else ()
    return step.name.removesuffix("".join(f"-{level}" for level in levels))
