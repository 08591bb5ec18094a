"""The admin's pages for certainty distortion. Researchers see only their own measurements."""

from collections.abc import Callable

from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from core.jobs.pages import file_response, progress_page
from core.jobs.worker import KEPT_FOR
from core.models import Job, JobQuerySet
from relylab.distortion.pairs import Judged
from relylab.errors import UserError
from stimuli.llm.distortion.forms import DistortionForm, SaveForm
from stimuli.llm.distortion.jobs import measure_distortion
from stimuli.llm.distortion.plan import USUAL_BANK_SIZE
from stimuli.llm.distortion.saving import save_pairs
from stimuli.llm.models import Inquiry
from stimuli.llm.providers import provider_names
from stimuli.llm.records import calls_response

TITLE = "Certainty distortion"
MOST_LISTED = 30
NEEDS = "stimuli.add_bank"


def start(request: HttpRequest) -> HttpResponse:
    user = _user(request)
    number = request.GET.get("like", "")[:18]
    like = get_object_or_404(_jobs(request), pk=number).arguments if number.isdecimal() else None
    form = DistortionForm(request.POST or None, request.FILES or None, by=user, like=like)
    if form.is_valid():
        job = measure_distortion.enqueue(user, user_id=user.pk, **form.arguments)
        return redirect("distortion_progress", job.pk)
    context = {"title": TITLE, "form": form, "has_models": bool(provider_names())}
    context |= {"jobs": _jobs(request)[:MOST_LISTED], "days_kept": KEPT_FOR.days}
    page = admin.site.each_context(request) | context
    return TemplateResponse(request, "admin/distortion/start.html", page)


def progress(request: HttpRequest, number: int) -> HttpResponse:
    job = get_object_or_404(_jobs(request), pk=number)
    return progress_page(request, job, "admin/distortion/job.html", title=TITLE, form=SaveForm())


@require_POST
def again(request: HttpRequest, number: int) -> HttpResponse:
    stopped = get_object_or_404(_jobs(request), pk=number)
    job = measure_distortion.enqueue(_user(request), **stopped.arguments | {"afresh": False})
    return redirect("distortion_progress", job.pk)


def report(request: HttpRequest, number: int) -> HttpResponse:
    return file_response(_done(request, number), download="download" in request.GET)


def calls(request: HttpRequest, number: int) -> HttpResponseBase:
    inquiries = Inquiry.objects.filter(job=_done(request, number)).order_by("pk")
    return calls_response(inquiries, by=request.user, subject=_user(request))


@require_POST
def save(request: HttpRequest, number: int) -> HttpResponse:
    judged = Judged(**_done(request, number).result["to_rate"])
    try:
        saved = save_pairs(judged, request.POST.get("name", ""), USUAL_BANK_SIZE, by=request.user)
    except UserError as error:
        messages.error(request, str(error))
        return redirect("distortion_progress", number)
    onward = "For people to rate them, start a study from “How sure a text sounds”, on this bank."
    messages.success(request, f"{saved} {onward}")
    return redirect("admin:stimuli_bank_change", saved.bank.pk)


def _user(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def _jobs(request: HttpRequest) -> JobQuerySet:
    return measure_distortion.jobs(_user(request))


def _done(request: HttpRequest, number: int) -> Job:
    return get_object_or_404(_jobs(request), pk=number, status=Job.Status.DONE)


def _route(route: str, view: Callable[..., HttpResponseBase]) -> URLPattern:
    guarded = permission_required(NEEDS, raise_exception=True)(view)
    return path(route, admin.site.admin_view(guarded), name=f"distortion_{view.__name__}")


urlpatterns = [
    _route("", start),
    _route("<int:number>/", progress),
    _route("<int:number>/again/", again),
    _route("<int:number>/report/", report),
    _route("<int:number>/calls/", calls),
    _route("<int:number>/save/", save),
]
