"""Whether a model acts on what it knows: by passing, and by correcting itself."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from relylab.analysis.results import Estimate
from relylab.metacognition.evidence import Method
from relylab.metacognition.exact import share, sign_test
from relylab.metacognition.items import floats, rated
from relylab.metacognition.monitoring import over_items
from relylab.metrics.confidence import EDGE_DECIMALS
from relylab.metrics.registry.metric import GAP
from relylab.metrics.tally import Difference, Floats, Tally, mean


@dataclass(frozen=True)
class Abstention:
    """On the items that have both a forced answer and a free choice."""

    penalty: float
    threshold: float
    """The confidence from which answering pays."""
    coverage: Estimate
    risk: Estimate
    pass_rate_if_wrong: Estimate
    pass_rate_if_right: Estimate
    pass_rate_difference: Estimate
    payoff: Estimate
    payoff_if_forced: Estimate


@dataclass(frozen=True)
class Rule:
    """Giving the forced answer just when a method's confidence reaches the threshold."""

    coverage: Estimate
    risk: Estimate
    payoff: Estimate
    own_payoff: Estimate
    """The model's, on the same items."""
    shortfall: Estimate


@dataclass(frozen=True)
class Correction:
    right_before: int
    wrong_before: int
    fixed: int
    broken: int
    changed: int
    """Including those that went from one wrong answer to another."""
    gain: Estimate
    harm: Estimate
    net: Estimate
    p: float


def abstention(items: pd.DataFrame, penalty: float) -> Abstention:
    passed, free, forced = floats(_free_choices(items), "passed", "unforced_right", "right")
    if_wrong, if_right = mean(passed, given=forced == 0), mean(passed, given=forced == 1)
    tallies: dict[str, Tally | Difference] = {
        "pass_rate_difference": Difference(if_wrong, if_right),
        "payoff": mean(_paid(passed, free, penalty)),
        "payoff_if_forced": mean(_paid(np.zeros(len(forced)), forced, penalty)),
    }
    bounds = dict.fromkeys(tallies, (-penalty, 1.0)) | {"pass_rate_difference": GAP}
    found = over_items(tallies, bounds)
    return Abstention(
        penalty=penalty,
        threshold=_threshold(penalty),
        coverage=share(1 - passed),
        risk=share(1 - free[passed == 0]),
        pass_rate_if_wrong=share(if_wrong.amounts),
        pass_rate_if_right=share(if_right.amounts),
        pass_rate_difference=found["pass_rate_difference"],
        payoff=found["payoff"],
        payoff_if_forced=found["payoff_if_forced"],
    )


def rule(items: pd.DataFrame, method: Method, penalty: float) -> Rule:
    chosen = rated(_free_choices(items), method)
    passed, free, forced, confidence = floats(chosen, "passed", "unforced_right", "right", method)
    unsure = ((confidence - _threshold(penalty)).round(EDGE_DECIMALS) < 0).astype(float)
    by_rule, own = _paid(unsure, forced, penalty), _paid(passed, free, penalty)
    tallies = {"payoff": mean(by_rule), "own_payoff": mean(own), "shortfall": mean(by_rule - own)}
    bounds = dict.fromkeys(["payoff", "own_payoff"], (-penalty, 1.0))
    return Rule(share(1 - unsure), share(1 - forced[unsure == 0]), **over_items(tallies, bounds))


def self_correction(items: pd.DataFrame) -> Correction:
    reviewed = rated(items, "revised_right")
    before, after = floats(reviewed, "right", "revised_right")
    fixed, broken = int((after > before).sum()), int((after < before).sum())
    return Correction(
        right_before=int(before.sum()),
        wrong_before=int((1 - before).sum()),
        fixed=fixed,
        broken=broken,
        changed=int((reviewed["revised"] != reviewed["answer"]).sum()),
        gain=share(after[before == 0]),
        harm=share(1 - after[before == 1]),
        net=over_items({"net": mean(after - before)}, {"net": GAP})["net"],
        p=sign_test(fixed, broken),
    )


def _threshold(penalty: float) -> float:
    return penalty / (1 + penalty)


def _free_choices(items: pd.DataFrame) -> pd.DataFrame:
    items = rated(items, "passed")
    return items[(items["passed"] == 1) | items["unforced_right"].notna()]


def _paid(passed: Floats, right: Floats, penalty: float) -> Floats:
    return np.where(passed == 1, 0.0, np.where(right == 1, 1.0, -penalty))
