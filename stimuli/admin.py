from collections.abc import Iterable
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.text import Truncator
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminTextareaWidget

from stimuli.banks import banks_with_counts
from stimuli.forms import BankUploadForm
from stimuli.models import Bank

ITEMS_PER_PAGE = 25


@admin.register(Bank)
class BankAdmin(ModelAdmin):
    list_display = ["name", "item_count", "about", "imported_at"]
    search_fields = ["name", "description"]
    # Studies find a bank by its name, so renaming one would break them.
    fields = ["name", "imported_at", "description"]
    readonly_fields = ["name", "imported_at"]
    change_form_outer_after_template = "admin/stimuli/bank/items.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return banks_with_counts()

    @admin.display(description="items", ordering="item_count")
    def item_count(self, bank: Any) -> str:
        return f"{bank.item_count:,}"

    @admin.display(description="description")
    def about(self, bank: Bank) -> str:
        return Truncator(bank.description).chars(90)

    def get_form(self, request: HttpRequest, obj: Bank | None = None, **kwargs: Any) -> Any:
        widgets = {"description": UnfoldAdminTextareaWidget({"rows": 3})}
        return super().get_form(request, obj, widgets=widgets, **kwargs)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], **kwargs: Any
    ) -> Any:
        items = Paginator(kwargs["obj"].items.all(), ITEMS_PER_PAGE)
        context["page"] = items.get_page(request.GET.get("page"))
        return super().render_change_form(request, context, **kwargs)

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        """A bank is added by uploading its file."""
        if not self.has_add_permission(request):
            raise PermissionDenied
        sent = (request.POST, request.FILES) if request.method == "POST" else ()
        form = BankUploadForm(*sent, may_replace=self.has_change_permission(request))
        if form.is_valid() and (imported := form.save()):
            log = self.log_change if imported.replaced else self.log_addition
            log(request, imported.bank, str(imported))
            messages.success(request, f"{imported} {imported.reading.describe_columns()}")
            for note in imported.reading.notes:
                messages.warning(request, note)
            return redirect("admin:stimuli_bank_change", imported.bank.pk)

        context = {"title": "Upload a bank", "opts": self.opts, "form": form}
        return TemplateResponse(
            request,
            "admin/stimuli/bank/upload.html",
            self.admin_site.each_context(request) | context,
        )

    def get_deleted_objects(
        self, objs: Iterable[Bank], request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        """Counts the items, where Django would list each of thousands."""
        sizes = {bank.name: bank.items.count() for bank in objs}
        return list(sizes), {"banks": len(sizes), "items": sum(sizes.values())}, set(), []
