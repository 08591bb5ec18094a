"""A job's progress page and its file. The calling view checks who may see them."""

from datetime import timedelta
from mimetypes import guess_type
from typing import Any

from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from core.headers import POLICY, STORED, written
from core.jobs.attempts import MOST_ATTEMPTS, cancel
from core.models import Job, JobFile

USUAL_WAIT = timedelta(seconds=5)


def progress_page(request: HttpRequest, job: Job, template: str, **context: Any) -> HttpResponse:
    """The page, its state as JSON for `?json`, or on POST the job's cancellation.

    `template` extends admin/jobs/progress.html.
    """
    if request.method == "POST":
        cancel(job)
        return redirect(request.path)
    state = state_of(job)
    if "json" in request.GET:
        return JsonResponse(state)
    context |= {"job": job, "state": state}
    return TemplateResponse(request, template, admin.site.each_context(request) | context)


def file_response(job: Job, *, download: bool) -> HttpResponse:
    file = get_object_or_404(JobFile, job=job)
    return HttpResponse(
        bytes(file.content),
        content_type=guess_type(file.name)[0] or "application/octet-stream",
        headers={
            "Content-Disposition": content_disposition_header(download, file.name),
            # It may quote participants, and it shares the admin's origin.
            POLICY: written(STORED),
        },
    )


def state_of(job: Job) -> dict[str, Any]:
    status, detail = ("", "") if job.finished else _in_words(job)
    percent = int(job.share * 100)
    return {"finished": job.finished, "percent": percent, "status": status, "detail": detail}


def _in_words(job: Job) -> tuple[str, str]:
    running = set(Job.objects.leased().values_list("pk", flat=True))
    if job.pk in running:
        again = f"Working again after an interruption (attempt {job.attempts} of {MOST_ATTEMPTS})."
        return again if job.attempts > 1 else "Working.", job.doing or "Starting"
    if running:
        return "Waiting for a worker.", "Another job is running."
    status = "Interrupted, and waiting for a worker." if job.attempts else "Waiting for a worker."
    if timezone.now() - job.created_at < USUAL_WAIT:
        return status, ""
    if settings.REDIS_URL:
        return (
            status,
            "Redis or the Celery worker may be down. After a minute, the server steps in.",
        )
    return status, "If this lasts, check that “relylab serve” is running."
