"""An explanation may have a version for each option, as `bars` has in `bars_A` and `bars_B`."""

from collections.abc import Sequence
from typing import NamedTuple

from experiments.declare import BadSetting
from relylab.errors import UserError, suggest
from stimuli.explanations import (
    PLAIN,
    Explanation,
    alt_of,
    explanation_of,
    identity,
    kind_of,
    names_in,
)
from stimuli.items import Item


class Version(NamedTuple):
    option: str | None
    """None for the one that is about the bank's `ai_answer`."""
    content: Explanation
    alt: str


class Versions:
    """Raises `BadSetting` if the item has no explanation of this name, or a malformed one."""

    def __init__(self, item: Item, name: str) -> None:
        self.item, self.name, self.kind = item, name, kind_of(name)
        self.stem = "" if identity(name) == identity(PLAIN) else f"{name}_"
        names = {None: name} | {key: self.stem + key for key in item.options}
        # A rule may also name one option's version outright.
        if (letter := name.rpartition("_")[2].upper()) in item.options:
            names = {letter: name}
        self.is_of_one_option = None not in names
        try:
            found = {key: explanation_of(item, each) for key, each in names.items()}
        except UserError as error:  # a bank that was imported before such cells were checked
            raise BadSetting(
                "explain", f"in the explanation '{name}' of item '{item.id}', {error.message}"
            ) from None
        self.all = {
            key: Version(key, content, alt_of(item, names[key]) or alt_of(item, name))
            for key, content in found.items()
            if content is not None
        }
        if not self.all:
            raise self._lacking(None)

    def for_answers(self, answers: Sequence[str]) -> list[Version]:
        """Those to show when these answers are explained, the adviser's own first."""
        if self.is_of_one_option or self.kind == "highlights":
            return list(self.all.values())
        # With two options, what speaks for one speaks against the other.
        if self.kind == "bars" and len(self.item.options) == 2 and len(self.all) == 1:
            return list(self.all.values())
        if general := self.all.get(None):
            first, *others = answers
            return [self.all.get(first, general), *filter(None, map(self.all.get, others))]
        for key in answers:
            if key not in self.all:
                raise self._lacking(key)
        return [self.all[key] for key in answers]

    def _lacking(self, option: str | None) -> BadSetting:
        known = [PLAIN, *names_in(self.item.extra)]
        column = f"{PLAIN}_{self.stem}{option or ''}".rstrip("_")
        if option or identity(self.name) in map(identity, known):
            which = f" for option {option}" if option else ""
            return BadSetting(
                "explain",
                f"item '{self.item.id}' has no explanation '{self.name}'{which}. Fill in its "
                f"column {column}, or give the rule a `where` that leaves the item out.",
            )
        return BadSetting(
            "explain",
            f"the bank has no explanation '{self.name}' from this adviser. Add a column {column}, "
            f"or name another. {suggest(self.name, dict.fromkeys(known))}",
        )
