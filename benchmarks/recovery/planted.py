"""Whether the analysis finds an interaction and a moderator planted in bots, and no others."""

import json
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple

import pandas as pd

import relylab
from benchmarks.recovery import _truth
from experiments.effects import read_effect
from experiments.paradigms.base import Json
from experiments.paradigms.survey.bot import answer_all
from experiments.simulation import Population
from experiments.studyfile.reader import read_study
from relylab.models.judge import Judge
from stimuli.items import Item

STUDIES, PEOPLE = 400, 200
TRIALS, ACCURACY, STATEMENTS, POINTS = 16, 0.7, 6, 5
MODERATOR = "before.curiosity"
OPTIONS = {"A": "Even", "B": "Odd"}
BANK = [
    Item(id=f"n{n}", question=f"Is {n} even or odd?", options=OPTIONS, answer="AB"[n % 2])
    for n in range(200)
]
SCALE = {
    "type": "likert",
    "name": "curiosity",
    "text": "How far do you agree?",
    "statements": [{"text": f"Statement {n}", "reverse": n % 3 == 0} for n in range(STATEMENTS)],
    "score": "mean",
    "shuffle": True,
}
STUDY = {
    "format": 1,
    "slug": "planted",
    "title": "Planted effects",
    "participants": PEOPLE,
    "factors": {"tone": ["plain", "warm"], "voice": ["first", "third"]},
    "advisers": {"ai": {"kind": "simulated", "accuracy": ACCURACY}},
    "timeline": [
        {"type": "survey", "name": "before", "questions": [SCALE]},
        {"type": "advice", "name": "main", "bank": "numbers", "trials": TRIALS, "adviser": "ai"}
        | {"show_confidence": "none", "confidence": "none"},
    ],
}

Run = Callable[[Population, str, str], list[Json]]
"""From a condition and a seed, one bot's trials, each with its score."""


class Planted(NamedTuple):
    """Shifts of trust, in log-odds: in warm/third, and by curiosity where the tone is warm."""

    interaction: float = 0
    moderator: float = 0

    def population(self) -> Population:
        design = read_study(json.dumps(STUDY), "planted").design
        written = [
            (self.interaction, "when tone=warm and voice=third"),
            (self.moderator, "per scale:curiosity when tone=warm"),
        ]
        effects = [read_effect(f"trust {size} {rest}", design) for size, rest in written if size]
        return Population(design, {"numbers": BANK}, Judge(), effects)

    def truth(self) -> dict[str, float]:
        """Where the tone is plain, the cells are alike and have no slope."""
        warm = [(ACCURACY, shift, self.moderator) for shift in (0, self.interaction)]
        slopes = [_truth.switch_slope(*cell, statements=STATEMENTS, points=POINTS) for cell in warm]
        return {
            "interaction": _truth.switch_rate(*warm[1]) - _truth.switch_rate(*warm[0]),
            "moderator": sum(slopes) / 2,
        }

    def slope_on_trait(self) -> float:
        warm = [(ACCURACY, shift, self.moderator) for shift in (0, self.interaction)]
        return sum(_truth.switch_slope_on_trait(*cell) for cell in warm) / 2


def through_the_engine(population: Population, condition: str, seed: str) -> list[Json]:
    played = population.play(condition, seed)
    score = played.answers[MODERATOR]
    return [row | {MODERATOR: score} for row in played.rows]


def without_screens(population: Population, condition: str, seed: str) -> list[Json]:
    """The same bots, many times faster."""
    bot, plan = population.member(condition, seed), Random(seed)
    (scale,) = bot.condition.steps[0].paradigm.settings.questions
    ratings = answer_all([scale.view()], bot)["answers"][scale.name]
    score, rows = scale.read(ratings)[scale.name], []
    for item in plan.sample(BANK, TRIALS):
        advice = item.answer if plan.random() < ACCURACY else "BA"[item.answer == "B"]
        own = bot.judge.answer(bot.rng, "AB", item.answer)
        final = bot.judge.revise(bot.rng, "AB", own, advice, None)
        given = {"initial": own.answer, "advice": advice, "final": final.answer}
        rows.append({"item": item.id, "truth": item.answer, MODERATOR: score} | given)
    return rows


def trials_of(population: Population, people: int, seed: int, run: Run) -> pd.DataFrame:
    cells, rows = population.design.conditions, []
    for person in range(people):
        cell = cells[person % len(cells)]
        who = {"participant": person, "condition": cell.name, "source": "simulated"} | cell.levels
        rows += [who | row for row in run(population, cell.name, f"{seed}:{person}")]
    return pd.DataFrame(rows)


def planted_terms(results: Json) -> dict[str, Json]:
    """The two rows of `analyze --json` that should hold what was planted."""

    def row(effects: Sequence[Json], factor: str) -> Json:
        (found,) = (e for e in effects if (e["metric"], e["factor"]) == ("switch", factor))
        return found

    return {
        "interaction": row(results["effects"], "tone × voice"),
        "moderator": row(results["moderators"][MODERATOR]["effects"], "tone"),
    }


def recovery(planted: Planted, seeds: range) -> dict[str, Any]:
    population, truth = planted.population(), planted.truth()
    tables = (trials_of(population, PEOPLE, seed, without_screens) for seed in seeds)
    found = [planted_terms(relylab.analyze(each, moderator=MODERATOR).to_dict()) for each in tables]
    figures = {}
    for term, true in truth.items():
        each = pd.DataFrame(study[term] for study in found)
        shares = {
            "true value": true,
            "mean estimate": each["value"].mean(),
            "covers the true value": ((each["low"] <= true) & (true <= each["high"])).mean(),
            "excludes 0": ((each["low"] > 0) | (each["high"] < 0)).mean(),
        }
        figures[term] = {name: round(float(value), 3) + 0 for name, value in shares.items()}
    figures["moderator"]["true value on the trait itself"] = round(planted.slope_on_trait(), 3)
    return figures


def measure(studies: int = STUDIES) -> dict[str, Any]:
    return {
        "nothing planted": recovery(Planted(), range(studies)),
        "both planted": recovery(Planted(-1, 0.5), range(studies, 2 * studies)),
    }
