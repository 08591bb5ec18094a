"""The Recruit tab's first panel, and the page for Prolific's signed links."""

from typing import Any, NamedTuple

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from core.access import SEE_IDS, may
from core.addresses import absolute
from experiments.models import Study
from experiments.studies import study_file
from experiments.study_pages import render, study_panel, study_view
from experiments.studyfile.design import Design
from experiments.studyfile.panels import panel_of
from experiments.versions import design_of
from participants.recruiters import credits, mturk, prolific
from participants.recruiters.exits import Exit, exits_of, own_codes
from participants.recruiters.forms import SignedLinksForm
from participants.recruiters.known import RECRUITERS
from participants.recruiters.models import Setup
from relylab.errors import UserError

TO_EDIT = "experiments.change_study"
IN_ORDER = ["prolific", "connect", "sona", "mturk", "link", "lab", "anonymous"]
# Who gets each code, and what Prolific should then do.
ON_PROLIFIC: dict[Exit, tuple[str, str]] = {
    "completed": ("Finished", "Review manually, or approve"),
    "failed_attention": ("Finished, but failed an attention check", "Review manually"),
    "no_consent": ("Did not consent", "Request a return"),
    "failed_comprehension": ("Failed the comprehension check", "Request a return"),
    "screened_out": ("Screened out", "Request a return, or pay for the screen-out"),
    "wrong_device": ("Wrong device", "Request a return"),
    "unmatched": ("Found no partner", "Request a return. The wait is paid as a bonus"),
}


class Offer(NamedTuple):
    name: str
    label: str
    link: str

    @property
    def template(self) -> str:
        return f"admin/recruiters/sides/{self.name}.html"


@study_panel("admin/recruiters/links.html", needs="experiments.view_study", on="recruit")
def links(request: HttpRequest, study: Study) -> dict[str, Any]:
    design, site, setup = _design(study), absolute(request, ""), Setup.of(study.pk)
    named = design.recruiter if design else None
    offered = [RECRUITERS[name] for name in ([named] if named else IN_ORDER)]
    codes = setup.prolific_codes | (own_codes(design.completion) if design else {})
    return {
        "has_panel": bool(design and panel_of(design)),
        "named": named and RECRUITERS[named],
        "offers": [Offer(each.name, each.label, each.link(study, site)) for each in offered],
        "opened": named or request.GET.get("for"),
        "is_public": site.startswith("https://"),
        "survey_query": mturk.SURVEY_QUERY,
        "completion": design and design.completion,
        "setup": setup,
        "codes": [(*ON_PROLIFIC[exit], codes[exit]) for exit in ON_PROLIFIC if exit in codes],
        "lacks_codes": any(exit not in codes for exit in exits_of(design)),
        "credits": credits.counts(study),
        "may_edit": may(request.user, TO_EDIT, study),
        "sees_ids": may(request.user, SEE_IDS, study),
    }


@study_view("exit_codes", needs=TO_EDIT, route="recruit/codes")
@require_POST
def make_codes(request: HttpRequest, study: Study) -> HttpResponse:
    try:
        prolific.codes(study, by=request.user)
        messages.success(request, "The codes are in use from now on. Add each of them on Prolific.")
    except UserError:
        messages.error(request, "The study has problems. Mend those on its Overview tab first.")
    return _back_to_prolific(study)


@study_view("signed_links", needs=TO_EDIT, route="recruit/signed")
def signed_links(request: HttpRequest, study: Study) -> HttpResponse:
    initial = {"workspace": Setup.of(study.pk).prolific_workspace}
    form = SignedLinksForm(request.POST or None, initial=initial)
    if form.is_valid():
        workspace = form.cleaned_data["workspace"]
        prolific.require_signed_links(study, workspace, by=request.user)
        messages.success(request, f"Links {'must' if workspace else 'need not'} be signed.")
        return _back_to_prolific(study)
    return render(request, "admin/recruiters/signed.html", study, title="Signed links", form=form)


def _design(study: Study) -> Design | None:
    """What newcomers get, or will once the study opens. None for a draft that can't be read."""
    try:
        return design_of(study.version_id) if study.version_id else study_file(study).design
    except UserError:
        return None


def _back_to_prolific(study: Study) -> HttpResponse:
    response = redirect("admin:study_recruit", study.pk)
    response["Location"] += "?for=prolific"
    return response
