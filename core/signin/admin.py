"""The routes. django-unfold puts them ahead of Django's, two of which they replace."""

from django.contrib import admin
from django.urls import URLPattern, path

from core.signin import account_pages, door_pages


def routes() -> list[URLPattern]:
    inside = admin.site.admin_view
    new_password = account_pages.NewPasswordPage.as_view()
    return [
        path("login/", door_pages.PasswordPage.as_view(), name="login"),
        path("login/code/", door_pages.code, name="login_code"),
        path("login/set-up/", door_pages.set_up, name="login_set_up"),
        path("password_change/", inside(new_password), name="password_change"),
        path("two-factor/", inside(account_pages.overview), name="two_factor"),
        path("two-factor/set-up/", inside(account_pages.set_up), name="two_factor_set_up"),
        path(
            "auth/user/<int:pk>/two-factor/", inside(account_pages.reset), name="two_factor_reset"
        ),
    ]


admin.site.extra_urls = routes  # type: ignore[attr-defined]
