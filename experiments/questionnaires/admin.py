"""The library's pages in the admin."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.text import Truncator

from core import audit, history_pages
from core.access import may, require
from core.shared_admin import SharedAdmin
from core.team_pages import team_page
from experiments import study_pages
from experiments.models import Questionnaire, Study
from experiments.questionnaires.forms import CreditForm, FromStudyForm, ImportForm
from experiments.questionnaires.library import ADD, CHANGE, Stored, credit_questionnaire
from relylab.errors import UserError

TEMPLATES = "admin/experiments/questionnaire"
ROUTE = "experiments_questionnaire"
TABS = {"Statements": "change", "Team": "team", "History": "history"}


@admin.register(Questionnaire)
class QuestionnaireAdmin(SharedAdmin):
    list_display = ["name", "holds", "credit", "saved_at"]
    search_fields = ["name", "source"]
    open_lookups = ["id", "name", "source", "saved_at"]
    actions = None

    @admin.display(description="holds")
    def holds(self, questionnaire: Questionnaire) -> str:
        return questionnaire.summary

    @admin.display(description="source")
    def credit(self, questionnaire: Questionnaire) -> str:
        return Truncator(questionnaire.source).chars(70)

    def permission(self, verb: str) -> str:
        return ADD if verb == "add" else super().permission(verb)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(ADD)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.team_view)
        return [path("<int:pk>/team/", view, name=f"{ROUTE}_team"), *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"title": "Questionnaires"} | (extra_context or {}))

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        sent = (request.POST, request.FILES) if request.method == "POST" else ()
        form = ImportForm(*sent, by=request.user)
        if form.is_valid() and (stored := form.save()):
            return _announce(request, stored)
        title = "Import a questionnaire"
        return _render(request, f"{TEMPLATES}/import.html", None, title=title, form=form)

    def change_view(self, request: HttpRequest, object_id: str, **kwargs: Any) -> HttpResponse:
        found = self.get_object(request, object_id)
        if request.method == "POST":
            require(request.user, CHANGE, found)
        form = CreditForm(request.POST or None, initial=vars(found))
        if form.is_valid():
            credit_questionnaire(found, **form.cleaned_data, by=request.user)
            messages.success(request, "Saved. Studies keep the copy that they have.")
            return redirect(request.path)
        return _render(
            request,
            f"{TEMPLATES}/statements.html",
            found,
            title=found.name,
            question=found.likert,
            statements=list(found.likert.statements.items()),
            form=form if may(request.user, CHANGE, found) else None,
            can_delete=self.has_delete_permission(request, found),
        )

    def team_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        return team_page(request, self.get_object(request, str(pk)), _render)

    def history_view(self, request: HttpRequest, object_id: str, **kwargs: Any) -> HttpResponse:
        found = self.get_object(request, object_id)
        context = history_pages.history_context(request, audit.history(found))
        return _render(request, history_pages.TEMPLATE, found, **context)


@study_pages.study_view("build_keep", needs="experiments.change_study", route="build/keep")
def keep(request: HttpRequest, study: Study) -> HttpResponse:
    if not request.user.has_perm(ADD):
        raise PermissionDenied
    try:
        form = FromStudyForm(request.POST or None, study, by=request.user)
    except UserError as error:
        messages.error(request, f"{error.message} Mend that first.")
        return redirect("admin:study_build", study.pk)
    if form.is_valid() and (stored := form.save()):
        return _announce(request, stored)
    title = "Save a question in the library"
    return study_pages.render(request, f"{TEMPLATES}/keep.html", study, title=title, form=form)


def _announce(request: HttpRequest, stored: Stored) -> HttpResponse:
    messages.success(request, str(stored))
    for note in stored.notes:
        messages.warning(request, note)
    return redirect(f"admin:{ROUTE}_change", stored.questionnaire.pk)


def _render(
    request: HttpRequest, template: str, found: Questionnaire | None, **context: Any
) -> HttpResponse:
    tabs = [
        {"title": title, "address": address, "current": request.path == address}
        for title, name in (TABS.items() if found else ())
        for address in [reverse(f"admin:{ROUTE}_{name}", args=[found and found.pk])]
    ]
    about = {"opts": Questionnaire._meta, "original": found, "questionnaire_tabs": tabs}
    return TemplateResponse(request, template, admin.site.each_context(request) | about | context)
