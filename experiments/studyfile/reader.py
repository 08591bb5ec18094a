"""Turn a study file into a design, or refuse it with everything that is wrong."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from experiments import registry
from experiments.advisers.base import Adviser
from experiments.rules import as_number
from experiments.studyfile.answers import can_moderate, check_exclusions
from experiments.studyfile.cells import Levels, cells_of, settle
from experiments.studyfile.design import AdviserSpec, Cell, Condition, Design
from experiments.studyfile.entry import WITHOUT_LASTING_IDS
from experiments.studyfile.panels import panel_of
from experiments.studyfile.problems import BadLine, Problems, named_in
from experiments.studyfile.source import line_of, parse_yaml
from experiments.studyfile.spec import FORMAT, StudySettings, StudySpec
from experiments.studyfile.timeline import Timeline
from experiments.studyfile.wording import check_strings, strings_of, written_out
from relylab.errors import UserError, suggest
from relylab.models.people import People


@dataclass(frozen=True)
class StudyFile:
    name: str
    text: str
    design: Design
    step_sources: Mapping[tuple[str, str], Mapping[str, Any]]
    """Each step's settings with their lines, by condition and step name."""
    population: People
    participants: int
    """As written. The design of a panel has the number of its experts."""


def read_study(text: str, name: str) -> StudyFile:
    """It goes in stages, since a fault in one would only echo through the next."""
    source = parse_yaml(text, name)
    if not isinstance(source, dict):
        raise UserError(
            f"{name} isn't a study file, which starts with `format: {FORMAT}`. "
            "`relylab study new` and `relylab study dump` give you one to start from."
        )
    problems = Problems(name)
    _check_format(source, problems)
    problems.refuse_if_any()

    if spec := problems.validate(StudySpec, source):
        check_strings(spec, source, problems)
        _check_entry(spec, source, problems)
        with problems.noting_faults():
            cells = cells_of(spec, source)
    problems.refuse_if_any()
    assert spec is not None

    levels = {**spec.factors, **spec.within, "condition": [cell.name for cell in cells]}
    timeline, written = Timeline(spec, cells, levels, problems), source.get("advisers", {})
    for _ in cells:
        timeline.bulk.add_copy(written, written)
    advisers = {cell.name: _advisers(source, cell, levels, spec, problems) for cell in cells}
    for step in source["timeline"]:
        with problems.noting_faults():
            timeline.add(step)
    problems.refuse_if_any()

    timeline.link()
    _check_bonus(source, timeline, problems)
    check_exclusions(source, timeline.answers, problems)
    _check_moderators(source, timeline, problems)
    _check_reference(source, levels["condition"], problems)
    for cell in cells:
        with problems.noting_faults():
            _check_order(source, timeline, cell)
    problems.refuse_if_any()

    conditions = [
        Condition(
            **dict(cell),
            advisers=advisers[cell.name],
            steps=timeline.steps[cell.name],
            loops=timeline.loops,
        )
        for cell in cells
    ]
    settings = spec.model_dump(include=set(StudySettings.model_fields))
    design = Design(**settings, conditions=conditions)
    if panel := panel_of(design):
        design = design.model_copy(update={"participants": len(panel.experts)})
    return StudyFile(name, text, design, timeline.sources, spec.population, spec.participants)


read_study_once = lru_cache(maxsize=8)(read_study)
"""For the admin, where one page may need the same text many times."""


def read_adviser(
    source: Any, cell: Cell, levels: Levels, within: Levels, problems: Problems
) -> tuple[str, Adviser | None]:
    """Its kind, and the adviser as this condition has it."""
    settings = settle(source, cell, levels, within)
    model = named_in(settings, "kind", registry.advisers())
    return settings.pop("kind"), problems.validate(model, settings)


def _check_format(source: Mapping[str, Any], problems: Problems) -> None:
    given = source.get("format")
    if given is None or as_number(given) == FORMAT:
        return
    newer = (as_number(given) or 0) > FORMAT
    problems.add(
        line_of(given),
        f"this relylab reads format {FORMAT}, and the file has format {given}. "
        + ("Upgrade relylab." if newer else f"Write `format: {FORMAT}`."),
    )


def _check_entry(spec: StudySpec, source: Mapping[str, Any], problems: Problems) -> None:
    if spec.slug in spec.entry.studies:
        problems.add(
            line_of(source["entry"]),
            "a study can't name itself here. Each person gets only one run of it anyway.",
        )
    if spec.entry.studies and spec.recruiter in WITHOUT_LASTING_IDS:
        problems.add(
            line_of(source["entry"]),
            "anonymous and single-use links give a person a new ID in every study, so rules about "
            "other studies would recognise nobody. Remove those, or choose another `recruiter`.",
        )


def _advisers(
    source: Mapping[str, Any], cell: Cell, levels: Levels, spec: StudySpec, problems: Problems
) -> dict[str, AdviserSpec]:
    advisers = {}
    for key, written in source.get("advisers", {}).items():
        with problems.noting_faults():
            kind, adviser = read_adviser(written, cell, levels, spec.within, problems)
            if adviser:
                in_full = written_out(adviser, strings_of(spec))
                advisers[key] = AdviserSpec(kind=kind, settings=in_full)
    return advisers


def _check_bonus(source: Mapping[str, Any], timeline: Timeline, problems: Problems) -> None:
    names = dict.fromkeys(name for _, name in timeline.sources)
    for part in source.get("bonus", {}).get("parts", []):
        for name in part["steps"]:
            if name not in names:
                problems.add(line_of(name), f"there is no step '{name}'. {suggest(name, names)}")


def _check_moderators(source: Mapping[str, Any], timeline: Timeline, problems: Problems) -> None:
    usable = [name for name, column in timeline.answers.items() if can_moderate(column)]
    for name in source.get("moderators") or []:
        if name in usable:
            continue
        fault = (
            f"'{name}' is neither a number nor a choice of two, so it can't be a moderator."
            if name in timeline.answers
            else f"no step collects the answer '{name}'."
        )
        remedy = suggest(name, usable) if usable else "Add a survey with a scale or a number."
        problems.add(line_of(name), f"{fault} {remedy}")


def _check_reference(source: Mapping[str, Any], names: list[str], problems: Problems) -> None:
    if (name := source.get("reference")) and name not in names:
        remedy = suggest(name, names)
        problems.add(line_of(name), f"the study has no condition '{name}' as `reference`. {remedy}")


def _check_order(source: Mapping[str, Any], timeline: Timeline, cell: Cell) -> None:
    steps = timeline.steps[cell.name]
    if not steps:
        raise BadLine(
            line_of(source["timeline"]),
            f"the condition '{cell.name}' has no steps. Add one, or remove the condition.",
        )
    collecting = None
    for step in steps:
        if step.paradigm.consent == "needs":
            collecting = collecting or step
        elif step.paradigm.consent == "gives" and (collecting or step.within):
            after = f"'{collecting.name}'" if collecting else "its loop's other passes"
            raise BadLine(
                line_of(timeline.sources[cell.name, step.name]),
                f"consent comes after {after}, which would store the responses of people who "
                "then decline. Move consent up.",
            )
