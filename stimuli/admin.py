from collections.abc import Iterable
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.text import Truncator
from unfold.widgets import UnfoldAdminTextareaWidget

from core.access import permitted, require
from core.shared_admin import SharedAdmin
from stimuli import bank_pages, pages, team_pages  # noqa: F401 (it registers its tabs)
from stimuli.banks import banks_with_counts, describe_bank
from stimuli.browsing import list_items
from stimuli.forms import BankUploadForm
from stimuli.models import Bank
from stimuli.recorded import advice_records
from stimuli.uploads import tidy_uploads


@admin.register(Bank)
class BankAdmin(SharedAdmin):
    list_display = ["name", "item_count", "about", "imported_at"]
    search_fields = ["name", "description"]
    open_lookups = ["id", "name", "description", "imported_at"]
    # Studies find a bank by its name, so renaming one would break them.
    fields = ["name", "imported_at", "description"]
    readonly_fields = ["name", "imported_at"]

    def get_urls(self) -> list[URLPattern]:
        routes: list[tuple[str, Any, str]] = [
            ("upload/", pages.upload, "upload"),
            ("upload/<uuid:key>/", pages.review, "review"),
            ("<int:pk>/items/<int:item_pk>/", pages.edit_item, "item"),
        ]
        own = [
            path(route, self.admin_site.admin_view(view), name=f"stimuli_bank_{name}")
            for route, view, name in routes
        ]
        return [*own, *bank_pages.ROUTES, *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return permitted(request.user, "stimuli.view_bank", banks_with_counts())

    @admin.display(description="items", ordering="item_count")
    def item_count(self, bank: Any) -> str:
        return f"{bank.item_count:,}"

    @admin.display(description="description")
    def about(self, bank: Bank) -> str:
        return Truncator(bank.description).chars(90)

    def get_form(self, request: HttpRequest, obj: Bank | None = None, **kwargs: Any) -> Any:
        widgets = {"description": UnfoldAdminTextareaWidget({"rows": 3})}
        return super().get_form(request, obj, widgets=widgets, **kwargs)

    def change_view(self, request: HttpRequest, object_id: str, **kwargs: Any) -> Any:
        if request.method == "POST":
            require(request.user, "stimuli.change_bank", self.get_object(request, object_id))
        return super().change_view(request, object_id, **kwargs)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], **kwargs: Any
    ) -> Any:
        bank, asked = kwargs["obj"], request.GET
        context["listing"] = list_items(bank, search=asked.get("q", ""), page=asked.get("page"))
        context["records"] = advice_records(bank)
        context |= {"bank_tabs": bank_pages.tabs(request, bank), "show_history": False}
        context |= {"show_save_and_add_another": False, "show_save_and_continue": False}
        return super().render_change_form(request, context, **kwargs)

    def save_model(self, request: HttpRequest, obj: Bank, form: Any, change: bool) -> None:
        describe_bank(obj, obj.description, by=request.user)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        tidy_uploads()
        return super().changelist_view(request, extra_context)

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        """The page's own form goes on to a review. A file that is posted here is imported."""
        if request.method != "POST":
            return pages.upload(request)
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = BankUploadForm(request.POST, request.FILES, by=request.user)
        if form.is_valid() and (imported := form.save()):
            response = pages.announce(request, imported)
            for note in imported.reading.notes:
                messages.warning(request, note)
            return response
        return pages.render(request, "upload.html", title="Upload a bank", form=form, at_once=True)

    def get_deleted_objects(
        self, objs: Iterable[Bank], request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        """Counts the items, where Django would list each of thousands."""
        sizes = {bank.name: bank.items.count() for bank in objs}
        return list(sizes), {"banks": len(sizes), "items": sum(sizes.values())}, set(), []
