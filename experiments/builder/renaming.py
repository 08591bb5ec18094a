"""When factors, levels or conditions change, the settings that mention them follow.

Without this, no factor could ever be edited: the study would be unsound until every step was too.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from experiments.builder.draft import Data, Draft
from experiments.builder.timeline import entries
from experiments.studyfile.design import Cell


class Heir(NamedTuple):
    """What a factor has become."""

    name: str
    origins: dict[str, str]
    """For each of its levels, the old one whose settings it has."""
    left_out: bool = False
    """Whether some condition now has no level of it, where before all had."""


def follow_factors(old: Draft, data: Data) -> list[str]:
    """Change `data`, which has the new factors, to suit them. Returns a note on each guess."""
    before = old.levels("factors") | old.levels("within")
    after = Draft(data).levels("factors") | Draft(data).levels("within")
    if not all(levels and isinstance(levels, list) for levels in after.values()):
        return []  # the reader says what is wrong
    heirs = {
        was: Heir(now, _origins(before[was], after[now]))
        for now, was in paired(list(before), list(after)).items()
    }
    if data.get("conditions") == old.data.get("conditions"):
        for condition in data.get("conditions") or []:
            _follow_levels(condition, heirs, before)
    if not (cells := Draft(data).cells):
        return []
    left_out = Draft(data).factors(within=False).partial
    for was in heirs.keys() - old.factors(within=False).partial:
        heirs[was] = heirs[was]._replace(left_out=heirs[was].name in left_out)
    heirs["condition"] = Heir("condition", _cell_origins(old.cells, cells, heirs))

    changed: dict[str, Heir | None] = {
        name: heirs.get(name)
        for name, levels in old.factors(within=True).levels.items()
        if heirs.get(name) != Heir(name, {level: level for level in levels})
    }
    for part in ("advisers", "timeline"):
        if data.get(part):
            data[part] = _varied(data[part], changed)
    for _, step in entries(data):
        _follow_step(step, changed)
    in_use = any(data.get(part) != old.data.get(part) for part in ("advisers", "timeline"))
    notes = list(_notes(before, changed)) if in_use else []
    return notes + _follow_reference(old, data, heirs["condition"].origins)


def renamed_in(value: Any, old: str, new: str) -> Any:
    """A setting that holds names, perhaps by condition, with one of them changed."""
    if isinstance(value, dict):
        return {k: v if k == "by" else renamed_in(v, old, new) for k, v in value.items()}
    if isinstance(value, list):
        return [renamed_in(each, old, new) for each in value]
    return new if value == old else value


def paired(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """Each new name's old one: itself, or else one that has gone, taken in order."""
    gone, come = [n for n in old if n not in new], [n for n in new if n not in old]
    return {name: name for name in new if name in old} | dict(zip(come, gone, strict=False))


def _origins(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    known = paired(old, new)
    return {name: known.get(name, old[-1]) for name in new}


def _cell_origins(old: list[Cell], new: list[Cell], heirs: dict[str, Heir]) -> dict[str, str]:
    origins = _origins([cell.name for cell in old], [cell.name for cell in new])
    for cell in new:
        levels = {
            was: heir.origins[cell.levels[heir.name]]
            for was, heir in heirs.items()
            if heir.name in cell.levels
        }
        fitting = (each.name for each in old if levels and levels.items() <= each.levels.items())
        if origins[cell.name] != cell.name:
            origins[cell.name] = next(fitting, origins[cell.name])
    return origins


def _follow_reference(old: Draft, data: Data, origins: dict[str, str]) -> list[str]:
    was = data.get("reference")
    if was in origins or was not in [cell.name for cell in old.cells]:
        return []
    if now := next((name for name, origin in origins.items() if origin == was), None):
        data["reference"] = now
        return [f"The reference condition is now '{now}'."]
    del data["reference"]
    return [f"The reference condition, '{was}', has gone. Choose another under Study settings."]


def _follow_levels(condition: Data, heirs: dict[str, Heir], before: dict[str, list[str]]) -> None:
    levels = {}
    for factor, level in (condition.get("levels") or {}).items():
        if heir := heirs.get(factor):
            now = {was: now for now, was in paired(before[factor], list(heir.origins)).items()}
            levels[heir.name] = now.get(level, level)
    if condition.get("levels"):
        condition["levels"] = levels


def _varied(value: Any, changed: dict[str, Heir | None]) -> Any:
    if isinstance(value, list):
        return [_varied(each, changed) for each in value]
    if not isinstance(value, dict):
        return value
    factors = _listed(value.get("by"))
    if not changed.keys() & set(factors):
        return {key: _varied(each, changed) for key, each in value.items()}

    first, *others = factors
    values = {
        level: _varied(value | {"by": others, "values": each} if others else each, changed)
        for level, each in value["values"].items()
    }
    rest = {"otherwise": _varied(value["otherwise"], changed)} if "otherwise" in value else {}
    if first not in changed:
        return {"by": first, "values": values, **rest}
    if (heir := changed[first]) is None:
        return next(iter((values | rest).values()), None)
    values = {now: values[was] for now, was in heir.origins.items() if was in values}
    if heir.left_out and not rest:
        rest = {"otherwise": next(iter(values.values()), None)}
    return {"by": heir.name, "values": values, **rest}


def _follow_step(step: Data, changed: dict[str, Heir | None]) -> None:
    """A mention of a factor that has gone is left, for the reader to point out."""
    heirs = {name: heir for name, heir in changed.items() if heir}
    for setting in step.keys() & {"mix", "for_each"}:
        if heirs.keys() & set(names := _listed(step[setting])):
            step[setting] = [heirs[name].name if name in heirs else name for name in names]
    if when := step.get("when"):
        step["when"] = dict(
            (heirs[name].name, _test(test, heirs[name])) if name in heirs else (name, test)
            for name, test in when.items()
        )


def _test(test: Any, heir: Heir) -> Any:
    if isinstance(test, dict):
        return {k: _test(v, heir) if v and k.endswith("_of") else v for k, v in test.items()}
    return [now for now, was in heir.origins.items() if was in _listed(test)]


def _notes(before: dict[str, list[str]], changed: dict[str, Heir | None]) -> Iterator[str]:
    for name in before.keys() & changed.keys():
        if (heir := changed[name]) is None:
            yield f"Whatever varied by '{name}' now has just one of its values. Check which."
            continue
        if heir.name != name:
            yield f"Whatever varied by '{name}' now varies by '{heir.name}'."
        if heir.left_out:
            yield (
                f"Conditions with no level of '{name}' start with the settings of its first level. "
                "Each setting that varies by it now has a row for them, called Other conditions."
            )
        for now, was in heir.origins.items():
            if now != was:
                yield f"The level '{now}' starts with the settings of '{was}'."


def _listed(names: Any) -> list[str]:
    return [names] if isinstance(names, str) else list(names or [])
