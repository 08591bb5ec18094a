"""Prolific's panel on the Recruit tab, and the pages that run a listing."""

from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from core import audit, vault
from core.access import MANAGE_TEAM, may, require
from core.models import Job, subject_name
from experiments.models import Study
from experiments.study_pages import StudyView, render, render_job, study_panel, study_view
from participants.panel.links import has_panel
from participants.prolific import cautions, jobs, listings, oddities
from participants.prolific.costs import Cost
from participants.prolific.models import TOKEN, Draft, Listing
from participants.prolific.sync import listing_of
from relylab.errors import UserError

TEMPLATES = "admin/participants/prolific"
EDIT = "experiments.change_study"
JOB_TITLES = {
    jobs.make_draft.name: "Creating the draft",
    jobs.sync_listing.name: "Syncing with Prolific",
    jobs.subscribe.name: "Setting up webhooks",
    jobs.unsubscribe.name: "Turning webhooks off",
}


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def back(request: HttpRequest, study: Study, message: str = "") -> HttpResponse:
    if message:
        messages.success(request, message)
    return redirect(reverse("admin:study_recruit", args=[study.pk]))


def watch(study: Study, job: Job) -> HttpResponse:
    return redirect("admin:study_prolific_progress", study.pk, job.pk)


def telling(view: StudyView) -> StudyView:
    """A `UserError` leads back to the Recruit tab, which shows it."""

    @wraps(view)
    def told(request: HttpRequest, study: Study) -> HttpResponseBase:
        try:
            return view(request, study)
        except UserError as error:
            messages.error(request, error.message)
            return back(request, study)

    return told


def _may_use_prolific(study: Study) -> bool:
    """Nobody from there could enter a panel of experts, but a listing must stay within reach."""
    return not has_panel(study) or Listing.objects.filter(study=study).exists()


@study_panel(
    f"{TEMPLATES}/panel.html",
    needs="experiments.view_study",
    on="recruit",
    only_if=_may_use_prolific,
)
def panel(request: HttpRequest, study: Study) -> dict[str, Any]:
    shared = {
        "has_token": vault.has(study, TOKEN),
        "is_owner": may(request.user, MANAGE_TEAM, study),
        "is_editor": may(request.user, EDIT, study),
    }
    if listing := Listing.objects.filter(study=study).first():
        sees_runs = may(request.user, "participants.view_run", study)
        return shared | _about(study, listing) | {"sees_runs": sees_runs}
    return shared | {
        "in_doubt": Draft.objects.filter(study=study, sent=True).first(),
        "making": jobs.make_draft.jobs(study).unfinished().first(),
    }


@study_view("prolific_publish", needs=MANAGE_TEAM, route="recruit/listing/publish")
@telling
def publish(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        listing = listings.publish(study, agreed=request.POST.get("agreed", ""), by=request.user)
        return back(request, study, _standing(listing))
    listing = listings.as_it_is_now(study)
    if listing.status != Listing.Status.UNPUBLISHED:
        return back(request, study, _standing(listing))
    about = _about(study, listing) | {"has_bonus": cautions.design_for(study).bonus is not None}
    return render(request, f"{TEMPLATES}/publish.html", study, title="Publish on Prolific", **about)


@study_view("prolific_status", needs=EDIT, route="recruit/listing/status")
@telling
def status(request: HttpRequest, study: Study) -> HttpResponse:
    """Any editor can pause. Resuming spends money and stopping is final, so they need an owner."""
    verb = request.POST.get("change")
    if verb != "pause":
        require(request.user, MANAGE_TEAM, study)
    if verb in ("pause", "resume", "stop"):
        return back(request, study, _standing(listings.change(study, verb, by=request.user)))
    context = {"title": "Stop the study on Prolific", "listing": listing_of(study)}
    return render(request, f"{TEMPLATES}/stop.html", study, **context)


@study_view("prolific_sync", needs=EDIT, route="recruit/listing/sync")
@require_POST
def sync(request: HttpRequest, study: Study) -> HttpResponse:
    audit.record(request.user, audit.LAUNCH, study, "Asked for a sync with Prolific.")
    return watch(study, jobs.sync_listing.enqueue(study, study_id=study.pk))


@study_view("prolific_progress", needs=EDIT, route="recruit/listing/jobs/<int:number>")
def progress(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=number, subject=subject_name(study), kind__in=JOB_TITLES)
    if job.status == Job.Status.DONE and "json" not in request.GET:
        return back(request, study, job.result["said"])
    template = f"{TEMPLATES}/progress.html"
    return render_job(request, job, template, study, title=JOB_TITLES[job.kind])


def _standing(listing: Listing) -> str:
    return f"On Prolific, the study's status is now: {listing.get_status_display().lower()}."


def _about(study: Study, listing: Listing) -> dict[str, Any]:
    return {
        "listing": listing,
        "cost": Cost.of(listing),
        "cautions": list(cautions.about_listing(study, listing)),
        "oddities": oddities.counted(listing),
        "tally": listing.tally(),
        "its_page": f"{settings.PROLIFIC_APP}/researcher/studies/{listing.prolific_id}",
        "can_detach": listings.can_detach(listing),
    }
