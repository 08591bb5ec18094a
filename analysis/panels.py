"""An expert panel's two tables, each with a row for every item of its bank."""

from collections import Counter
from collections.abc import Iterator

from analysis.stored import Row
from experiments.declare import Column
from experiments.models import Study, Version
from experiments.paradigms.expert_labels.bank import probabilities_of, probability_cells
from participants.panel.answers import all_answers
from participants.panel.brief import Brief, brief_of
from participants.panel.models import Case, Panel, Question
from participants.panel.verdicts import NOT_BEGUN, verdict_of

TABLES = ["consensus", "labels"]
ITEM = Column("item", str, "The item's id in its bank. Rows are in the order of asking.")
VERDICT = [
    Column("question", str, "The item's text."),
    Column("warm_up", bool, "Whether every expert was to label it."),
    Column(
        "state",
        str,
        "`decided`: no further vote could change it. `settled`: the model is within the error "
        "rate. `best_available`: it isn't, and nobody more could be asked at the time.",
        (NOT_BEGUN, *Case.State.values),
    ),
    Column("consensus", str, "The whole panel's likeliest most common label. Empty for a tie."),
    Column("certainty", float, "The chance that it is so. Empty for a tie, or without a fit."),
    Column("tied", str, "The classes that tie, with | between them."),
    Column("labels", int, "How many experts labelled it."),
    Column("passes", int, "How many passed on it, by choice or for want of its image."),
    Column("image_failures", int, "How many of those passed because its image would not load."),
    Column("fit", int, "The number of the fit that gave its chances."),
]


def panel_table(
    study: Study, name: str, source: str
) -> tuple[list[Version], list[Column], Iterator[Row]]:
    """Of the live panel, or of the latest that bots have played."""
    if (panel := Panel.objects.latest_of(study, source)) is None:
        return [], [ITEM], iter(())
    brief = brief_of(panel.version_id)
    if name == "labels":
        return [panel.version], _label_columns(brief), _label_rows(panel, brief)
    return [panel.version], _consensus_columns(brief), _consensus_rows(panel, brief)


def _label_columns(brief: Brief) -> list[Column]:
    classified = brief.classes if probability_cells(brief.items[0]) else []
    label = "This expert's label. Empty if they weren't asked, or passed."
    return [
        ITEM,
        *(Column(f"p_{each}", float, "The classifier's probability.") for each in classified),
        *(Column(f"expert_{name}", str, label, tuple(brief.classes)) for name in brief.experts),
    ]


def _label_rows(panel: Panel, brief: Brief) -> Iterator[Row]:
    answers = all_answers(panel)
    for place, item in enumerate(brief.items):
        given = answers.get(place, {})
        yield {
            "item": item.id,
            **{f"p_{c}": p for c, p in zip(brief.classes, probabilities_of(item), strict=True)},
            **{f"expert_{brief.experts[expert]}": label for expert, label in given.items()},
        }


def _consensus_columns(brief: Brief) -> list[Column]:
    of_class = "The chance that this is the panel's most common label. Tied classes share it."
    of_vote = "The chance that this expert would give this label. Empty once they have given one."
    return [
        ITEM,
        *VERDICT,
        *(Column(f"consensus:{each}", float, of_class) for each in brief.classes),
        *(Column(f"would:{n}:{c}", float, of_vote) for n in brief.experts for c in brief.classes),
    ]


def _consensus_rows(panel: Panel, brief: Brief) -> Iterator[Row]:
    answers, cases = all_answers(panel), {case.place: case for case in panel.cases.all()}
    unseen = Question.objects.filter(case__panel=panel, outcome=Question.Outcome.NO_IMAGE)
    failures = Counter(unseen.values_list("case__place", flat=True))
    for place, item in enumerate(brief.items):
        case, given = cases.get(place), answers.get(place, {})
        verdict, passes = verdict_of(case, given, brief), list(given.values()).count(None)
        row: Row = {
            "item": item.id,
            "question": item.question,
            "warm_up": place < brief.warm_up,
            "state": verdict.state,
            "consensus": verdict.label,
            "certainty": verdict.certainty,
            "tied": "|".join(verdict.tied) or None,
            "labels": len(given) - passes,
            "passes": passes,
            "image_failures": failures[place],
        }
        if case and case.consensus:
            row["fit"] = case.fit
            chances = {"consensus": case.consensus} | {
                f"would:{name}": each for name, each in case.unasked.items()
            }
            for start, each in chances.items():
                row |= {f"{start}:{c}": p for c, p in zip(brief.classes, each, strict=True)}
        yield row
