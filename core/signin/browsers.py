"""A browser that has signed in to an account has its own allowance, out of strangers' reach."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare, salted_hmac

COOKIE = "familiar"
REMEMBERED_FOR = timedelta(days=180)


def remember(response: HttpResponse, user: User) -> HttpResponse:
    response.set_cookie(
        COOKIE,
        _mark(user),
        max_age=REMEMBERED_FOR,
        path=settings.SESSION_COOKIE_PATH,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def is_familiar(request: HttpRequest, name: str) -> bool:
    user = User.objects.filter(username=name).first() or User()
    matches = constant_time_compare(request.COOKIES.get(COOKIE, ""), _mark(user))
    return matches and user.pk is not None


def _mark(user: User) -> str:
    """It lets nobody in, and lapses with the password."""
    secret = f"{user.pk} {user.password}"
    return salted_hmac("relylab.familiar", secret, algorithm="sha256").hexdigest()
