from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern
from unfold.admin import ModelAdmin
from unfold.decorators import display

from participants import launch_pages, preview_pages, run_pages  # noqa: F401 (they register pages)
from participants.models import Run, Status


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
