"""When something that a hypothesis or a planted effect names is renamed, it follows.

What is removed stays named, so that the study's checks can say which hypothesis has lost it.
"""

import re
from collections.abc import Sequence
from copy import deepcopy

from experiments.builder.draft import Data, Draft, value_at
from experiments.builder.renaming import paired
from experiments.effects import SCALE, factors_of, scales_of
from experiments.studyfile.design import Design
from experiments.studyfile.measures import EVERY_METRIC, measures_of
from experiments.studyfile.panels import panel_of

Names = dict[str, str]
"""What each old name has become."""


def follow_plan(old: Draft, data: Data) -> list[str]:
    """Change `data`, in which all else has followed an edit. Returns a note on each hypothesis."""
    effects = value_at(data, ("population", "effects"))
    if not ((data.get("hypotheses") or effects) and old.design and (new := Draft(data).design)):
        return []
    renames, before = Renames(old.design, new), deepcopy(data.get("hypotheses") or [])
    if effects:
        data["population"]["effects"] = list(map(renames.in_effect, effects))
    if before:
        data["hypotheses"] = list(map(renames.in_hypothesis, before))
    return [
        f"Hypothesis {number} has followed the new name. Check that its claim still fits."
        for number, was in enumerate(before, 1)
        if was != data["hypotheses"][number - 1]
    ]


def follow_experts(data: Data) -> list[str]:
    """Keep the file's `participants` at what a panel makes it. Returns a note if that moves it."""
    design = Draft(data).design
    if not (design and panel_of(design)) or str(data["participants"]) == str(design.participants):
        return []
    data["participants"] = str(design.participants)
    return [f"Participants is set to {design.participants}, the number of the panel's experts."]


class Renames:
    def __init__(self, old: Design, new: Design) -> None:
        before, after = factors_of(old), factors_of(new)
        self.factors = _paired([*old.factors, *old.within], [*new.factors, *new.within])
        self.levels = {was: _paired(before[was], after[now]) for was, now in self.factors.items()}
        steps = _one_for_one(before["step"], after["step"])
        self.levels = {"step": steps, "block": steps, **self.levels}
        self.levels["condition"] = self._conditions(old, new)
        self.outcomes = _one_for_one(_outcomes(old), _outcomes(new))
        self.scales = _one_for_one(scales_of(old), scales_of(new))

    def in_hypothesis(self, hypothesis: Data) -> Data:
        followed = deepcopy(hypothesis)
        followed["metric"] = self.outcomes.get(followed["metric"], followed["metric"])
        for each in followed.get("compare") or []:
            factor = each["factor"]
            each["factor"], each["level"] = self._now(factor, each["level"])
            _, each["against"] = self._now(factor, each["against"])
        if where := followed.get("where"):
            followed["where"] = dict(self._now(*pair) for pair in where.items())
        return followed

    def in_effect(self, text: str) -> str:
        def test(found: re.Match[str]) -> str:
            now = self._now(found[1], found[2])
            return found[0] if now == found.groups() else "=".join(now)

        ends = r"(?=\s*$|(?:\s*,\s*|\s+and\s+)[\w-]+\s*=|\s+per\s+scale:)"
        text = re.sub(rf"([\w-]+)\s*=\s*(.+?){ends}", test, text)
        return re.sub(rf"(?<={SCALE})[\w.-]*\w", lambda name: self._scale(name[0]), text)

    def _scale(self, name: str) -> str:
        return self.scales.get(name, name)

    def _now(self, factor: str, level: str) -> tuple[str, str]:
        return self.factors.get(factor, factor), self.levels.get(factor, {}).get(level, level)

    def _conditions(self, old: Design, new: Design) -> Names:
        """One that is gone has become the new one that has its levels."""
        before, after = ({c.name: c.levels for c in each.conditions} for each in (old, new))
        come, names = [name for name in after if name not in before], {}
        for was in (name for name in before if name not in after):
            levels = dict(self._now(*pair) for pair in before[was].items())
            if now := next((name for name in come if after[name] == levels), None):
                names[was] = now
                come.remove(now)
        return names


def _outcomes(design: Design) -> list[str]:
    return [key for key in measures_of(design) if key not in EVERY_METRIC]


def _paired(old: Sequence[str], new: Sequence[str]) -> Names:
    return {was: now for now, was in paired(old, new).items()}


def _one_for_one(old: Sequence[str], new: Sequence[str]) -> Names:
    """If more have gone than come, or fewer, there is no telling which is which."""
    return _paired(old, new) if len(old) == len(new) else {}
