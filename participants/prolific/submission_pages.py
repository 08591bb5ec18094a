"""A listing's submissions, and what Prolific says of one run."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from core.access import SEE_IDS, may
from experiments.models import Study
from experiments.study_pages import render, study_view
from participants.models import Run
from participants.prolific import oddities
from participants.prolific.models import Listing, Submission
from participants.prolific.pages import TEMPLATES, telling
from participants.prolific.sync import listing_of
from participants.run_panels import run_panel

ROWS_ON_A_PAGE = 50


@study_view("prolific_submissions", needs="participants.view_run", route="recruit/listing/people")
@telling
def submissions(request: HttpRequest, study: Study) -> HttpResponse:
    listing, show = listing_of(study), request.GET.get("show", "")
    tally, oddity = listing.tally(), oddities.kinds(listing).get(show)
    chosen: Any = listing.submissions.select_related("run").defer("run__progress")
    if oddity:
        chosen = oddities.runs_with(listing, oddity).select_related("submission").defer("progress")
    elif any(show == status for status, _, _ in tally):
        chosen = chosen.filter(status=show)
    else:
        show = ""
    page = Paginator(chosen.order_by("-pk"), ROWS_ON_A_PAGE).get_page(request.GET.get("page"))
    return render(
        request,
        f"{TEMPLATES}/submissions.html",
        study,
        title="Submissions on Prolific",
        listing=listing,
        tally=tally,
        oddities=oddities.counted(listing),
        show=show,
        oddity=oddity,
        page=page,
        rows=[(getattr(x, "submission", None), x) if oddity else (x, x.run) for x in page],
        sees_ids=may(request.user, SEE_IDS, study),
    )


@run_panel(f"{TEMPLATES}/run.html", needs="participants.view_run")
def of_a_run(request: HttpRequest, run: Run) -> dict[str, Any]:
    listing = run.recruiter == "prolific" and Listing.objects.filter(study=run.study_id).first()
    if not listing:
        return {}
    return {
        "submission": Submission.objects.filter(run=run).first(),
        "oddities": oddities.of_run(listing, run),
        "sees_ids": may(request.user, SEE_IDS, run.study),
    }
