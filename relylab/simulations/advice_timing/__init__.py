"""Compare policies for when to offer advice. See docs/models/engagement.md."""

from collections.abc import Callable, Iterator
from typing import Any

from relylab.fits.result import Fit
from relylab.models.engagement import Engagement, solve
from relylab.simulations.advice_timing import comparing, exhibits
from relylab.simulations.advice_timing.setting import Parameters, Setting
from relylab.simulations.parameters import checked
from relylab.trials.selection import counted

HEADING = "The simulation"


def simulate_advice_timing(
    *, on_progress: Callable[[float], object] | None = None, **parameters: Any
) -> Fit:
    """How simple rules and the POMDP policy do with people who tire of needless advice.

    The parameters are the options of `relylab simulate advice-timing`, with underscores.
    """
    setting = Setting.of(checked(Parameters, parameters, "engagement"))
    model, bound = setting.model, solve(setting.model).bound
    courses = comparing.policies(setting)
    policies = comparing.summed_up(courses, setting.kinds)
    mistakes = comparing.mistakes(setting)
    cells = comparing.over_accuracies(setting, on_progress)
    summary = (
        f"{counted(model.trials, 'trial')} with advice that is {model.advice:.0%} accurate. The "
        "idea is Steyvers & Mayer's (2025), but the equations and parameters are relylab's own, "
        "and have not been validated on people. The defaults were tuned to give the accuracies "
        "reported for that paper, so agreeing with them is calibration and not replication."
    )
    values = {
        "summary": summary,
        "parameters": setting.to_dict(),
        "bound": bound,
        "policies": {
            name: row | {"engagement": courses[name].engagement}
            for name, row in zip(courses, policies.to_dict("records"), strict=True)
        },
        "wrong_assumptions": mistakes.to_dict("records"),
        "map": cells.to_dict("records"),
    }
    parts = [
        exhibits.by_policy(setting, policies, bound),
        exhibits.over_trials(setting, courses),
        exhibits.under_mistakes(setting, mistakes, policies),
        exhibits.where_planning_wins(setting, cells),
    ]
    notes = list(_notes(model, courses["confidence"].accuracy > bound + 1e-9))
    name = "when to offer advice"
    return Fit("advice-timing", name, "simulated", summary, values, parts, notes, heading=HEADING)


def _notes(model: Engagement, beats_bound: bool) -> Iterator[str]:
    if model.advice == 1:
        yield (
            "An adviser that is never wrong is always sure, so the confidence rule always offers. "
            "To tell the two apart, try --advice 0.85."
        )
    if beats_bound:
        yield (
            "The confidence rule beats the bound because it knows which advice is likely to be "
            "right. The bound is for policies that don't, such as the POMDP."
        )
