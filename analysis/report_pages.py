"""A study's reports in the admin: ask for one, watch it being made, read it."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from unfold.widgets import UnfoldAdminSelectWidget

from analysis.basis import changes_since
from analysis.jobs import make_report
from analysis.results import splits
from core.access import Refused, may
from core.audit import record_export
from core.jobs.pages import file_response
from core.jobs.worker import KEPT_FOR
from core.models import Job
from experiments.models import Study
from experiments.study_pages import render, render_job, study_view
from participants.models import Source, Trial

NEEDS = "participants.view_run"
TO_CANCEL = "experiments.change_study"
LISTED_ON_A_CARD = 3


class ReportForm(forms.Form):
    source = forms.ChoiceField(widget=UnfoldAdminSelectWidget)
    by = forms.ChoiceField(label="Split by", required=False, widget=UnfoldAdminSelectWidget)
    crossed = forms.ChoiceField(
        label="Crossed with", required=False, widget=UnfoldAdminSelectWidget
    )

    def __init__(self, study: Study, data: Any = None, **initial: str) -> None:
        # The study's page has another field called `source`.
        super().__init__(data, initial=initial, auto_id="report_%s", use_required_attribute=False)
        trials = Trial.objects.filter(run__study=study)
        self.splits = {
            source: splits(study, source)
            for source in Source.values
            if trials.filter(run__source=source).exists()
        }
        columns = {name: name for names in self.splits.values() for name in names}
        choices = {
            "source": {source: Source(source).label for source in self.splits},
            "by": columns,
            "crossed": {"": "Nothing"} | columns,
        }
        for name, field in self.fields.items():
            assert isinstance(field, forms.ChoiceField)
            field.choices = choices[name]

    def clean(self) -> None:
        source = self.cleaned_data.get("source")
        for field in ("by", "crossed"):
            column = self.cleaned_data.get(field)
            if source and column and column not in self.splits[source]:
                self.add_error(field, f"The {source} runs have no '{column}'. Choose another.")

    @property
    def split(self) -> list[str]:
        """The columns, as `relylab analyze --by` takes them."""
        first, second = self.cleaned_data["by"] or "condition", self.cleaned_data["crossed"]
        columns = [first] if second in ("", first) else [first, second]
        return [] if columns == ["condition"] else columns


def report_card(
    study: Study, form: ReportForm, most: int | None = LISTED_ON_A_CARD
) -> dict[str, Any]:
    """What admin/analysis/report_card.html shows."""
    jobs = list(make_report.jobs(study).exclude(status=Job.Status.CANCELLED))
    changes = changes_since(study, jobs[:most])
    return {
        "form": form,
        "listed": list(zip(jobs[:most], changes, strict=True)),
        "count": len(jobs),
        "days_kept": KEPT_FOR.days,
    }


def watch(
    request: HttpRequest, job: Job, template: str, study: Study, **context: Any
) -> HttpResponse:
    """The job may be a colleague's, so a team's viewers can't cancel it."""
    only_watches = not (request.user.has_perm(NEEDS) or may(request.user, TO_CANCEL, study))
    if request.method == "POST" and only_watches:
        raise Refused(TO_CANCEL, study)
    return render_job(request, job, template, study, only_watches=only_watches, **context)


@study_view("reports", needs=NEEDS)
def reports(request: HttpRequest, study: Study) -> HttpResponse:
    form = ReportForm(study, request.POST or None)
    if form.is_valid():
        source = form.cleaned_data["source"]
        job = make_report.enqueue(study, slug=study.slug, source=source, by=form.split)
        return redirect("admin:study_report_progress", study.pk, job.pk)
    card = report_card(study, form, most=None)
    return render(request, "admin/analysis/reports.html", study, title="Reports", reports=card)


@study_view("report_progress", needs=NEEDS, route="reports/<int:number>/progress")
def report_progress(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    job = get_object_or_404(make_report.jobs(study), pk=number)
    [changes] = changes_since(study, [job])
    template = "admin/analysis/report_progress.html"
    return watch(request, job, template, study, title="Report", changes=changes)


@study_view("report", needs=NEEDS, route="reports/<int:number>")
def report(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    job = get_object_or_404(make_report.jobs(study), pk=number)
    if job.status != Job.Status.DONE:
        return redirect("admin:study_report_progress", study.pk, job.pk)
    record_export(request.user, study, f"a report of the {job.arguments['source']} runs")
    return file_response(job, download="download" in request.GET)
