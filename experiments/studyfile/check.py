"""Try a study against its banks, to find what would break a run."""

from collections.abc import Iterable

from experiments.declare import BadSetting
from experiments.paradigms.draw import Banks
from experiments.planning import entries_of, new_draw
from experiments.studyfile.design import Step
from experiments.studyfile.problems import Problems
from experiments.studyfile.reader import StudyFile
from experiments.studyfile.source import line_of
from relylab.errors import suggest


def find_problems(study: StudyFile, banks: Banks, bank_names: Iterable[str] = ()) -> Problems:
    """`banks` holds those of the study's banks that exist; `bank_names`, all that do."""
    problems = Problems(study.name)
    known = list(bank_names)
    for condition in study.design.conditions:
        draw = new_draw(condition, banks, seed="check")
        for step in condition.steps:
            try:
                _check_banks_exist(step, banks, known)
                for paradigm in step.paradigms:
                    paradigm.check(draw)
                entries_of(step, draw)
            except BadSetting as fault:
                source = study.step_sources[condition.name, step.name]
                problems.add(line_of(source.get(fault.setting), line_of(source)), str(fault))
    return problems


def _check_banks_exist(step: Step, banks: Banks, known: list[str]) -> None:
    for setting, name in step.paradigm.banks().items():
        if name not in banks:
            others = f" Or name another. {suggest(name, known)}" if known else ""
            raise BadSetting(
                setting,
                f"there is no bank '{name}'. Import it with `relylab bank import FILE --name "
                f"{name}`.{others}",
            )
