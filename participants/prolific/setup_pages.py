"""The owner's pages for joining a study to Prolific."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.debug import sensitive_post_parameters

from core import audit, vault
from core.access import MANAGE_TEAM
from core.addresses import absolute
from experiments.models import Study
from experiments.study_pages import render, study_view
from participants.prolific import cautions, drafts, jobs, listings, webhooks
from participants.prolific.forms import AttachForm, DraftForm, TokenForm, WebhookForm
from participants.prolific.models import TOKEN, Draft, Listing
from participants.prolific.pages import TEMPLATES, back, posted, telling, watch
from participants.prolific.sync import listing_of
from relylab.errors import UserError


@study_view("prolific_token", needs=MANAGE_TEAM, route="recruit/listing/token")
@sensitive_post_parameters()
def token(request: HttpRequest, study: Study) -> HttpResponse:
    if request.POST.get("do") == "forget":
        listings.forget_token(study, by=request.user)
        return back(
            request, study, "The token is removed. It works on Prolific until you revoke it."
        )
    form = TokenForm(posted(request))
    if form.is_valid():
        try:
            checked = listings.keep_token(study, form.cleaned_data["token"], by=request.user)
        except UserError as error:
            form.add_error("token", error.message)
        else:
            if not checked:
                messages.warning(request, "Prolific didn't answer, so the token wasn't checked.")
            return back(request, study, "The token is stored.")
    context = {"title": "Prolific token", "form": form, "has_token": vault.has(study, TOKEN)}
    return render(request, f"{TEMPLATES}/token.html", study, **context)


@study_view("prolific_draft", needs=MANAGE_TEAM, route="recruit/listing/draft")
@telling
def draft(request: HttpRequest, study: Study) -> HttpResponse:
    listings.refuse_if_listed(study)
    vault.reveal(study, TOKEN)
    doing, site_url = request.POST.get("do"), absolute(request, "")
    if doing == "again":
        drafts.allow_another_draft(study, by=request.user)
        return redirect(request.path)
    earlier = Draft.objects.filter(study=study).first()
    if earlier and earlier.sent:
        if request.method == "POST":
            return watch(study, jobs.make_draft.enqueue(study, study_id=study.pk))
        return back(request, study)

    initial = {"name": study.title, "places": cautions.design_for(study).participants}
    form = DraftForm(
        posted(request), initial=DraftForm.initial_from(earlier.terms) if earlier else initial
    )
    underpaid: list[str] = []
    if form.is_valid():
        terms = form.terms()
        underpaid += cautions.about_pay(terms.reward, terms.minutes, terms.currency)
        if not underpaid or form.cleaned_data["anyway"]:
            drafts.ask_for_draft(study, terms, site_url, by=request.user)
            return watch(study, jobs.make_draft.enqueue(study, study_id=study.pk))
    return render(
        request,
        f"{TEMPLATES}/draft.html",
        study,
        title="Create a draft on Prolific",
        form=form,
        underpaid=underpaid,
        cautions=[
            *cautions.about_address(site_url),
            *cautions.about_status(study, Listing.Status.UNPUBLISHED),
        ],
    )


@study_view("prolific_attach", needs=MANAGE_TEAM, route="recruit/listing/attach")
@telling
def attach(request: HttpRequest, study: Study) -> HttpResponse:
    if request.POST.get("do") == "detach":
        listings.detach(study, by=request.user)
        return back(request, study, "Detached. Nothing was changed on Prolific.")
    listings.refuse_if_listed(study)
    form = AttachForm(posted(request))
    if form.is_valid():
        given = form.cleaned_data
        try:
            listings.attach(study, given["address"], given["currency"], by=request.user)
        except UserError as error:
            form.add_error("address", error.message)
        else:
            return watch(study, jobs.sync_listing.enqueue(study, study_id=study.pk))
    title = "Attach a study from Prolific"
    return render(request, f"{TEMPLATES}/attach.html", study, title=title, form=form)


@study_view("prolific_webhooks", needs=MANAGE_TEAM, route="recruit/listing/webhooks")
@sensitive_post_parameters()
@telling
def hooks(request: HttpRequest, study: Study) -> HttpResponse:
    listing, site_url = listing_of(study), absolute(request, "")
    if request.POST.get("do") == "off":
        audit.record(request.user, audit.EDIT, study, "Asked Prolific to stop its webhooks.")
        return watch(study, jobs.unsubscribe.enqueue(study, study_id=study.pk))
    form = WebhookForm(posted(request), initial={"workspace": listing.workspace})
    is_public = cautions.is_public(site_url)
    if is_public and form.is_valid():
        webhooks.ask_to_subscribe(study, form.cleaned_data["secret"], by=request.user)
        where = {"workspace": form.cleaned_data["workspace"], "site_url": site_url}
        return watch(study, jobs.subscribe.enqueue(study, study_id=study.pk, **where))
    context = {"form": form, "listing": listing, "is_public": is_public, "site_url": site_url}
    return render(request, f"{TEMPLATES}/webhooks.html", study, title="Webhooks", **context)
