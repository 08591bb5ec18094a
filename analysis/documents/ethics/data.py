"""The facts about this study and this site that the section on data rests on."""

from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from analysis import columns, messages
from analysis.contents import Content
from analysis.documents.ethics.subject import Subject
from analysis.layout import participant_columns, trial_columns
from experiments.declare import Column
from experiments.grouping import rooms_of
from experiments.paradigms.advice.asking import questions_in
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.paradigms.games.paradigm import GameParadigm
from experiments.paradigms.handover import HandoverSettings
from experiments.paradigms.survey.base import Question
from experiments.paradigms.survey.paradigm import SurveySettings
from experiments.paradigms.survey.questions import FreeText
from experiments.studyfile.design import Design
from experiments.studyfile.panels import panel_of
from participants.recruiters.door import BROWSER_MEMORY
from participants.recruiters.known import RECRUITERS, sole_recruiter
from participants.rights.models import Retention
from participants.rights.telling import copies_last_days


def data_kept(subject: Subject) -> dict[str, Any]:
    design, study = subject.design, subject.study
    every = [each.settings for step in design.steps for each in step.paradigms]
    named = [sole] if (sole := sole_recruiter(design)) else []
    # With no recruiter named, anyone may come by any link that carries an ID.
    recruiters = named or [each for each in RECRUITERS.values() if each.name != "anonymous"]
    surveys = (each for each in every if isinstance(each, HandoverSettings))
    retention = Retention.objects.filter(study=study).first() or Retention()
    games = [p for step in design.steps for p in step.paradigms if isinstance(p, GameParadigm)]
    in_games = [f"“{question}”" for game in games for question in game.typed()]
    return {
        "free_text": list(dict.fromkeys([*_free_text(subject, every), *in_games])),
        "games": bool(games),
        "plays_together": any(game.people > 1 for game in games),
        "is_panel": bool(panel_of(design)),
        "waits": bool(rooms_of(design)),
        "recruiter": design.recruiter,
        "other_parameters": [name for each in named for name in each.other_params],
        "cookie": _cookie(design, any(each.knows_browsers for each in recruiters)),
        "cookie_days": BROWSER_MEMORY.days,
        "checks_device": design.entry.limits_devices,
        "follows": design.entry.followed,
        "providers": design.providers,
        "surveys": list({(urlsplit(s.address).hostname, s.send_condition): 0 for s in surveys}),
        "id_days": retention.id_days,
        "copy_days": copies_last_days(study.pk),
        "backup_days": settings.BACKUP_KEEP.days if settings.BACKUP_DIR else None,
    }


def _cookie(design: Design, knows_browsers: bool) -> str:
    if design.resume == "same_browser" or (knows_browsers and design.recruiter):
        return "always"
    return "sometimes" if knows_browsers else "never"


def _free_text(subject: Subject, every: list[Any]) -> Iterator[str]:
    for own in every:
        questions: Sequence[Question] = own.questions if isinstance(own, SurveySettings) else []
        if isinstance(own, AdviceSettings):
            questions = [*questions_in(own.ask), *own.ask_at_end]
            items = subject.banks.get(own.bank or "", [])
            if not own.estimates and not all(item.options for item in items):
                yield "answers to items that have no options"
            if own.assistant:
                yield "messages to the live assistant"
        yield from (f"“{each.text}”" for each in questions if isinstance(each, FreeText))


def codebook(subject: Subject) -> dict[str, list[Column]]:
    """The exports' own descriptions, by what a row stands for."""
    design = subject.design
    contents = [Content.of_draft(design, subject.banks)]
    tables = {
        "Each participant": [
            *columns.RUN,
            *participant_columns(contents),
            columns.EXCLUDED_FOR,
            *columns.quality_columns("participants"),
        ],
        "Each participant, only in an export with IDs": columns.RECRUITER,
        "Each trial": trial_columns(contents),
        "Each action": columns.EVENT,
    }
    if design.providers:
        tables["Each message to the live assistant"] = messages.COLUMNS + messages.WHOLE_RECORD
    return tables
