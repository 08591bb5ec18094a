"""Bots that play a small study through the engine, with no database."""

from experiments.effects import read_effect
from experiments.simulation import Population
from experiments.studyfile.reader import read_study
from relylab.models.judge import Judge
from stimuli.items import Item
from tests.support.studies import study_text

OPTIONS = {"A": "Yes", "B": "No"}


def case(number, **parts):
    """Its adviser is right, unless `parts` says otherwise."""
    answer = parts.get("answer", "AB"[number % 2])
    usual = {"question": f"Case {number}", "options": OPTIONS, "answer": answer}
    return Item(id=f"c{number}", **usual | {"ai_answer": answer, "ai_confidence": 0.7} | parts)


def likert(name="calm", statements=6, **settings):
    """Its last statement is reverse-keyed."""
    listed = [{"text": f"S{n}", "reverse": n == statements} for n in range(1, statements + 1)]
    return {"type": "likert", "name": name, "text": "?", "statements": listed, "score": "mean"} | (
        settings
    )


def design_of(*timeline, **settings):
    return read_study(study_text(*timeline, **settings), "study.yaml").design


def crowd(*timeline, size=1, items=None, judge=None, effects=(), condition="all", **settings):
    design = design_of(*timeline, **settings)
    banks = {"starter": items or [case(number) for number in range(40)]}
    planted = [read_effect(text, design) for text in effects]
    population = Population(design, banks, judge or Judge(), planted)
    return [population.play(condition, str(seed), seed) for seed in range(size)]


def rows_of(runs):
    return [row for run in runs for row in run.rows]
