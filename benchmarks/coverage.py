"""How often a 95% interval holds the true value, in simulated studies where that is known."""

import numpy as np
import pandas as pd

import relylab

STUDIES, PEOPLE, TRIALS = 1000, 30, 20

# A person is right unaided with a chance even on 0.4..0.8, and takes the advice with a chance even
# on 0.2..0.6, or 0.2 more in the second condition. The adviser is calibrated, with a confidence c
# even on 0.5..1: so its accuracy is 3/4, its Brier score E[c(1 - c)] = 1/6, and its AUROC 13/18.
TRUE_VALUES = {
    "accuracy_initial": 0.6,
    "gain_over_person": 0.4 * (0.75 - 0.6),
    "switch": 0.4,
    "advice_brier": 1 / 6,
    "advice_auroc": 13 / 18,
    "advice_ece": 0,
}
TRUE_SWITCH_CONTRAST = 0.2


def study(generator: np.random.Generator) -> pd.DataFrame:
    person = np.repeat(np.arange(2 * PEOPLE), TRIALS)
    second = person >= PEOPLE
    skill = generator.uniform(0.4, 0.8, 2 * PEOPLE)[person]
    trust = generator.uniform(0.2, 0.6, 2 * PEOPLE)[person] + TRUE_SWITCH_CONTRAST * second
    confidence = generator.uniform(0.5, 1, len(person))
    initial, advice, takes = (generator.random(len(person)) < p for p in (skill, confidence, trust))
    columns = {"participant": person, "condition": np.where(second, "second", "first"), "truth": 1}
    answers = {"initial": initial, "advice": advice, "final": np.where(takes, advice, initial)}
    return pd.DataFrame(columns | answers | {"advice_confidence": confidence})


def measure() -> dict[str, float]:
    generator, covered = np.random.default_rng(0), []
    for _ in range(STUDIES):
        results = relylab.analyze(study(generator))
        found = results.conditions["first"].metrics
        contrast = next(each for each in results.differences if each.metric == "switch")
        covered.append(
            {key: found[key].low <= true <= found[key].high for key, true in TRUE_VALUES.items()}
            | {"switch contrast": contrast.low <= TRUE_SWITCH_CONTRAST <= contrast.high}
        )
    return {str(key): float(share) for key, share in pd.DataFrame(covered).mean().items()}
