from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_GET

from experiments.models import Study
from experiments.paradigms.base import InvalidAction
from experiments.versions import design_of
from participants.admission import handover
from participants.languages import browser_language
from participants.models import Run
from participants.pages import page
from participants.protocol import PRIVATE_HEADERS


@xframe_options_exempt
@require_GET
def to_survey(request: HttpRequest, token: str) -> HttpResponse:
    if (run := Run.objects.filter(token=token).first()) is None:
        return page("no_run", None, status=404, language=browser_language(request))
    return _send_to(handover.survey_address(run, timezone.now()) or run.get_absolute_url())


@xframe_options_exempt
@require_GET
def from_survey(request: HttpRequest, slug: str) -> HttpResponse:
    """It changes the run on a GET, since a redirect is all that a survey can do."""
    ticket, code = request.GET.get("ticket", ""), request.GET.get("code", "")
    try:
        return _send_to(handover.come_back(slug, ticket, code, timezone.now()).get_absolute_url())
    except (handover.Spent, InvalidAction):
        version = Study.objects.filter(slug=slug).values_list("version", flat=True).first()
        design = design_of(version) if version else None
        return page("not_back", design, status=403, language=browser_language(request))


def _send_to(address: str) -> HttpResponse:
    return HttpResponseRedirect(address, status=303, headers=PRIVATE_HEADERS)
