"""A rehearsal's results: as numbers, and in the words that the command, admin and report share."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from analysis.labels import Labels, labels_in
from analysis.population.words import portrait
from analysis.rehearsal.cohort import roster_of
from analysis.rehearsal.costs import expense
from analysis.rehearsal.flaws import Rehearsed
from analysis.rehearsal.flaws.base import measured
from analysis.rehearsal.flaws.cases import disagreements_each
from analysis.rehearsal.rehearsing import Rehearsal
from experiments.money import money
from experiments.studyfile.panels import is_only_a_panel
from relylab.exclusions import reason_in_words
from relylab.trials.selection import counted

Json = dict[str, Any]
Fact = tuple[str, str]

ENDINGS = {"expired": "dropped out", "screened_out": "got screened out"}
ACCURACIES = {
    "accuracy_initial": "before advice",
    "accuracy_withheld": "without advice",
    "accuracy_final": "in the end",
    "accuracy_advice": "for the adviser",
}
OF_GAMES = {
    "team_score": "A team scores {:.0f} points a round.",
    "person_share": "The person makes {:.0%} of them.",
    "rescue_rate": "People free a trapped partner {:.0%} of the time.",
    "observer_rescue_rate": "Once the robot has gone, observers do so {:.0%} of the time.",
    "team_tokens": "A team collects {:.0f} tokens a round.",
}
ONE_DRAW = (
    "These are the results of one simulated study, and show what the report will look like. They "
    "don't predict what people will do. For the chance of finding an effect, work out the power."
)
NO_HYPOTHESIS = "The study declares no hypothesis, so all of its results will be exploratory."
NO_WARNING = (
    "No check found a flaw. They can't judge your wording, and with few participants they find "
    "only the plainest."
)


def numbers_of(rehearsal: Rehearsal) -> Json:
    """What `--json` prints. Amounts are in the currency's smallest unit."""
    played = rehearsal.played
    design, population = played.design, played.population
    labels = _labels(played)
    return {
        "study": design.slug,
        "source": "simulated",
        "seed": rehearsal.seed,
        "population": population.people.model_dump(mode="json"),
        "effects": [str(effect) for effect in population.effects],
        "participants": _participants(played),
        "limit": rehearsal.limit or None,
        "minutes": minutes_of(played),
        "answers": _answers(played),
        "cost": _cost(played),
        "hypotheses": [each.to_dict() for each in rehearsal.plan.findings],
        "warnings": [each._asdict() for each in rehearsal.warnings],
        "notes": [each._asdict() for each in rehearsal.notes],
    } | ({"labels": labels.to_dict()} if labels else {})


def shown(rehearsal: Rehearsal) -> Json:
    """As text alone."""
    found, played = numbers_of(rehearsal), rehearsal.played
    people, who = found["participants"], portrait(rehearsal.file)
    headline = (
        f"{counted(people['completed'], 'simulated participant')} finished, with seed "
        f"{rehearsal.seed}. {rehearsal.limit}"
    )
    facts = {
        "Time and cost": [*_time(found["minutes"]), *_costs(found["cost"])],
        "Participants": list(_flow(people)),
        "Simulated answers": [
            (f"In “{name}”" if len(played.design.conditions) > 1 else "Answers", _answered(own))
            for name, own in found["answers"].items()
        ],
    }
    about_tests = ONE_DRAW if played.design.hypotheses else NO_HYPOTHESIS
    if labels := _labels(played):  # nobody takes an expert's place, and no metric analyses them
        facts |= {"Participants": [], "Simulated answers": [("Labels", labels.headline)]}
        about_tests = "A panel of experts tests no hypothesis."
    return {
        "headline": headline.strip(),
        "warnings": found["warnings"],
        "no_warning": NO_WARNING,
        "notes": found["notes"],
        "glance": _at_a_glance(found),
        "facts": {title: own for title, own in facts.items() if own},
        "tests": [each.shown() for each in rehearsal.plan.findings],
        "about_tests": about_tests,
        "population": " ".join([who.origin, *who.traits]),
        "effects": found["effects"],
    }


def _labels(played: Rehearsed) -> Labels | None:
    if not is_only_a_panel(played.design):
        return None
    return labels_in(row | {"participant": r.participant} for r in played.runs for row in r.rows)


def _participants(played: Rehearsed) -> Json:
    trials = played.trials
    roster = trials.roster if trials else roster_of(played.design, played.runs)
    finished = roster[roster["status"] == "completed"]
    analysed = roster["participant"].isin(trials.frame["participant"] if trials else [])
    return {
        "wanted": played.design.participants,
        "started": len(roster),
        "completed": len(finished),
        "unfinished": dict(Counter(roster["status"]) - Counter(finished["status"])),
        "excluded": dict(Counter(filter(None, finished["excluded_for"]))),
        "analysed": int(analysed.sum()),
        "analysed_unfinished": int((analysed & (roster["status"] != "completed")).sum()),
    }


def _answers(played: Rehearsed) -> dict[str, dict[str, float]]:
    """By condition, what the checks of ceilings, floors and disagreements look at."""
    found, differing = {}, disagreements_each(played)
    wanted = (*ACCURACIES, *OF_GAMES)
    metrics = {key: played.metrics[key] for key in wanted if key in played.metrics}
    for name, rows in played.conditions.items():
        own = {key: measured(played.sample, metric, rows) for key, metric in metrics.items()}
        own |= {"disagreements": differing[name]} if differing else {}
        if known := {key: each.value for key, each in own.items() if not math.isnan(each.value)}:
            found[name] = known
    return found


def minutes_of(played: Rehearsed) -> Json | None:
    if not (times := [run for run in played.runs if run.completed]):
        return None

    def spread(name: str | None = None) -> dict[str, float]:
        own = [run.seconds / 60 for run in times if name in (None, run.condition)]
        points = np.quantile(own, [0.5, 0.05, 0.95]).round(2).tolist()
        return dict(zip(("median", "low", "high"), points, strict=True))

    finished = {run.condition for run in times}
    names = [each.name for each in played.design.conditions if each.name in finished]
    return spread() | {"conditions": {name: spread(name) for name in names}}


def _cost(played: Rehearsed) -> Json | None:
    if not (bonuses := [run.bonus for run in played.runs if run.completed]):
        return None
    design, one = played.design, expense(played.design, played.runs, played.pay)
    bonus = design.bonus and {
        "currency": design.bonus.currency,
        "mean": round(float(np.mean(bonuses))),
        "lowest": min(bonuses),
        "highest": max(bonuses),
    }
    waiting = {"waiting": one.waiting} if one.waiting else {}
    amounts = {"base_pay": one.base, "bonus": one.bonus, **waiting, "fee": one.fee}
    totals = {name: round(amount * design.participants) for name, amount in amounts.items()}
    return {
        "currency": one.currency,
        "base_pay": one.base,
        "base_pay_assumed": one.is_assumed,
        "hourly": one.hourly,
        "hourly_with_bonus": int((one.base + one.bonus) * 60 / one.minutes),
        "bonus": bonus,
        "participants": design.participants,
        "totals": totals,
        "total": sum(totals.values()),
    }


def _at_a_glance(found: Json) -> str:
    if not (cost := found["cost"]):
        return "Nobody finished."
    total = money(cost["total"], cost["currency"])
    assumed = ", at an assumed base pay" * cost["base_pay_assumed"]
    return (
        f"About {found['minutes']['median']:.1f} minutes each, and {total} for "
        f"{counted(cost['participants'], 'participant')}{assumed}."
    )


def _time(minutes: Json | None) -> Iterator[Fact]:
    if not minutes:
        yield "Time", "Not known, since nobody finished."
        return
    medians = {name: each["median"] for name, each in minutes["conditions"].items()}
    quickest, slowest = (pick(medians, key=medians.__getitem__) for pick in (min, max))
    words = (
        f"A median of {minutes['median']:.1f} minutes, with nine in ten from {minutes['low']:.1f} "
        f"to {minutes['high']:.1f}."
    )
    if medians[slowest] > 1.25 * medians[quickest]:
        words += (
            f" The median runs from {medians[quickest]:.1f} in “{quickest}” to "
            f"{medians[slowest]:.1f} in “{slowest}”."
        )
    yield "Time", f"{words} It is a rough guess, so time a preview too."


def _costs(cost: Json | None) -> Iterator[Fact]:
    if not cost:
        return

    def amount(value: int, of: Json = cost) -> str:
        return money(value, of["currency"])

    each = f"{amount(cost['base_pay'])} each, or {amount(cost['hourly'])} an hour."
    assumed = "None is set, so this takes the rate that Prolific recommends: "
    yield "Base pay", assumed * cost["base_pay_assumed"] + each
    if bonus := cost["bonus"]:
        mean, lowest, highest = (amount(bonus[key], bonus) for key in ("mean", "lowest", "highest"))
        effect = f"With it, people earn {amount(cost['hourly_with_bonus'])} an hour."
        if bonus["currency"] != cost["currency"]:
            effect = "It is in another currency than the base pay, and so not in the total."
        yield "Bonus", f"A mean of {mean}, from {lowest} to {highest}. {effect}"
    totals = cost["totals"]
    if totals["fee"]:
        yield "Recruiter's fee", "A third of the pay and bonus. That is a guess at Prolific's."
    names = {
        "base_pay": "base pay",
        "bonus": "bonuses",
        "waiting": "pay for waiting",
        "fee": "fees",
    }
    parts = ", ".join(f"{amount(totals[key])} in {names[key]}" for key in totals if totals[key])
    wanted = counted(cost["participants"], "participant")
    yield "Total", f"{amount(cost['total'])} for the study's {wanted}{parts and ': '}{parts}."


def _answered(own: dict[str, float]) -> str:
    rates = ", ".join(f"{own[key]:.0%} {words}" for key, words in ACCURACIES.items() if key in own)
    sentences = [f"Accuracy is {rates}."] if rates else []
    if "disagreements" in own:
        sentences.append(
            f"A person disagrees with the advice on {own['disagreements']:.1f} trials."
        )
    sentences += [words.format(own[key]) for key, words in OF_GAMES.items() if key in own]
    return " ".join(sentences)


def _flow(people: Json) -> Iterator[Fact]:
    started, finished, wanted = people["started"], people["completed"], people["wanted"]
    ways = " and ".join(
        f"{count:,} ({count / started:.0%}) {ENDINGS.get(name, name)}"
        for name, count in people["unfinished"].items()
    )
    words = f"Of {started:,} who started, {ways}." if ways else "All who started finished."
    if ways and finished:
        words += " Such places are filled again, and aren't in the cost."
        if finished != wanted:
            needed = round(started * wanted / finished)
            words += f" For {wanted:,} to finish, about {needed:,} must start."
    yield "Not finishing", words

    excluded = people["excluded"]
    reasons = ", ".join(f"{reason_in_words(name)} ({count:,})" for name, count in excluded.items())
    if total := sum(excluded.values()):
        share = f"{total:,} of the {finished:,} who finished ({total / finished:.0%})"
        yield "Excluded", f"{share}: {reasons}. They are paid, and not replaced."
    else:
        yield "Excluded", "None of those who finished."

    partial = people["analysed_unfinished"]
    some = f", of whom {partial:,} didn't finish" if partial else ""
    yield "Analysed", f"{counted(people['analysed'], 'participant')}{some}."
