from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST
from unfold.admin import ModelAdmin
from unfold.decorators import display

from core.fields import to_json
from experiments.engine import Progress
from experiments.models import Study
from experiments.studies import study_file
from experiments.study_pages import render_job, study_panel, study_view
from experiments.versions import design_of
from participants import jobs
from participants.arrivals import entry_path, rehearsal_query
from participants.models import Run, Source, Status
from participants.playing import completion_code
from relylab.errors import UserError

BOTS_AT_A_CLICK = 20
STATUS_COLOURS = {"completed": "success", "active": "info", "expired": "warning"}


class StatusFilter(admin.SimpleListFilter):
    title = parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return Status.choices

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(status=self.value()) if self.value() else queryset


@admin.register(Run)
class RunAdmin(ModelAdmin):
    """For looking only: what a participant did is never edited."""

    list_display = ["pseudonym", "study", "source", "condition", "shown_status", "started_at"]
    list_filter = ["study", "source", StatusFilter]
    list_select_related = ["study"]
    search_fields = ["pseudonym", "=recruiter_id", "=code"]
    search_help_text = "Pseudonym, recruiter's ID or completion code"
    ordering = ["-pk"]
    fields = [
        *("study", "version", "source", "condition", "standing", "points"),
        *("recruiter", "recruiter_id", "completion_code", "started_at", "last_seen_at"),
    ]
    view_on_site = False
    change_form_outer_after_template = "admin/participants/run/events.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return Run.objects.with_status()

    @display(description="status", ordering="status", label=STATUS_COLOURS)
    def shown_status(self, run: Any) -> str:
        return str(Status(run.status).label).lower()

    @display(description="status")
    def standing(self, run: Run) -> str:
        return f"{self.shown_status(run)}{', came back after expiring' if run.late else ''}"

    def completion_code(self, run: Run) -> str:
        return completion_code(design_of(run.version_id), run.ending, run.source, run.code) or "-"

    def points(self, run: Run) -> str:
        return str(Progress.model_validate(run.progress).points)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], **kwargs: Any
    ) -> Any:
        run = kwargs["obj"]
        events = run.events.order_by("seq").defer("screen")
        context["events"] = [(event, to_json(event.action)) for event in events]
        # The link lets its holder answer as this participant.
        if request.user.has_perm("experiments.change_study"):
            context["run_link"] = _absolute(request, run.get_absolute_url())
        return super().render_change_form(request, context, **kwargs)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Run | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Run | None = None) -> bool:
        return False


@study_panel("admin/participants/recruiting.html", needs="experiments.view_study")
def recruiting(request: HttpRequest, study: Study) -> dict[str, Any]:
    try:
        conditions = study_file(study).design.conditions
    except UserError:  # the study's own page lists the problems
        conditions = []
    preview = reverse("admin:study_preview", args=[study.pk])
    return {
        "link": _absolute(request, entry_path(study)),
        "previews": [
            (each.name, f"{preview}?{urlencode({'condition': each.name})}") for each in conditions
        ],
        "bots": BOTS_AT_A_CLICK,
        "bots_job": jobs.add_bots.jobs(study).unfinished().first(),
    }


@study_view("preview", needs="experiments.view_study")
def preview(request: HttpRequest, study: Study) -> HttpResponse:
    query = rehearsal_query(study, Source.PREVIEW, condition=request.GET.get("condition"))
    return redirect(f"{reverse('landing', args=[study.slug])}?{query}")


@study_view("bots", needs="experiments.change_study")
@require_POST
def add_bots(request: HttpRequest, study: Study) -> HttpResponse:
    job = jobs.add_bots.enqueue(study, slug=study.slug, count=BOTS_AT_A_CLICK)
    return redirect("admin:study_bots_progress", study.pk, job.pk)


@study_view("bots_progress", needs="experiments.change_study", route="bots/<int:number>")
def bots_progress(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    job = get_object_or_404(jobs.add_bots.jobs(study), pk=number)
    return render_job(request, job, "admin/participants/bots_progress.html", study, title="Bots")


def _absolute(request: HttpRequest, path: str) -> str:
    """Not through `build_absolute_uri`, which would escape a recruiter's placeholders."""
    return (settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")) + path
