"""Whether the bots of `advice-timing` rank its policies as the engagement model does, and whether
`relylab fit engagement` finds their parameters. They play screen by screen."""

from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import pandas as pd

from experiments.presets import preset_text
from experiments.simulation import Population
from experiments.studyfile.reader import read_study
from relylab.fits import engagement
from stimuli.reading import read_bank

BANK = Path(__file__).parents[2] / "stimuli" / "starter_banks" / "starter-kinds.csv"
PEOPLE = 60  # in each condition
SAMPLES = 12
START = 0.7  # the bots' mean starting engagement
ALIKE = {"skill_sd": 0, "item_difficulty_sd": 0, "speeders": 0, "dropouts": 0}


def measure() -> dict[str, Any]:
    file = read_study(preset_text("advice-timing", "timing"), "")
    with read_bank(BANK) as reading:
        banks = {BANK.stem: reading.items}
    population = Population.of(file.design, banks, file.population.model_copy(update=ALIKE))
    conditions = [each.name for each in file.design.conditions]
    samples = [_played(population, conditions, sample) for sample in range(SAMPLES)]
    fits = [engagement.fit(each).to_dict() for each in samples]
    trials = samples[0]
    people = (
        trials.assign(right=trials["final"] == trials["truth"])
        .groupby(["condition", "participant"], sort=False)
        .agg(accuracy=("right", "mean"), off=("ai_off", "last"))
    )
    found = {
        str(name): {
            "accuracy": round(fmean(own["accuracy"]), 3),
            "its_standard_error": round(stdev(own["accuracy"]) / len(own) ** 0.5, 3),
            "off_at_the_end": round(fmean(own["off"]), 2),
        }
        for name, own in people.groupby("condition", sort=False)
    }
    pomdp, by_kind, always, never = (each["accuracy"] for each in found.values())
    is_in_order = min(pomdp, by_kind) > always > never
    return found | {
        "fit": fits[0],
        "start_over_samples": _spread([fit["start"] for fit in fits]),
        "problems": [] if is_in_order else ["The policies are out of order."],
    }


def _played(population: Population, conditions: list[str], sample: int) -> pd.DataFrame:
    return pd.DataFrame(
        row | {"condition": name, "participant": f"{name}:{number}"}
        for name in conditions
        for number in range(sample * PEOPLE, (sample + 1) * PEOPLE)
        for row in population.play(name, f"{name}:{number}", number).rows
        if not row["attention"]
    )


def _spread(starts: list[dict[str, float]]) -> dict[str, float]:
    """One sample's estimate can't tell bias from chance."""
    values = [each["value"] for each in starts]
    return {
        "mean": round(fmean(values), 3),
        "its_standard_error": round(stdev(values) / len(values) ** 0.5, 3),
        "intervals_that_held": sum(each["low"] <= START <= each["high"] for each in starts),
    }
