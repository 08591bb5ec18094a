"""What an administrator can see of the whole site."""

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from operations.doctor.findings import Level, verdict
from operations.metrics import CONTENT_TYPE, exposition


@never_cache
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    # The token comes first, since it needs no database.
    if _has_token(request) or _is_administrator(request):
        return HttpResponse(exposition(), CONTENT_TYPE)
    text = "Sign in as an administrator, or send RELYLAB_METRICS_TOKEN as a bearer token.\n"
    if request.user.is_authenticated:
        return HttpResponse(text, "text/plain", status=403)
    return HttpResponse(text, "text/plain", status=401, headers={"WWW-Authenticate": "Bearer"})


@require_safe
def site_health(request: HttpRequest) -> HttpResponse:
    if not _is_administrator(request):
        raise PermissionDenied
    from operations.doctor.examination import examine  # Celery and Redis are slow to import

    outcomes = sorted(examine({}), key=lambda each: list(Level).index(each.level))
    context = {"title": "Site health", "outcomes": outcomes, "verdict": verdict(outcomes)}
    template = "admin/operations/health.html"
    return TemplateResponse(request, template, admin.site.each_context(request) | context)


def _has_token(request: HttpRequest) -> bool:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    is_ours = constant_time_compare(token.strip(), settings.METRICS_TOKEN)
    return bool(settings.METRICS_TOKEN) and scheme.lower() == "bearer" and is_ours


def _is_administrator(request: HttpRequest) -> bool:
    return admin.site.has_permission(request) and request.user.is_superuser
