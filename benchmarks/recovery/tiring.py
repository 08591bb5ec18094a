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
ALIKE = {"skill_sd": 0, "item_difficulty_sd": 0, "speeders": 0, "dropouts": 0}


def measure() -> dict[str, Any]:
    file = read_study(preset_text("advice-timing", "timing"), "")
    with read_bank(BANK) as reading:
        banks = {BANK.stem: reading.items}
    population = Population.of(file.design, banks, file.population.model_copy(update=ALIKE))
    trials = pd.DataFrame(
        row | {"condition": each.name, "participant": f"{each.name}:{number}"}
        for each in file.design.conditions
        for number in range(PEOPLE)
        for row in population.play(each.name, f"{each.name}:{number}", number).rows
        if not row["attention"]
    )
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
        "fit": engagement.fit(trials).to_dict(),
        "problems": [] if is_in_order else ["The policies are out of order."],
    }
