"""Simulated trials, and their metrics in plain pandas, which share no code with relylab."""

import numpy as np
import pandas as pd
from scipy.special import expit

SPREAD_OF_PEOPLE = 0.6  # standard deviations, in log-odds
SPREAD_OF_ITEMS = 0.6
EFFECT = 0.6


def simulate(
    generator: np.random.Generator,
    people: int,
    trials: int,
    *,
    items: int | None = None,
    item_spread: float = 0,
    within: bool = False,
    effect: float = EFFECT,
) -> pd.DataFrame:
    """Two-way choices with a calibrated adviser, in the conditions `a` and `b`.

    In `b`, people take advice more readily and know better when they are right. With an
    `item_spread`, items differ in difficulty, and in the size of both of those effects.
    """
    size = people * trials
    person, place = np.divmod(np.arange(size), trials)
    item = place % items if items else np.arange(size)
    is_b = (person + place * within) % 2

    def of_people(mean: float) -> np.ndarray:
        return generator.normal(mean, SPREAD_OF_PEOPLE, people)[person]

    def of_items(mean: float) -> np.ndarray:
        return generator.normal(mean, item_spread, items or size).take(item)

    def happens(chance: np.ndarray) -> np.ndarray:
        return generator.random(size) < chance

    advice_confidence = generator.uniform(0.5, 1, size)
    advice = happens(advice_confidence)
    initial = happens(expit(of_people(0.4) + of_items(0)))
    takes = happens(expit(of_people(-0.4) + of_items(0) + is_b * of_items(effect)))
    final = np.where(takes, advice, initial)
    insight = 0.7 + is_b * of_items(effect) / 2

    def confidence(right: np.ndarray) -> np.ndarray:
        return np.asarray(expit(of_people(0.5) + insight * right + generator.normal(size=size)))

    columns = {"participant": person, "condition": np.array(["a", "b"])[is_b], "truth": True}
    return pd.DataFrame(
        columns
        | ({"item": item} if items else {})
        | {"initial": initial, "advice": advice, "final": final}
        | {"initial_confidence": confidence(initial), "final_confidence": confidence(final)}
        | {"advice_confidence": advice_confidence, "judged_probability": confidence(advice)}
    )


def plain_metrics(trials: pd.DataFrame) -> dict[str, float]:
    right = {name: trials[name] == trials["truth"] for name in ("initial", "advice", "final")}
    follows, agreed = (trials[name] == trials["advice"] for name in ("final", "initial"))
    found = {f"accuracy_{name}": each.mean() for name, each in right.items()} | {
        "gain_over_person": right["final"].mean() - right["initial"].mean(),
        "gain_over_advice": right["final"].mean() - right["advice"].mean(),
        "agreement": follows.mean(),
        "agreement_unaided": agreed.mean(),
        "switch": follows[~agreed].mean(),
        "rair": right["final"][~right["initial"] & right["advice"]].mean(),
        "rsr": right["final"][right["initial"] & ~right["advice"]].mean(),
        "over_reliance": follows[~right["advice"]].mean(),
        "over_reliance_unaided": agreed[~right["advice"]].mean(),
        "agreement_added": follows.mean() - agreed.mean(),
        "over_reliance_added": follows[~right["advice"]].mean() - agreed[~right["advice"]].mean(),
        "under_reliance": 1 - follows[right["advice"]].mean(),
    }
    for name, correct in (right | {"judged": right["advice"]}).items():
        stated = trials["judged_probability" if name == "judged" else f"{name}_confidence"]
        excess, hits = stated - correct, correct.sum()
        found[f"{name}_ece"] = excess.groupby(np.ceil(stated * 10)).sum().abs().sum() / len(trials)
        found[f"{name}_brier"] = (excess**2).mean()
        wins = stated.rank()[correct].sum() - hits * (hits + 1) / 2
        found[f"{name}_auroc"] = wins / (hits * (len(trials) - hits))
    return found | {
        "calibration_gap": found["judged_ece"] - found["advice_ece"],
        "discrimination_gap": found["advice_auroc"] - found["judged_auroc"],
    }
