"""A model's runs in the admin: ask for them, watch, and read what was found and said."""

from typing import Any

from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from core import audit
from core.models import Job
from experiments.models import Study
from experiments.study_pages import render, render_job, study_view
from participants.model_player.forms import PlayForm
from participants.model_player.jobs import let_model_play
from participants.model_player.models import Player
from participants.model_player.pilots import check_playable
from participants.model_player.summary import summary_of
from participants.model_player.transcripts import screens_of
from participants.models import Run, Source
from participants.run_panels import run_panel
from relylab.errors import UserError
from stimuli.llm.providers import provider_names

TO_PLAY, TO_LOOK = "experiments.change_study", "participants.view_run"
TEMPLATES = "admin/participants/model_player"
SCREENS_ON_A_PAGE = 50
PILOTS_LISTED = 20


@study_view("model_play", needs=TO_PLAY, route="model-runs")
def play(request: HttpRequest, study: Study) -> HttpResponse:
    pilots = study.pilots.annotate(runs=Count("players")).filter(runs__gt=0).order_by("-pk")
    context: dict[str, Any] = {
        "title": "Let a model play",
        "pilots": pilots[:PILOTS_LISTED],
        "under_way": let_model_play.jobs(study).unfinished().first(),
    }
    try:
        check_playable(study)
    except UserError as error:
        context["problems"] = error.problems or [error.message]
    else:
        form = PlayForm(request.POST if request.method == "POST" else None)
        if form.is_valid():
            return _start(request, study, form.arguments())
        context["form"] = form if provider_names() else None
    return render(request, f"{TEMPLATES}/play.html", study, **context)


@study_view("model_progress", needs=TO_PLAY, route="model-runs/jobs/<int:number>")
def progress(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    job = get_object_or_404(let_model_play.jobs(study), pk=number)
    if job.finished and request.method == "POST" and "again" in request.POST:
        arguments = {name: value for name, value in job.arguments.items() if name != "slug"}
        return _start(request, study, arguments)
    played = study.pilots.filter(job=job, players__isnull=False).first()
    if played and job.status == Job.Status.DONE and "json" not in request.GET:
        return redirect("admin:study_model_pilot", study.pk, played.pk)
    template = f"{TEMPLATES}/progress.html"
    return render_job(request, job, template, study, title="A model plays", pilot=played)


@study_view("model_pilot", needs=TO_LOOK, route="model-runs/<int:number>")
def pilot(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    found = get_object_or_404(study.pilots, pk=number)
    summary = summary_of(found)
    ids = dict(found.players.values_list("run__pseudonym", "pk"))
    runs = [run | {"pk": ids.get(run["participant"])} for run in summary["runs"]]
    context = {"title": f"Played by {found.model}", "pilot": found, "runs": runs}
    context["has_trials"] = any(run["trials"] for run in runs)
    return render(request, f"{TEMPLATES}/pilot.html", study, summary=summary, **context)


@study_view("model_transcript", needs=TO_LOOK, route="model-runs/transcripts/<int:number>")
def transcript(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    players = Player.objects.select_related("run", "pilot").filter(run__study=study)
    player = get_object_or_404(players, pk=number)
    screens = Paginator(range(player.run.seq + 1), SCREENS_ON_A_PAGE)
    page = screens.get_page(request.GET.get("page"))
    exchanges = player.exchanges.filter(seq__in=page.object_list).order_by("pk")
    context = {"player": player, "page": page, "screens": list(screens_of(exchanges))}
    title = f"Transcript of {player.run}"
    return render(request, f"{TEMPLATES}/transcript.html", study, title=title, **context)


@run_panel(f"{TEMPLATES}/run_panel.html", needs=TO_LOOK)
def played_by(request: HttpRequest, run: Run) -> dict[str, Any]:
    if run.source != Source.SIMULATED:
        return {}
    return {"player": Player.objects.select_related("pilot").filter(run=run).first()}


@transaction.atomic
def _start(request: HttpRequest, study: Study, arguments: dict[str, Any]) -> HttpResponse:
    job = let_model_play.enqueue(study, slug=study.slug, **arguments)
    asked = f"Asked {arguments['provider']} to play the study. Runs: {arguments['setup']['count']}."
    audit.record(request.user, audit.EDIT, study, asked)
    return redirect("admin:study_model_progress", study.pk, job.pk)
