"""Copy a questionnaire into a study, and a study's question into the library."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db import transaction
from pydantic import BaseModel

from core import audit
from core.access import Actor
from experiments.builder import timeline
from experiments.builder.draft import Data, Draft
from experiments.builder.shelf import as_question
from experiments.builder.steps import usual_place
from experiments.editing import Unsaved, edit_study
from experiments.models import Questionnaire, Study
from experiments.paradigms.survey.likert import Likert
from experiments.questionnaires.library import Stored, store_questionnaire
from experiments.studies import Loaded, study_file
from experiments.studyfile.writer import rewritten
from relylab.errors import UserError, suggest

# Where each type of step keeps questions whose answers go to the participant table.
QUESTIONS_OF = {"survey": "questions", "advice": "ask_at_end"}


def use_questionnaire(
    questionnaire: Questionnaire, study: Study, *, step: str = "", name: str = "", by: Actor = None
) -> Loaded:
    """Add it to the step of that name, or else as a new survey near the study's end."""
    data = Draft.of(study.text).data
    question = as_question(questionnaire) | ({"name": name} if name else {})
    if step:
        _questions_in(data, step).append(question)
    else:
        new = {"type": "survey", "questions": [question]}
        timeline.insert(data, usual_place(data, "survey"), new)
    if not (draft := Draft(data)).design:
        faults = [fault.message for fault in draft.faults()]
        raise UserError("That would break the study, so nothing was done.", faults)
    try:
        return edit_study(study, rewritten(study.text, data), based_on=study.edition, by=by)
    except Unsaved:
        raise UserError("The study was edited just now, so nothing was done. Try again.") from None


def _questions_in(data: Data, name: str) -> list[Any]:
    names = timeline.step_names(data)
    steps = {names[at]: s for at, s in timeline.entries(data) if s.get("type") in QUESTIONS_OF}
    if name not in steps:
        raise UserError(f"The study has no survey or block '{name}'. {suggest(name, steps)}")
    setting = QUESTIONS_OF[steps[name]["type"]]
    if not isinstance(questions := steps[name].get(setting) or [], list):
        raise UserError(f"The questions of '{name}' vary by condition. Add it in the builder.")
    steps[name][setting] = questions
    return questions


def rated_questions(study: Study) -> dict[str, Likert]:
    """By `step.question`. One that differs between conditions has the condition after that."""
    found: dict[str, dict[str, Likert]] = defaultdict(dict)
    for condition in study_file(study).design.conditions:
        for step in condition.steps:
            for question in _rated_in(step.paradigm.settings):
                forms = found[f"{step.name}.{question.name}"]
                if question not in forms.values():
                    forms[condition.name] = question
    return {
        f"{name} ({condition})" if len(forms) > 1 else name: question
        for name, forms in found.items()
        for condition, question in forms.items()
    }


@transaction.atomic
def save_from_study(study: Study, question: str, *, by: Actor = None, **about: Any) -> Stored:
    """`about` is for `store_questionnaire`."""
    if question not in (known := rated_questions(study)):
        raise UserError(
            f"The study has no rated statements called '{question}'. {suggest(question, known)}"
        )
    stored = store_questionnaire(known[question], by=by, **about)
    audit.record(by, audit.EXPORT, study, f"Saved the question {question} as a questionnaire.")
    return stored


def _rated_in(value: Any) -> Iterator[Likert]:
    if isinstance(value, Likert):
        yield value
    elif isinstance(value, BaseModel | list):
        for part in value if isinstance(value, list) else dict(value).values():
            yield from _rated_in(part)
