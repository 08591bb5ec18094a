import time

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from core import vault
from participants.prolific import webhooks
from participants.prolific.jobs import catch_up
from participants.prolific.models import HOOK_SECRET, Listing
from relylab.errors import UserError

LARGEST_BODY = 64_000


@csrf_exempt
@require_POST
def hook(request: HttpRequest, key: str) -> HttpResponse:
    """It calls nobody, so Prolific has its answer at once."""
    try:
        listing = Listing.objects.select_related("study").get(hook_key=key)
        secret = vault.reveal(listing.study, HOOK_SECRET)
    except (Listing.DoesNotExist, UserError):
        return HttpResponse(status=404)
    if len(body := request.read(LARGEST_BODY + 1)) > LARGEST_BODY:
        return HttpResponse(status=413)
    if not webhooks.is_authentic(secret, request.headers, body, time.time()):
        return HttpResponse(status=403)
    if webhooks.note(listing, request.headers.get("X-Event-ID", ""), body):
        catch_up.enqueue(listing.study, study_id=listing.study_id)
    return HttpResponse()
