from typing import Any
from urllib.parse import urlencode

from django.contrib import admin
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, reverse
from django.views.decorators.http import require_POST
from unfold.admin import ModelAdmin
from unfold.decorators import display

from experiments.models import Study
from experiments.studies import study_file
from experiments.study_pages import render_job, study_panel, study_view
from participants import jobs, launch_pages, run_pages  # noqa: F401 (it registers its pages)
from participants.addresses import absolute
from participants.arrivals import entry_path, rehearsal_query
from participants.models import Run, Source, Status
from relylab.errors import UserError

BOTS_AT_A_CLICK = 20


class StatusFilter(admin.SimpleListFilter):
    title = parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return Status.choices

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(status=self.value()) if self.value() else queryset


class ExclusionFilter(admin.SimpleListFilter):
    title = "exclusion"
    parameter_name = "excluded"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Excluded by hand"), ("no", "Not excluded by hand")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        wanted = self.value()
        return queryset.filter(excluded_by_hand=wanted == "yes") if wanted else queryset


@admin.register(Run)
class RunAdmin(ModelAdmin):
    """What a participant did is never edited."""

    list_display = [
        *("pseudonym", "study", "source", "condition"),
        *("shown_status", "exclusion", "started_at"),
    ]
    list_filter = ["study", "source", StatusFilter, ExclusionFilter]
    list_select_related = ["study"]
    search_fields = ["pseudonym", "=recruiter_id", "=code"]
    search_help_text = "Pseudonym, recruiter's ID or completion code"
    ordering = ["-pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return Run.objects.with_status().with_exclusion()

    @display(description="status", ordering="status", label=run_pages.STATUS_COLOURS)
    def shown_status(self, run: Any) -> str:
        return str(Status(run.status).label).lower()

    @display(
        description="exclusion by hand", ordering="excluded_by_hand", label={"excluded": "danger"}
    )
    def exclusion(self, run: Any) -> str | None:
        return "excluded" if run.excluded_by_hand else None

    def get_urls(self) -> list[URLPattern]:
        return [*run_pages.routes(), *super().get_urls()]

    def change_view(self, request: HttpRequest, object_id: str, **kwargs: Any) -> HttpResponse:
        if not object_id.isdecimal():
            raise Http404
        return run_pages.overview(request, int(object_id))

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
        "link": absolute(request, entry_path(study)),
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
