"""Read a panel's labels from the trial table, which is the only place that holds them."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import OuterRef, Subquery

from experiments.paradigms.base import Json
from participants.models import Trial
from participants.panel.brief import Brief, brief_of
from participants.panel.models import Panel, Question, Seat
from relylab.models.experts import UNASKED

Answers = dict[int, str | None]
"""One item's labels, by expert's place. None is a pass."""


def questions_about(cases: Collection[int]) -> Iterable[Question]:
    """Each with the `row` that answered it, if any."""
    row = Trial.objects.filter(run=OuterRef("seat__run"), number=OuterRef("trial"))
    questions = Question.objects.filter(case__in=cases).select_related("seat")
    return questions.annotate(row=Subquery(row.values("data")))


def answers_to(questions: Iterable[Question]) -> Answers:
    """`questions` are some of `questions_about`, all about one item."""
    rows = ((each.seat.place, each.row) for each in questions)  # type: ignore[attr-defined]
    return {place: row.get("label") for place, row in rows if row}


def outcome_of(row: Json) -> Question.Outcome:
    if row["image_failed"]:
        return Question.Outcome.NO_IMAGE
    return Question.Outcome.PASSED if row["passed"] else Question.Outcome.LABELLED


def all_answers(panel: Panel) -> dict[int, Answers]:
    """By item's place, for those that have any. It reads every row, so no response may call it."""
    brief, found = brief_of(panel.version_id), defaultdict[int, Answers](dict)
    seats = dict(Seat.objects.filter(panel=panel).exclude(run=None).values_list("run", "place"))
    for run, row in Trial.objects.filter(run__in=seats).values_list("run", "data").iterator():
        if brief.is_answer(row):
            found[brief.places[row["item"]]][seats[run]] = row.get("label")
    return dict(found)


def as_votes(answers: Answers, brief: Brief) -> list[int]:
    """As the model takes them. To it, a pass is a vote that wasn't asked for."""
    labels = map(answers.get, range(len(brief.experts)))
    return [UNASKED if label is None else brief.classes.index(label) for label in labels]
