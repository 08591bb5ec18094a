"""Fit the recalibration model, and compare it with simpler ones."""

from collections.abc import Iterator, Sequence
from typing import Unpack

from relylab.errors import UserError, suggest
from relylab.fits.recalibration import participants, predictions, tables
from relylab.fits.recalibration.comparison import compare
from relylab.fits.recalibration.estimates import GroupFit, People, each_participant
from relylab.fits.recalibration.verdicts import read_verdicts
from relylab.fits.result import Fit
from relylab.models.recalibration.population import MOST_CELLS, MOST_TRIALS_EACH
from relylab.models.recalibration.variants import FULL, VARIANTS, Variant
from relylab.tables import plain_name
from relylab.trials import ReadOptions, Trials
from relylab.trials.reader import Data, as_trials, several
from relylab.trials.selection import counted


def fit(
    data: Data | Trials,
    *,
    by: str | Sequence[str] = (),
    variant: str = FULL.name,
    **read_options: Unpack[ReadOptions],
) -> Fit:
    """The typical participant and the pooled fit, overall and by condition, and each one's own.

    Args:
        data: A file, a DataFrame, or what `read_trials` returned.
        by: The columns to split by, in place of `condition`.
        variant: The model whose parameters are reported. All are compared.
        read_options: Those of `read_trials`, such as `map`.
    """
    if variant not in VARIANTS:
        raise UserError(f"--variant: there is no '{variant}'. {suggest(variant, VARIANTS)}")
    chosen = VARIANTS[variant]
    trials = as_trials(data, read_options)
    mapped = plain_name("advice_confidence") in map(plain_name, read_options.get("map") or {})
    verdicts = read_verdicts(trials, several(by), confidence_was_mapped=mapped)

    overall = GroupFit.of(verdicts.rows, chosen)
    conditions = {name: GroupFit.of(rows, chosen) for name, rows in verdicts.conditions.items()}
    groups = [overall, *conditions.values()]
    comparison = compare(list(conditions.values()) or [overall])
    people = each_participant(overall)
    return Fit(
        model="recalibration",
        name=trials.name,
        source=trials.source,
        summary=_summary(overall, chosen),
        values={
            "variant": variant,
            "response": verdicts.response,
            "confidence": verdicts.confidence,
            "overall": overall.to_dict() | {"comparison": compare([overall]).to_dict()},
            "conditions": {
                name: group.to_dict() | {"comparison": compare([group]).to_dict()}
                for name, group in conditions.items()
            },
            "participants": people.to_dict(),
            "comparison": comparison.to_dict(),
        },
        parts=[
            tables.parameters(overall, conditions, comparison),
            tables.models(comparison, by_condition=bool(conditions)),
            *predictions.parts(overall, conditions, verdicts.response),
            participants.exhibit(people),
        ],
        notes=[*trials.notes, *verdicts.notes, *_sampled(groups), *_unconverged(groups, people)],
    )


def _summary(overall: GroupFit, variant: Variant) -> str:
    return (
        f"{counted(overall.trials, 'trial')} from {counted(len(overall.people), 'participant')}. "
        "People trust the adviser with log-odds of baseline + weight × the log-odds of its "
        "confidence, and are taken to learn after every trial whether it was right. "
        f"Estimates are of the '{variant.name}' model: {variant.description}."
    )


def _sampled(groups: Sequence[GroupFit]) -> Iterator[str]:
    if any(
        each.population.histories.judged.size < each.chosen.histories.judged.size for each in groups
    ):
        yield (
            f"The typical participant is estimated from at most {MOST_CELLS:,} trials of a group: "
            f"up to the first {MOST_TRIALS_EACH:,} of people picked at random. The other "
            "estimates use every trial."
        )


def _unconverged(groups: Sequence[GroupFit], people: People) -> Iterator[str]:
    names = {name for group in groups for name, found in group.fits.items() if not found.converged}
    if names:
        yield (
            f"The search stopped early for {', '.join(sorted(names))}, in at least one group. "
            "Those estimates may not be the best."
        )
    if not all(group.population.converged for group in groups):
        yield "The search for the typical participant didn't settle, in at least one group."
    if not people.converged:
        yield "The search for participants' own estimates stopped early. They may not be the best."
