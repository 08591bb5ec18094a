"""Fit meta-d′ to two-alternative answers and their confidence. See docs/models/meta-d.md."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, Unpack

from relylab.analysis.scored import score
from relylab.errors import UserError, suggest
from relylab.fits.meta_d import exhibits
from relylab.fits.meta_d.observers import LOWEST_D_PRIME, Observers, observe
from relylab.fits.meta_d.ratings import MOST_LEVELS, Ratings, Unsuitable, ratings_of
from relylab.fits.result import Fit
from relylab.trials import ReadOptions, Trials
from relylab.trials.needs import as_ranked_trials, require
from relylab.trials.reader import Data, several
from relylab.trials.scales import rating_column
from relylab.trials.selection import counted


def fit(
    data: Data | Trials,
    *,
    by: str | Sequence[str] = (),
    answers: str | None = None,
    levels: int | None = None,
    padding: bool = True,
    **read_options: Unpack[ReadOptions],
) -> Fit:
    """Meta-d′ and the M-ratio, pooled and for each participant, or a `UserError`.

    Args:
        data: A file, a DataFrame, or what `read_trials` returned.
        by: The columns to split by, in place of `condition`.
        answers: `initial`, `final` or `advice`. By default initial, or the next there is.
        levels: How many levels to sort confidence into. By default a short scale keeps its own,
            and any other is cut at its quartiles.
        padding: Whether to add 1 / 2K to each count, for K levels.
        read_options: Those of `read_trials`, such as `map`.
    """
    if answers is not None and answers not in exhibits.ANSWERS:
        raise UserError(f"--answers: '{answers}' won't do. {suggest(answers, exhibits.ANSWERS)}")
    if levels is not None and not 2 <= levels <= MOST_LEVELS:
        raise UserError(f"--levels must be from 2 to {MOST_LEVELS}, not {levels}.")
    trials = as_ranked_trials(data, read_options)
    chosen = answers or _default_answers(trials)
    ratings = _ratings(trials, several(by), chosen, levels)

    has_people, split = "participant" in trials.frame, bool(by) or "condition" in trials.frame
    samples = list(observe(ratings, has_people=has_people, split=split, pad=padding))
    shown = {chosen: samples if len(samples) > 2 else samples[:1]}
    parts = [exhibits.pooled(shown, pad=padding)]
    if has_people:
        parts.append(exhibits.by_participant(shown))
    summary = (
        f"{exhibits.ANSWERS[chosen]} on {counted(len(ratings.trials), 'trial')}, choosing between "
        f"'{ratings.labels[0]}' and '{ratings.labels[1]}', with {len(ratings.levels)} levels of "
        f"confidence: {', '.join(_range(*level) for level in ratings.levels)}."
    )
    values = {
        "answers": chosen,
        "labels": ratings.labels,
        "levels": [{"low": low, "high": high} for low, high in ratings.levels],
        "padding": padding / (2 * len(ratings.levels)),
        "overall": _group(samples[0]),
        "conditions": {each.condition: _group(each) for each in samples[1:]},
        "participants": _participants(samples),
    }
    notes = list(trials.notes)
    if answers is None and chosen != "initial":
        notes.append(f"No initial answers have a confidence, so this is --answers {chosen}.")
    notes += _notes(trials, ratings, samples)
    return Fit("meta-d", trials.name, trials.source, summary, values, parts, notes)


def _default_answers(trials: Trials) -> str:
    """The person's first answers that have a confidence. A bank has only the AI's."""
    present = [kind for kind in ("initial", "final") if kind in trials.frame]
    for kind in present or ["advice"]:
        role = f"{kind}_confidence"
        if role in trials.frame or rating_column(role) in trials.frame:
            return kind
    return present[0] if present else "initial"


def _ratings(trials: Trials, by: Sequence[str], answers: str, levels: int | None) -> Ratings:
    if trials.estimates:
        raise UserError(
            f"{trials.name}: meta-d′ models a choice between two alternatives, and these answers "
            "are numeric estimates. relylab analyze measures their errors."
        )
    require(trials, "truth", answers, f"{answers}_confidence", purpose="meta-d′")
    try:
        return ratings_of(trials, score(trials, by), answers, levels)
    except Unsuitable as error:
        raise UserError(f"{trials.name}: {error}") from None


def _range(low: float, high: float) -> str:
    return f"{low:g}" if low == high else f"{low:.4g} to {high:.4g}"


def _group(observers: Observers) -> dict[str, Any]:
    def means(*, reliable_only: bool) -> dict[str, Any]:
        found = observers.means(reliable_only=reliable_only)
        return {measure: asdict(mean) for measure, mean in found.items()}

    intervals = observers.intervals.items()
    return {
        **{str(key): value for key, value in observers.pooled.items()},
        "participants": observers.participants,
        "intervals": {measure: {"low": low, "high": high} for measure, (low, high) in intervals},
        "mean_over_participants": means(reliable_only=False),
        "mean_over_reliable": means(reliable_only=True),
    }


def _participants(samples: Sequence[Observers]) -> dict[Any, Any]:
    overall, *conditions = (
        {} if each.people is None else each.people.to_dict("index") for each in samples
    )
    people = {name: {**found, "conditions": {}} for name, found in overall.items()}
    for each, own in zip(samples[1:], conditions, strict=True):
        for name, found in own.items():
            people[name]["conditions"][each.condition] = found
    return people


def _notes(trials: Trials, ratings: Ratings, samples: Sequence[Observers]) -> Iterator[str]:
    overall = samples[0]
    if lacking := len(trials.frame) - len(ratings.trials):
        yield f"Left out {counted(lacking, 'trial')} with no truth, no answer or no confidence."
    if outside := int(ratings.trials["group"].isna().sum()):
        yield f"Trials in no condition ({outside:,}) count only towards the overall values."
    if overall.people is None:
        yield (
            "No column names the participant, so all trials were fitted as one observer's. If "
            "there were several, add --map participant=COLUMN."
        )
    fits = [each.pooled.to_frame().T for each in samples]
    fits += [each.people for each in samples if each.people is not None]
    if not all(found["reliable"].all() for found in fits):
        yield (
            f"Some M-ratios are unreliable, as when d′ is under {LOWEST_D_PRIME} or confidence "
            "never varies. The tables leave them out. The JSON and CSV keep any that could be "
            "worked out, with `reliable` false."
        )
