"""The tables and the figure of meta-d′, for the fit and for the report."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import pandas as pd
from matplotlib.figure import Figure

from relylab.analysis.cautions import FEW_PARTICIPANTS
from relylab.analysis.results import Estimate
from relylab.fits.meta_d.observers import LOWEST_D_PRIME, Observers
from relylab.report import figures
from relylab.report.exhibit import Exhibit, number, with_interval
from relylab.report.findings import MOST_GROUPS_DRAWN
from relylab.trials.selection import counted

# For each kind of answer, the overall fits and then each condition's.
Fits: TypeAlias = Mapping[str, Sequence[Observers]]

ANSWERS = {"initial": "Initial answers", "advice": "The AI's answers", "final": "Final answers"}
STYLES = {"initial": figures.PERSON, "advice": figures.AI, "final": figures.TEAM}
ENOUGH_TRIALS = 400


def pooled(fits: Fits, *, pad: bool = True, cautions: Sequence[str] = ()) -> Exhibit:
    rows: list[dict[Any, Any]] = []
    cells = []
    for answers, name, each in _named(fits):
        found = each.pooled
        ends: dict[str, float] = {}
        for measure, (low, high) in each.intervals.items():
            ends |= {f"{measure}_low": low, f"{measure}_high": high}
        rows.append({"answers": answers, "condition": each.condition, **found.to_dict(), **ends})
        ratio = found["m_ratio"] if found["reliable"] else math.nan
        cells.append(
            {
                "": name,
                "trials": f"{found['trials']:,}",
                "d′": number(found["d_prime"], "z.2f"),
                "meta-d′": with_interval(found["meta_d"], *each.intervals["meta_d"], "z.2f"),
                "M-ratio": with_interval(ratio, *each.intervals["m_ratio"], "z.2f"),
            }
        )
    units = "participants" if any(each.participants for _, _, each in _named(fits)) else "trials"
    return Exhibit(
        "meta-d",
        "Meta-d′ of the pooled trials",
        "Meta-d′ is the d′ that an ideal observer would need to give these confidence ratings "
        "(Maniscalco and Lau, 2012), and the M-ratio is meta-d′ / d′, where 1 is ideal. Both are "
        "fitted by maximum likelihood to the pooled counts"
        + (", with 1 / 2K added to each cell for K levels of confidence" if pad else "")
        + f". The 95% intervals are by the delta method, with {units} as the independent units.",
        pd.DataFrame(rows),
        table=pd.DataFrame(cells),
        cautions=[*cautions, *_about_pooled(fits)],
    )


def by_participant(fits: Fits) -> Exhibit:
    frames, cells = [], []
    for answers, name, each in _named(fits):
        people = _people(each).rename_axis("participant").reset_index()
        frames.append(people.assign(answers=answers, condition=each.condition))
        means = each.means(reliable_only=True)
        cells.append(
            {
                "": name,
                "people": f"{means['m_ratio'].n:,}",
                "mean d′": number(means["d_prime"].value, "z.2f"),
                "mean meta-d′": _cell(means["meta_d"]),
                "mean M-ratio": _cell(means["m_ratio"]),
            }
        )
    data = pd.concat(frames, ignore_index=True)
    names = ["answers", "condition", "participant"]
    return Exhibit(
        "meta-d-by-participant",
        "Meta-d′ of each participant",
        "Each point is one participant's own fit, and is hollow if its M-ratio is unreliable. On "
        "the diagonal, confidence uses all the evidence that the answers used; below it, some is "
        "lost. Means are over the reliable fits, with Student's 95% intervals.",
        data[[*names, *data.columns.drop(names)]],
        draw=partial(_draw, fits) if data["meta_d"].notna().any() else None,
        table=pd.DataFrame(cells),
        cautions=list(_about_people(fits)),
    )


def _cell(mean: Estimate) -> str:
    return with_interval(mean.value, mean.low, mean.high, "z.2f")


def _people(observers: Observers) -> pd.DataFrame:
    assert observers.people is not None
    return observers.people


def _named(fits: Fits) -> Iterator[tuple[str, str, Observers]]:
    """Each set of fits, with its kind of answer and the name of its row."""
    for answers, samples in fits.items():
        for each in samples:
            name = each.condition or "overall"
            yield answers, name if len(fits) == 1 else f"{ANSWERS[answers]}\n{name}", each


def _about_pooled(fits: Fits) -> Iterator[str]:
    samples = [each for _, _, each in _named(fits)]
    if any(each.pooled["d_prime"] < LOWEST_D_PRIME for each in samples):
        yield f"The M-ratio is withheld where d′ is under {LOWEST_D_PRIME}, as it is mostly noise."
    if any(math.isnan(each.pooled["meta_d"]) for each in samples):
        yield (
            "A row has no meta-d′ if it lacks right answers, wrong answers, one of the two truths "
            "or any variation in confidence, or if its likelihood has no maximum."
        )
    if (fewest := min(each.pooled["trials"] for each in samples)) < ENOUGH_TRIALS:
        yield f"An M-ratio from under {ENOUGH_TRIALS} trials is rough, and one row has {fewest}."
    if any(1 < each.participants < FEW_PARTICIPANTS for each in samples):
        yield f"With fewer than {FEW_PARTICIPANTS} participants in a row, intervals are rough."
    if any(_pooling_matters(each) for each in samples):
        yield (
            "A pooled M-ratio is below the interval of the participants' mean. Pooling mixes "
            "people's ways of using the scale, so prefer the mean as a measure of individuals."
        )
    if "final" in fits and len(fits) > 1:
        yield (
            "The model has one source of evidence. A final answer given after advice has two, so "
            "its M-ratio describes the pair more than the person."
        )


def _pooling_matters(observers: Observers) -> bool:
    mean = observers.means(reliable_only=True).get("m_ratio")
    return mean is not None and bool(observers.pooled["m_ratio"] < mean.low)


def _about_people(fits: Fits) -> Iterator[str]:
    people = pd.concat(_people(each) for _, _, each in _named(fits))
    if few := people.index[people["trials"] < ENOUGH_TRIALS].nunique():
        yield (
            f"Fits rest on under {ENOUGH_TRIALS} trials for {counted(few, 'participant')}, and on "
            f"as few as {people['trials'].min()}. Such M-ratios are noisy, and biased too when "
            "trials are very few."
        )
    if len(doubtful := people.index[~people["reliable"]].unique()):
        names = ", ".join(doubtful[:5]) + ", ..." * (len(doubtful) > 5)
        yield (
            f"The means leave out the unreliable fits of {counted(len(doubtful), 'participant')} "
            f"({names}): those with d′ under {LOWEST_D_PRIME}, answers all right or all "
            "wrong, one level of confidence, or no estimate."
        )


def _draw(fits: Fits, figure: Figure) -> None:
    conditions = list(
        dict.fromkeys(each.condition for _, _, each in _named(fits) if each.condition)
    )
    titles = conditions if 0 < len(conditions) <= MOST_GROUPS_DRAWN else [""]
    columns = figures.square_columns(len(titles))
    height = min(3.6, 6.4 / columns + 0.45)
    grid = figures.panels(figure, titles, columns=columns, height=height, sharex=True, sharey=True)
    for answers, _, each in _named(fits):
        if (title := each.condition or "") in titles:
            axes, people = grid[titles.index(title)], _people(each)
            style: dict[str, Any] = {"linestyle": "", "markersize": 3.5, "alpha": 0.75}
            style |= STYLES[answers]
            sound, doubtful = people[people["reliable"]], people[~people["reliable"]]
            axes.plot(sound["d_prime"], sound["meta_d"], label=ANSWERS[answers], **style)
            axes.plot(doubtful["d_prime"], doubtful["meta_d"], markerfacecolor="none", **style)
    for axes in grid:
        axes.axline((0, 0), slope=1, label="M-ratio 1", **figures.GUIDE)
    lows, highs = zip(grid[0].get_xlim(), grid[0].get_ylim(), strict=True)
    grid[0].set(xlim=(min(lows), max(highs)), ylim=(min(lows), max(highs)))
    figure.supxlabel("d′ (of the answers)")
    figure.supylabel("Meta-d′ (of the confidence)")
    figures.legend(figure, columns=3)
