"""Everything that can be done to the library. Commands and admin pages both call these."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import ValidationError

from core import audit
from core.access import Actor, may, permitted
from core.teams import found_team, lock_team
from experiments.models import LONGEST_NAME, Questionnaire
from experiments.paradigms.survey.likert import Likert
from relylab.errors import UserError, suggest

ADD = "experiments.add_study"  # a questionnaire is only a part of a study
VIEW, CHANGE = "experiments.view_questionnaire", "experiments.change_questionnaire"
USUAL_TEXT = "How much do you agree with each statement?"


class Stored(NamedTuple):
    questionnaire: Questionnaire
    replaced: bool
    notes: Sequence[str] = ()

    def __str__(self) -> str:
        done = "Replaced" if self.replaced else "Added"
        return f"{done} the questionnaire '{self.questionnaire}': {self.questionnaire.summary}."


def questionnaires(by: Actor = None) -> QuerySet[Questionnaire]:
    """Those that they may read and use."""
    found = Questionnaire.objects.all()
    return permitted(by, VIEW, found) if by else found


def find_questionnaire(name: str, by: Actor = None) -> Questionnaire:
    known = {each.name: each for each in questionnaires(by)}
    if name not in known:
        raise UserError(f"There is no questionnaire '{name}'. {suggest(name, known)}")
    return known[name]


def import_questionnaire(
    path: Path,
    *,
    name: str,
    text: str = "",
    labels: Sequence[str] = (),
    score: str | None = "mean",
    total: bool = True,
    shuffle: bool = False,
    source: str = "",
    licence: str = "",
    replace: bool = True,
    by: Actor = None,
    **how: Any,
) -> Stored:
    """What is given here wins over what the file says. `how` is for `read_questionnaire`."""
    from experiments.questionnaires.cells import as_name
    from experiments.questionnaires.reading import read_questionnaire

    read = read_questionnaire(path, read_labels=not labels, **how)
    notes, scale = read.notes, list(labels) or read.labels
    if not scale:
        notes.append("No labels were given, so the scale is five points of agreement.")
    if not (text := text.strip() or read.instructions):
        notes.append(f"No instructions were given, so it asks: {USUAL_TEXT}")
    try:
        question = Likert.model_validate(
            {"type": "likert", "name": as_name(name).lower(), "text": text or USUAL_TEXT}
            | {"statements": read.statements, "score": score, "total": total, "shuffle": shuffle}
            | ({"scale": scale} if scale else {})
        )
    except ValidationError as error:
        problem = error.errors()[0]
        fault = problem["msg"].removeprefix("Value error, ")
        if problem["loc"][:1] == ("scale",):
            fault = f"a scale has 2 to 11 labels, and this has {len(scale)}. Put | between them."
        raise UserError(f"{path.name} was not imported: {fault}") from None
    about = {"source": source or read.source, "licence": licence or read.licence}
    stored = store_questionnaire(question, name=name, replace=replace, by=by, **about)
    return stored._replace(notes=notes)


@transaction.atomic
def store_questionnaire(
    question: Likert,
    *,
    name: str,
    source: str = "",
    licence: str = "",
    replace: bool = True,
    by: Actor = None,
) -> Stored:
    """A replaced one keeps its team, and its source and licence unless others are given."""
    name = name.strip()
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise UserError(f"A questionnaire's name is one line of 1 to {LONGEST_NAME} characters.")
    content: dict[str, Any] = {
        "question": question.model_dump(mode="json", exclude_defaults=True, exclude={"source"}),
        "saved_at": timezone.now(),
    }
    kept, created = Questionnaire.objects.select_for_update().get_or_create(content, name=name)
    if created:
        found_team(kept, by)
    elif not (is_theirs := not by or may(by, CHANGE, kept)) or not replace:
        remedy = ", or tick the box to replace it" if is_theirs else ""
        raise UserError(f"There is already a questionnaire '{name}'. Choose another name{remedy}.")
    kept.question, kept.saved_at = content["question"], content["saved_at"]
    kept.source = source.strip() or kept.source or question.source or ""
    kept.licence = licence.strip() or kept.licence
    kept.save()
    stored = Stored(kept, replaced=not created)
    audit.record(by, audit.EDIT, kept, str(stored))
    return stored


@transaction.atomic
def credit_questionnaire(
    questionnaire: Questionnaire, *, source: str, licence: str, by: Actor = None
) -> None:
    lock_team(questionnaire)
    credit = {"source": source, "licence": licence}
    if Questionnaire.objects.filter(pk=questionnaire.pk).exclude(**credit).update(**credit):
        audit.record(by, audit.EDIT, questionnaire, "Changed its source or its licence.")
