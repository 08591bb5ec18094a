"""Every admin page of the installation that `_crowd` builds, found from the URL resolver."""

import gc
import time
from collections.abc import Iterable, Iterator
from functools import lru_cache
from inspect import signature
from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.db import connection, reset_queries
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLPattern, URLResolver, get_resolver, reverse

from analysis.documents.ethics.jobs import write_packet
from analysis.documents.methods.jobs import draft_methods
from analysis.jobs import make_dataset, make_report, work_out_results
from analysis.policy.jobs import learn_states, solve_policy
from analysis.population.jobs import fit_population
from analysis.power.jobs import work_out_power
from analysis.recordings.jobs import make_recordings
from analysis.rehearsal.jobs import run_rehearsal
from benchmarks._advice import advice_job
from benchmarks._crowd import BANK
from benchmarks._evaluation import evaluation_keys
from benchmarks._panel import toured_panel
from benchmarks._rounds import store_round
from benchmarks.pages import Visit
from core.jobs import cancel
from core.jobs.kinds import Kind
from core.models import Job, JobFile
from experiments.models import Study
from experiments.paradigms.survey.likert import Likert
from experiments.questionnaires.library import store_questionnaire
from participants.jobs import add_bots, add_missing_bots
from participants.model_player.jobs import let_model_play
from participants.model_player.models import Player
from participants.models import Run, Source, Status
from participants.prolific.jobs import sync_listing
from participants.rooms.models import Room
from stimuli.llm.jobs import try_provider
from stimuli.llm.models import Provider
from stimuli.models import Bank

MOST_QUERIES = 50

NOT_PAGES = {
    "autocomplete": "no form uses it",
    "llm_provider_try": "it only starts a job",
    "view_on_site": "it only redirects",
    "stimuli_bank_review": "it reads an upload, and nothing stored",
    "study_panel_change": "it only takes a post",
    "study_policy_load": "it only takes a post",
    "study_population_columns": "it reads an upload, and nothing stored",
}
DIFFER_WHEN_PAUSED = {"experiments_study_change", "study_launch"}
PARTS_OF_A_STUDY = {"name": "study", "key": "ai", "address": "5"}
MOOD = {"type": "likert", "name": "mood", "text": "Today", "statements": ["I am calm."]}
QUERIES = {
    "participants_run_changelist": [
        "study__id__exact={study}&source__exact=live",
        "status=completed",
        "excluded=yes",
        "q=person-0000000007",
    ],
    "study_build_new_step": ["type=advice"],
    "stimuli_bank_advice": ["only=wrong&page=3"],
    "stimuli_bank_change": ["q=capital", "q=nowhere+Zürich", "page=100"],
}


class Tour:
    """`pages` has each page's address, under a name that is the same at any size."""

    def __init__(self) -> None:
        self.user = User.objects.get_or_create(username="boss", is_staff=True, is_superuser=True)[0]
        self.client = Client()
        self.client.force_login(self.user)
        self.panel = toured_panel()
        others = Study.objects.exclude(pk=self.panel.pk).order_by("pk")
        self.studies = {study.slug: study for study in others}
        self.pages = dict(self._pages())

    def visit(self, page: str, *, cold: bool = False) -> Visit:
        """A cold visit finds none of the project's caches filled."""
        if cold:
            _empty_caches()
        reset_queries()  # once the log is full, every count would be 0
        with CaptureQueriesContext(connection) as queries:
            start, cpu_start = time.perf_counter(), time.process_time()
            status = self.client.get(self.pages[page]).status_code
            seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
        return Visit(status, len(queries), seconds, cpu_seconds)

    def _pages(self) -> Iterator[tuple[str, str]]:
        _, admin = get_resolver().namespace_dict["admin"]
        for name, route, wanted in _routes(admin.url_patterns):
            if name in NOT_PAGES:
                continue
            for label, known in self._subjects(name, route, wanted):
                if unknown := wanted - known.keys():
                    raise LookupError(f"Give {name} its {unknown} in benchmarks/_tour.py.")
                address = reverse(f"admin:{name}", kwargs={key: known[key] for key in wanted})
                yield f"{name}{label}", address
                for query in QUERIES.get(name, []):
                    filled = query.format(study=self.studies["open"].pk)
                    yield f"{name}?{query}{label}", f"{address}?{filled}"

    def _subjects(
        self, name: str, route: str, wanted: set[str]
    ) -> Iterator[tuple[str, dict[str, Any]]]:
        """The values of a route's parameters, once for each thing that it is visited about."""
        if not wanted:
            yield "", {}
        elif route.startswith("experiments/study/"):
            if name in JOBS:
                study = self.studies["open"]
                yield "", _key(study.pk) | {"number": _job(study, *JOBS[name])}
            elif name == "study_panel":
                yield "", _key(self.panel.pk)
            elif name in ("study_model_pilot", "study_model_transcript"):
                player = _player(study := self.studies["open"])
                number = player.pilot_id if name == "study_model_pilot" else player.pk
                yield "", _key(study.pk) | {"number": number}
            else:
                for slug, study in self.studies.items():
                    if slug != "paused" or name in DIFFER_WHEN_PAUSED:
                        yield f" ({slug})", _key(study.pk) | PARTS_OF_A_STUDY
        elif route.startswith("participants/run/"):
            run = Run.objects.filter(source=Source.LIVE, ending=Status.COMPLETED).latest("pk")
            if not Room.objects.exists():
                store_round(run, 1)
            yield "", _key(run.pk) | {"number": 1 if "rounds" in route else run.seq // 2}
        elif name == "stimuli_bank_advice_progress":
            bank = Bank.objects.get(name=BANK)
            yield "", _key(bank.pk) | {"number": advice_job(bank)}
        elif route.startswith("stimuli/bank/"):
            bank = Bank.objects.get(name=BANK)
            evaluated = evaluation_keys(bank, self.studies["open"])
            yield "", _key(bank.pk) | {"item_pk": bank.items.latest("position").pk} | evaluated
        elif route.startswith("experiments/questionnaire/"):
            question = Likert.model_validate(MOOD)
            yield "", _key(store_questionnaire(question, name="Mood").questionnaire.pk)
        elif route.startswith("llm/provider/"):
            settings = {"endpoint": "http://model.invalid/v1", "model": "never-called"}
            provider = Provider.objects.get_or_create(name="toured", defaults=settings)[0]
            if not (job := try_provider.jobs(provider).first()):
                cancel(job := try_provider.enqueue(provider, name=provider.name))
            yield "", _key(provider.pk) | {"number": job.pk}
        elif route.startswith("auth/user/"):
            yield "", _key(self.user.pk)
        elif route.startswith("auth/group/"):
            yield "", _key(self.user.groups.get_or_create(name="Lab")[0].pk)
        else:
            yield "", {"app_label": "participants"}


BASIS = {"extent": [0, 0], "study": ""}
FITTED = {"changes": {"trust": 0.3}, "parameters": {}}
STAKES = {"fit": 1, "rewards": [0, 1], "costs": [1], "schedule": "R"}
JOBS: dict[str, tuple[Kind, dict[str, Any], dict[str, Any]]] = {
    "study_bots_progress": (add_bots, {"count": 1}, {"added": 1}),
    "study_model_progress": (
        let_model_play,
        {"provider": "stand-in", "budget": 1, "afresh": False, "setup": {"count": 1}},
        {},
    ),
    **dict.fromkeys(
        ["study_rehearsal", "study_rehearsal_progress", "study_rehearsal_report"],
        (run_rehearsal, {}, {"edit": [], "shown": {"warnings": []}}),
    ),
    "study_launch_progress": (add_missing_bots, {}, {"unfinished": ["shown"]}),
    "study_report_progress": (make_report, {"source": "live", "by": []}, BASIS),
    "study_report": (make_report, {"source": "live", "by": []}, BASIS),
    "study_results_progress": (work_out_results, {"source": "live", "by": ["block"]}, BASIS),
    "study_dataset_progress": (make_dataset, {"source": "live"}, BASIS),
    "study_policy_states": (learn_states, {"pilot": "open", "source": "live"}, {}),
    "study_policy_solved": (solve_policy, {"pilot": "open", "source": "live", **STAKES}, {}),
    "study_population_progress": (fit_population, {"pilot": "open"}, FITTED),
    "study_population_fitted": (fit_population, {"pilot": "open"}, FITTED),
    "study_recordings_progress": (
        make_recordings,
        {"name": "recordings", "source": "live", "user": 1},
        {"bank": 1, "said": []},
    ),
    "study_methods_draft": (
        draft_methods,
        {"source": "live"},
        BASIS | {"method": {"markdown": ""}},
    ),
    "study_ethics_packet": (write_packet, {}, {}),
    "study_power_progress": (work_out_power, {"question": {}}, {"found": {"digest": ""}}),
    "study_power_result": (work_out_power, {"question": {}}, {"found": {"digest": ""}}),
    "study_prolific_progress": (sync_listing, {}, {"said": ""}),
}
"""The job that each of these pages is about, its arguments, and a stand-in for its result."""


def _job(study: Study, kind: Kind, arguments: dict[str, Any], result: dict[str, Any]) -> int:
    if not (job := kind.jobs(study).first()):
        takes_slug = "slug" in signature(kind.work).parameters
        named = {"slug": study.slug} if takes_slug else {"study_id": study.pk}
        job = kind.enqueue(study, **named, **arguments)
        Job.objects.filter(pk=job.pk).update(status=Job.Status.DONE, result=result)
        JobFile.objects.create(job=job, name="stand-in.html", content=b"")
    return job.pk


def _player(study: Study) -> Player:
    """One of the bots stands in for a language model."""
    pilot, _ = study.pilots.get_or_create(model="stand-in", asked_for={"count": 1}, first=0)
    run = study.runs.filter(source=Source.SIMULATED).earliest("pk")
    return Player.objects.get_or_create(run=run, pilot=pilot)[0]


def _key(pk: int | None) -> dict[str, Any]:
    return dict.fromkeys(["pk", "id", "object_id"], pk)


def _routes(
    patterns: Iterable[URLPattern | URLResolver], above: str = ""
) -> Iterator[tuple[str, str, set[str]]]:
    """Each named route, with its parameters. The others only redirect."""
    for each in patterns:
        route = f"{above}{each.pattern}"
        if isinstance(each, URLResolver):
            yield from _routes(each.url_patterns, route)
        elif each.name:
            yield each.name, route, set(each.pattern.regex.groupindex)


def _empty_caches() -> None:
    own = {app.name for app in apps.get_app_configs()} - {"unfold"}
    cached = type(lru_cache(int))
    for each in gc.get_objects():
        if type(each) is cached and each.__module__.partition(".")[0] in own:
            each.cache_clear()
