"""The secret key, who can get in, and Django's own checks."""

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core import checks

from core import vault
from core.accounts import has_administrator
from core.models import Secret
from operations.doctor.findings import Findings, advice, counted, fault, fault_if_public, ok

SHORTEST_KEY, SHORTEST_TOKEN, FEWEST_CHARACTERS = 32, 20, 8
MAKE_ONE = '`python -c "import secrets; print(secrets.token_urlsafe(50))"`'

# The secret key and debugging have findings of their own.
SAID_ELSEWHERE = {"security.W009", "security.W018"}
NEED_HTTPS = {"security.W004", "security.W008", "security.W012", "security.W016"}


def _is_weak(secret: str, shortest: int) -> bool:
    return len(secret) < shortest or len(set(secret)) < FEWEST_CHARACTERS


def keys() -> Findings:
    if _is_weak(settings.SECRET_KEY, SHORTEST_KEY) or settings.SECRET_KEY.startswith("django-ins"):
        yield fault_if_public(
            "The secret key could be guessed, and with it preview links could be forged.",
            f"Unset RELYLAB_SECRET_KEY, or make one with {MAKE_ONE}. Everyone must then sign in "
            "again, and enter Prolific's and Sona's tokens again.",
        )
    else:
        yield ok("The secret key is strong.")
    if settings.METRICS_TOKEN and _is_weak(settings.METRICS_TOKEN, SHORTEST_TOKEN):
        yield fault_if_public(
            "RELYLAB_METRICS_TOKEN could be guessed.", f"Make one with {MAKE_ONE}."
        )


def stored_tokens() -> Findings:
    lost = [secret for secret in Secret.objects.order_by("pk") if not vault.is_readable(secret)]
    for secret in lost:
        is_sign_in = secret.subject.startswith("auth.user:")
        anew = "use a recovery code or `relylab admin NAME`" if is_sign_in else "enter it again"
        yield fault(
            f"The {secret.name} of {_owner(secret.subject)} can't be read, since the secret key "
            "has changed.",
            f"Put back the earlier RELYLAB_SECRET_KEY or secret-key file, or {anew}.",
        )
    if not lost:
        yield ok("The secret key opens everything that was stored under it.")


def _owner(subject: str) -> str:
    label, _, pk = subject.partition(":")
    found = apps.get_model(label)._default_manager.filter(pk=pk).first()
    return f"'{getattr(found, 'study', found) or subject}'"


def debugging() -> Findings:
    if settings.DEBUG:
        yield fault_if_public(
            "Debugging is on, so an error shows the site's settings and data to whoever meets it.",
            "Unset RELYLAB_DEBUG before anyone else uses the site.",
        )
    else:
        yield ok("Debugging is off.")


def administrator() -> Findings:
    if has_administrator():
        yield ok("There is an administrator.")
    else:
        yield fault_if_public(
            "There is no administrator, so nobody can manage accounts.",
            "`relylab admin` makes one.",
        )


def second_factor() -> Findings:
    without = User.objects.filter(is_superuser=True, is_active=True, authenticator=None)
    if settings.PUBLIC_URL and not settings.REQUIRE_TWO_FACTOR and (count := without.count()):
        yield advice(
            f"A password alone lets in {counted(count, 'administrator')}.",
            "Have them turn on two-factor sign-in, from their account's menu.",
        )


def djangos_checks() -> Findings:
    is_https = settings.PUBLIC_URL.startswith("https:")
    left_out = SAID_ELSEWHERE if is_https else SAID_ELSEWHERE | NEED_HTTPS
    messages = [
        each
        for each in checks.run_checks(include_deployment_checks=True)
        if each.is_serious(checks.WARNING) and not each.is_silenced() and each.id not in left_out
    ]
    for each in messages:
        yield (fault if each.is_serious() else advice)(
            f"{each.msg} ({each.id})",
            each.hint or "Pass this on to whoever changed relylab's settings or added an app.",
        )
    if not messages:
        yield ok("Django finds nothing else to change.")
