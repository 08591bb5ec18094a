"""Where administrators set up the site's language models."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils.decorators import method_decorator
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldBooleanWidget

from core.jobs.pages import progress_page
from core.shared_admin import GuardedAdmin
from relylab.errors import UserError
from stimuli.llm import providers
from stimuli.llm.endpoint import base_address, check_key
from stimuli.llm.jobs import try_provider
from stimuli.llm.local import NOT_INSTALLED, is_installed
from stimuli.llm.models import Provider
from stimuli.llm.trying import Tryout

TEMPLATES = "admin/llm/provider"


class ProviderForm(forms.ModelForm[Provider]):
    key = forms.CharField(
        label="API key",
        required=False,
        max_length=4000,
        widget=UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
        help_text="It is stored encrypted, and never shown again. Your own server may need none.",
    )
    remove_key = forms.BooleanField(
        label="Remove the stored key", required=False, widget=UnfoldBooleanWidget
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.has_key = bool(self.instance.pk) and providers.has_key(self.instance)
        if self.has_key:
            self.fields["key"].help_text = "One is stored. Leave this empty to keep it."
        local = " Leave it empty to run a Hugging Face model on this server."
        self.fields["endpoint"].help_text += local if is_installed() else ""

    def clean_endpoint(self) -> str:
        endpoint: str = self.cleaned_data["endpoint"]
        if not (endpoint or is_installed()):
            raise forms.ValidationError(f"Give the service's address. {NOT_INSTALLED}")
        try:
            return endpoint and base_address(endpoint)
        except UserError as error:
            raise forms.ValidationError(str(error)) from error

    def clean_key(self) -> str:
        key: str = self.cleaned_data["key"]
        has_moved = self.cleaned_data.get("endpoint") not in (None, self.instance.endpoint)
        if self.has_key and has_moved and not (key or self["remove_key"].data):
            raise forms.ValidationError(
                "The stored key is never sent to a new address. Enter it again, or remove it."
            )
        try:
            check_key(key)
        except UserError as error:
            raise forms.ValidationError(str(error)) from error
        return key


@admin.register(Provider)
@method_decorator(sensitive_post_parameters("key"), name="changeform_view")
class ProviderAdmin(GuardedAdmin):
    form = ProviderForm
    list_display = ["name", "model", "runs_at", "has_key"]
    change_form_outer_before_template = f"{TEMPLATES}/try.html"
    actions = None

    @admin.display(description="endpoint")
    def runs_at(self, provider: Provider) -> str:
        return provider.endpoint or "Runs on this server"

    @admin.display(description="key")
    def has_key(self, provider: Provider) -> str:
        return "Stored" if providers.has_key(provider) else "None"

    def has_module_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    has_view_permission = has_add_permission = has_module_permission
    has_change_permission = has_delete_permission = has_module_permission

    def get_queryset(self, request: HttpRequest) -> QuerySet[Provider]:
        return Provider.objects.all() if request.user.is_superuser else Provider.objects.none()

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        removal = ["remove_key"] if obj and providers.has_key(obj) else []
        return [
            (None, {"fields": ["name", "endpoint", "model", "key", *removal]}),
            ("Limits", {"fields": ["most_tokens", "at_once", "timeout", "cap_field"]}),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["name"] if obj else []  # frozen studies refer to it

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
            path("<int:pk>/try/", view(self.try_view), name="llm_provider_try"),
            path("<int:pk>/try/<int:number>/", view(self.watch), name="llm_provider_try_progress"),
            *super().get_urls(),
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"title": "Language models"})

    def save_model(self, request: HttpRequest, obj: Provider, form: Any, change: bool) -> None:
        key = form.cleaned_data["key"] or ("" if form.cleaned_data["remove_key"] else None)
        providers.save_provider(obj, key=key, by=request.user)

    def response_post_save_add(self, request: HttpRequest, obj: Provider) -> HttpResponse:
        return redirect("admin:llm_provider_change", obj.pk)  # where it can be tried

    response_post_save_change = response_post_save_add

    def delete_model(self, request: HttpRequest, obj: Provider) -> None:
        providers.remove_provider(obj, by=request.user)

    @method_decorator(require_POST)
    def try_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        provider = self.get_object(request, str(pk))
        job = try_provider.enqueue(provider, name=provider.name)
        return redirect("admin:llm_provider_try_progress", pk, job.pk)

    def watch(self, request: HttpRequest, pk: int, number: int) -> HttpResponse:
        provider = self.get_object(request, str(pk))
        job = get_object_or_404(try_provider.jobs(provider), pk=number)
        return progress_page(
            request,
            job,
            f"{TEMPLATES}/progress.html",
            title=f"Trying {provider}",
            provider=provider,
            tryout=Tryout(**job.result) if job.result else None,
        )
