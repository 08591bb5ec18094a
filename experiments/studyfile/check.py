"""Try a study against its banks, to find what would break a run."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Any

from experiments.declare import BadSetting, Hazard
from experiments.paradigms.draw import Banks
from experiments.planning import entries_of, new_draw
from experiments.presets import is_a_presets
from experiments.studyfile.design import Design, Step
from experiments.studyfile.groups import group_cautions, group_problems
from experiments.studyfile.hypotheses import Testable
from experiments.studyfile.panels import panel_cautions, panel_problems
from experiments.studyfile.problems import Problems, locate
from experiments.studyfile.reader import StudyFile
from experiments.studyfile.source import line_of, parse_yaml
from experiments.studyfile.wording import untranslated
from relylab.errors import suggest

MOST_IN_A_RUN = 30_000
MOST_IN_ALL_CONDITIONS = 300_000
BORROWED = "as the step '{}' uses it, "
"""For a fault in a line that the step takes over from an earlier one."""


def find_problems(study: StudyFile, banks: Banks, bank_names: Iterable[str] = ()) -> Problems:
    """`banks` holds those of the study's banks that exist; `bank_names`, all that do."""
    problems = Problems(study.name)
    known, in_all = list(bank_names), 0
    for condition in study.design.conditions:
        draw, in_a_run = new_draw(condition, banks, seed="check"), 0
        for step, message in (*group_problems(condition), *panel_problems(study.design, condition)):
            problems.add(line_of(study.step_sources[condition.name, step.name]), message)
        for step in condition.steps:
            source = study.step_sources[condition.name, step.name]
            try:
                _check_banks_exist(step, banks, known)
                for paradigm in step.paradigms:
                    paradigm.check(draw)
                count = len(entries_of(step, draw))
            except BadSetting as fault:
                _add(problems, step, source, _line(source, fault), str(fault))
                continue
            in_a_run, in_all = in_a_run + count, in_all + count
            if in_a_run > MOST_IN_A_RUN or in_all > MOST_IN_ALL_CONDITIONS:
                problems.add(
                    line_of(source),
                    f"the limit is {MOST_IN_A_RUN:,} trials and pages for one participant, and "
                    f"{MOST_IN_ALL_CONDITIONS:,} over all conditions. Use fewer trials.",
                )
                return problems
    return problems


def find_cautions(study: StudyFile, banks: Banks) -> list[str]:
    """What would run, but probably not as meant. It takes a study that has no problems."""
    design, notes = study.design, list(untranslated(study.design))
    if not any(step.paradigm.consent == "gives" for step in design.steps):
        notes.append("The study has no consent step.")
    notes += [
        f"No setting depends on the factor `{factor}`, so its levels are alike."
        for factor in design.factors
        if _changes_nothing(factor, design)
    ]
    notes += [*group_cautions(design, banks), *panel_cautions(design, study.participants)]

    # A setting that is idle in some conditions only is there for the others.
    by_step: dict[int, list[set[tuple[int, str]]]] = defaultdict(list)
    cautions, steps = Problems(study.name), {}
    for condition in design.conditions:
        draw = new_draw(condition, banks, seed="check")
        for step in condition.steps:
            source = study.step_sources[condition.name, step.name]
            steps[line_of(source)] = step, source
            for paradigm in step.paradigms:
                raised = list(paradigm.cautions(draw))
                by_step[line_of(source)].append({(_line(source, c), str(c)) for c in raised})
                for hazard in (each for each in raised if isinstance(each, Hazard)):
                    _add(cautions, step, source, _line(source, hazard), str(hazard))
    for start, found in sorted(by_step.items()):
        for line, message in set.intersection(*found):
            _add(cautions, *steps[start], line, message)
    for line, message in misfits(study, banks, inherited=True):
        cautions.add(line, f"the preset's hypothesis no longer fits, since {message}")
    return notes + cautions.listed()


def misfits(study: StudyFile, banks: Banks, *, inherited: bool) -> Iterator[tuple[int, str]]:
    """The line and the fault of each hypothesis that the whole design can't test.

    Whoever changes a preset may never have looked at its hypothesis. While that is unedited, it is
    `inherited`, and gets only a note.
    """
    if not study.design.hypotheses:
        return
    testable = Testable(study.design, banks)
    for place, hypothesis in enumerate(study.design.hypotheses):
        if (misfit := testable.misfit(hypothesis)) and is_a_presets(hypothesis) == inherited:
            source = parse_yaml(study.text, study.name)
            yield locate(source, ("hypotheses", place, *misfit.path))[0], misfit.message


def _changes_nothing(factor: str, design: Design) -> bool:
    pairs = [
        (one, other)
        for one, other in combinations(design.conditions, 2)
        if one.levels != other.levels and one.levels | {factor: ""} == other.levels | {factor: ""}
    ]
    return bool(pairs) and all((a.steps, a.advisers) == (b.steps, b.advisers) for a, b in pairs)


def _add(found: Problems, step: Step, source: Mapping[str, Any], line: int, message: str) -> None:
    if line < line_of(source) and (line, message) not in found.found:
        message = BORROWED.format(written_name(step)) + message
    found.add(line, message)


def written_name(step: Step) -> str:
    """Without what a loop adds to it."""
    return step.name.removesuffix(step.within.suffix if step.within else "")


def _line(source: Mapping[str, Any], fault: BadSetting) -> int:
    setting, _, inner = fault.setting.partition(".")
    value = source.get(setting)
    line = line_of(value, line_of(source))
    return line_of(value.get(inner), line) if isinstance(value, Mapping) else line


def _check_banks_exist(step: Step, banks: Banks, known: list[str]) -> None:
    for setting, name in step.paradigm.banks().items():
        if name not in banks:
            others = f" Or name another. {suggest(name, known)}" if known else ""
            raise BadSetting(
                setting,
                f"there is no bank '{name}'. Import it with `relylab bank import FILE --name "
                f"{name}`.{others}",
            )
