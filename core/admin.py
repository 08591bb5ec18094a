"""Django's pages for users and groups, in the admin's own look."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth
from django.contrib.auth.models import Group, Permission, User
from django.db.models import QuerySet
from django.forms import ModelForm, ModelMultipleChoiceField, Widget
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from unfold import forms
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from core.accounts import delete_account, make_researcher

# Django's other permissions are on tables that no page shows.
RIGHTS = {
    "add_study": "Start studies of their own",
    "add_bank": "Upload banks of their own",
    "view_study": "See every study",
    "view_run": "See and export every study's results",
    "view_recruiter_ids": "See recruiters' IDs in every study",
    "change_study": "Edit, open and close every study",
    "delete_study": "Delete any unused draft",
    "view_bank": "See and use every bank",
    "change_bank": "Edit and replace every bank",
    "delete_bank": "Delete any bank",
    "view_questionnaire": "See and use every questionnaire",
    "change_questionnaire": "Replace every questionnaire",
    "delete_questionnaire": "Delete any questionnaire",
    "change_membership": "Decide who is in any team that they can see",
    "view_deed": "Read the whole site's history",
}

admin.site.unregister([User, Group])


class RightsField(ModelMultipleChoiceField[Permission]):
    """Offers `RIGHTS` and whatever else is held already, but takes any permission."""

    def __init__(self, held: Any) -> None:
        super().__init__(
            Permission.objects.all(),
            label="Rights beyond their teams",
            required=False,
            widget=UnfoldAdminCheckboxSelectMultipleWidget,
            help_text="Most people need only the first two. "
            "To share one study or bank, invite them from its Team tab.",
        )
        known = {each.codename: each.pk for each in Permission.objects.filter(codename__in=RIGHTS)}
        others = [(each.pk, each.name) for each in held if each.codename not in RIGHTS]
        self.widget.choices = [*((known[name], text) for name, text in RIGHTS.items()), *others]


class PasswordLink(Widget):
    """In place of Django's account of the password's hash."""

    read_only = True

    def render(self, *args: Any, **kwargs: Any) -> SafeString:
        return SafeString('<a class="underline" href="../password/">Set a new password</a>')


class ResearcherForm(forms.UserChangeForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password"].widget, self.fields["password"].help_text = PasswordLink(), ""
        if "user_permissions" not in self.fields:  # someone who may only look
            return
        self.fields["user_permissions"] = RightsField(self.initial.get("user_permissions", []))
        wording = {
            "is_active": ("Active", "Turn it off when they leave. Their studies and history stay."),
            "is_staff": ("Can sign in", ""),
            "is_superuser": ("Administrator", "Can do everything, and manages these accounts."),
        }
        for name, (label, help_text) in wording.items():
            self.fields[name].label, self.fields[name].help_text = label, help_text


class GroupForm(ModelForm[Group]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "permissions" in self.fields:
            self.fields["permissions"] = RightsField(self.initial.get("permissions", []))


@admin.register(User)
class UserAdmin(auth.UserAdmin[User], ModelAdmin):
    form = ResearcherForm
    add_form = forms.UserCreationForm
    change_password_form = forms.AdminPasswordChangeForm
    list_display = ["username", "email", "first_name", "last_name", "is_staff", "has_two_factor"]
    list_select_related = ["authenticator"]
    readonly_fields = ["second_factor"]
    fieldsets = [
        (
            None,
            {
                "fields": [
                    "username",
                    "password",
                    "second_factor",
                    "first_name",
                    "last_name",
                    "email",
                ]
            },
        ),
        ("Rights", {"fields": ["is_active", "is_staff", "is_superuser", "user_permissions"]}),
        (
            "Groups and dates",
            {"fields": ["groups", "last_login", "date_joined"], "classes": ["collapse"]},
        ),
    ]

    @admin.display(description="Two-factor", boolean=True)
    def has_two_factor(self, user: User) -> bool:
        return hasattr(user, "authenticator")

    @admin.display(description="Two-factor sign-in")
    def second_factor(self, user: User) -> str:
        if not self.has_two_factor(user):
            return "Off"
        reset = reverse("admin:two_factor_reset", args=[user.pk])
        return format_html('On. <a class="underline" href="{}">Reset it</a>', reset)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if not change:  # participants have no accounts, so every new one is a researcher's
            make_researcher(obj)

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        delete_account(obj, by=request.user)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            delete_account(user, by=request.user)


@admin.register(Group)
class GroupAdmin(auth.GroupAdmin, ModelAdmin):
    form = GroupForm
