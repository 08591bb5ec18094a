"""Pick out the trials that can fairly be set beside a model's answers."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from relylab.analysis.scored import score
from relylab.trials import Trials
from relylab.trials.labels import label
from relylab.trials.selection import counted

LEAST_ALIKE = 0.95
COLUMNS = ["participant", "item", "right", "probability", "rank"]


@dataclass(frozen=True, eq=False)
class Matched:
    """Trials on items that the model answered. Both tables have `COLUMNS`."""

    own: pd.DataFrame
    """People's unaided answers, one at most for each person and item."""
    judged: pd.DataFrame
    """Their belief in the model's answers, where `right` is the model's."""
    notes: list[str] = field(default_factory=list)


def match(trials: Trials, items: pd.DataFrame) -> Matched:
    nothing = pd.DataFrame(columns=COLUMNS)
    if lacking := [role for role in ("participant", "item", "truth") if role not in trials.frame]:
        why = f"{trials.name} lacks {' and '.join(lacking)}, so nobody is compared with the model."
        return Matched(nothing, nothing, [why])
    if trials.estimates:
        why = f"{trials.name} holds numeric estimates, so nobody is compared with the model."
        return Matched(nothing, nothing, [why])

    scores = score(trials).astype({"participant": "str", "item": "str"})
    answered = items.dropna(subset="right")
    model = answered[["truth", "answer"]].map(label).reindex(scores["item"]).set_axis(scores.index)
    told = trials.frame.reindex(scores.index, columns=["truth", "advice"]).astype("str")
    shared = model["truth"].notna() & (told["truth"] == model["truth"])
    changed = scores["item"][model["truth"].notna() & told["truth"].notna() & ~shared].nunique()

    # Whoever meets an item again may remember its advice or its feedback.
    first = ~scores.duplicated(["participant", "item"])
    unaided = _unaided(scores)[shared].dropna(subset="right")
    own = unaided[first[unaided.index]]

    belief = _named(scores, "judged", "advice")[shared].dropna(subset=["right", "rank"])
    alike = (told["advice"] == model["answer"])[belief.index]
    # Another adviser agrees with this one by chance, mostly on the easy items.
    this_model = alike.groupby(scores["group"], observed=True).transform("mean") >= LEAST_ALIKE
    judged = belief[alike & this_model]

    notes = _notes(trials.name, bool(shared.any()), changed, len(own), len(unaided), belief, judged)
    return Matched(_in_order(own), _in_order(judged), list(notes))


def _unaided(scores: pd.DataFrame) -> pd.DataFrame:
    """The answer before advice, or else the only one where advice was withheld by design."""
    initial, final = _named(scores, "initial", "initial"), _named(scores, "final", "final")
    withheld = scores.reindex(columns=["withheld"])["withheld"].notna()
    return initial.mask(initial["right"].isna() & withheld, final, axis="index")


def _named(scores: pd.DataFrame, confidence: str, answer: str) -> pd.DataFrame:
    names = [*COLUMNS[:2], f"{answer}_right", f"{confidence}_probability", f"{confidence}_rank"]
    return scores.reindex(columns=names).set_axis(COLUMNS, axis="columns")


def _in_order(trials: pd.DataFrame) -> pd.DataFrame:
    return trials.sort_values(COLUMNS, ignore_index=True)


def _notes(
    name: str,
    any_shared: bool,
    changed: int,
    kept: int,
    unaided: int,
    belief: pd.DataFrame,
    judged: pd.DataFrame,
) -> Iterator[str]:
    if changed:
        yield (
            f"People's trials on {counted(changed, 'item')} were left out, since the right answer "
            f"in {name} differs from the bank's."
        )
    if not any_shared:
        yield f"{name} has no trial on an item that the model answered, so nobody is compared."
    elif not kept:
        yield (
            f"Nobody in {name} answered these items unaided (before advice, or with advice "
            "withheld), so their own answers aren't compared with the model's."
        )
    if repeats := unaided - kept:
        yield f"Left out {counted(repeats, 'answer')} to an item that the person had met before."
    if others := len(belief) - len(judged):
        yield (
            f"The calibration and discrimination gaps leave out {counted(others, 'rating')} of "
            "advice that wasn't this model's answer, or that came from a condition whose advice "
            f"matched its answers on under {LEAST_ALIKE:.0%} of trials."
        )
