"""From a right password to a session. Nobody is logged in until their last step is done."""

from datetime import timedelta
from urllib.parse import urlencode

from django.conf import settings
from django.contrib.auth import login, logout
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme

from core.signin import browsers, two_factor

HALFWAY = "halfway"
PATIENCE = timedelta(minutes=15)  # long enough to install an app


def after_password(request: HttpRequest, user: User, then: str) -> HttpResponse:
    """Let them in and on to `then`, or send them to their second step."""
    with two_factor.held(user) as on:
        if not (on or settings.REQUIRE_TWO_FACTOR):
            return browsers.remember(HttpResponseRedirect(then), let_in(request, user))
    logout(request)
    request.session[HALFWAY] = {
        "user": user.pk,
        "password": user.get_session_auth_hash(),
        "until": (timezone.now() + PATIENCE).timestamp(),
    }
    return go_to("admin:login_code", then)


def halfway_user(request: HttpRequest) -> User | None:
    """Whoever has lately given a password here that would still do."""
    noted = request.session.get(HALFWAY)
    if not noted or noted["until"] < timezone.now().timestamp():
        return None
    user = User.objects.filter(pk=noted["user"], is_active=True, is_staff=True).first()
    return user if user and user.get_session_auth_hash() == noted["password"] else None


def let_in(request: HttpRequest, user: User) -> User:
    request.session.pop(HALFWAY, None)
    login(request, user)
    request.session.save()  # now, so that turning two-factor sign-in on finds it and ends it
    return user


def go_to(step: str, then: str) -> HttpResponse:
    # `then` may hold an invitation's key. So it stays out of the session, which is stored, and
    # keeps its slashes, by which logs know to leave it out.
    return HttpResponseRedirect(f"{reverse(step)}?{urlencode({'next': then}, safe='/')}")


def destination(request: HttpRequest) -> str:
    then = request.GET.get("next", "")
    ours = url_has_allowed_host_and_scheme(then, request.get_host(), request.is_secure())
    return then if ours else reverse("admin:index")
