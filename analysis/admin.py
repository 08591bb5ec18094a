"""A study's progress, results, reports and exports, on its page in the admin."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header
from unfold import widgets

from analysis.exports import export_stem, export_zip
from analysis.monitor import pages  # noqa: F401 (it registers its pages)
from analysis.psychds import dataset_stem, dataset_zip
from analysis.report_pages import ReportForm, report_card
from analysis.results import attrition, splits, study_results
from analysis.tables import TABLES, study_table
from core.access import SEE_IDS, may, require
from core.audit import record_export
from experiments.models import Study
from experiments.study_pages import back_to, render, study_panel, study_view
from experiments.versions import design_of
from participants.models import Source, Trial
from relylab.errors import UserError


def _select(choices: Any) -> forms.ChoiceField:
    return forms.ChoiceField(choices=choices, widget=widgets.UnfoldAdminSelectWidget)


class ExportForm(forms.Form):
    table = _select([(name, name.capitalize()) for name in TABLES])
    source = _select(Source.choices)
    format = _select([("csv", "CSV"), ("xlsx", "Excel"), ("parquet", "Parquet")])
    with_ids = forms.BooleanField(
        label="Include recruiters' IDs", required=False, widget=widgets.UnfoldBooleanWidget
    )


@study_panel("admin/analysis/data.html", needs="participants.view_run")
def data(request: HttpRequest, study: Study) -> dict[str, Any]:
    used = set(study.runs.values_list("source", flat=True).distinct())
    sources = [source for source in Source if source in used]
    form = ExportForm(initial={"source": sources[0]}) if sources else None
    if form and not may(request.user, SEE_IDS, study):
        del form.fields["with_ids"]
    return {
        "progress": [
            (source, attrition(study, source))
            for source in Source
            if source in used or (source == Source.LIVE and study.version_id)
        ],
        "used": used,
        "wanted": design_of(study.version_id).participants if study.version_id else None,
        "form": form,
        "reports": report_card(study, ReportForm(study)),
    }


@study_view("export", needs="participants.view_run")
def export(request: HttpRequest, study: Study) -> HttpResponseBase:
    form = ExportForm(request.GET)
    if not form.is_valid():
        return back_to(study)
    chosen = form.cleaned_data
    source, with_ids = chosen["source"], chosen["with_ids"]
    if "dataset" in request.GET:
        record_export(request.user, study, f"the {source} runs as a shareable data set")
        return _zip_response(dataset_stem(study, source), dataset_zip(study, source))
    if with_ids:
        require(request.user, SEE_IDS, study)
    table = study_table(study, chosen["table"], source, with_ids=with_ids)
    record_export(request.user, study, f"the {source} {table.name} table", with_ids=with_ids)
    return _zip_response(export_stem(table), export_zip(table, chosen["format"]))


def _zip_response(stem: str, content: Iterator[bytes]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{stem}.zip")}
    return StreamingHttpResponse(content, content_type="application/zip", headers=headers)


@study_view("results", needs="participants.view_run", tab=(50, "Results"))
def results(request: HttpRequest, study: Study) -> HttpResponse:
    source = request.GET.get("source", Source.LIVE)
    context: dict[str, Any] = {"title": "Results", "source": source}
    if Trial.objects.filter(run__study=study, run__source=source).exists():
        by = request.GET.get("by") or "condition"
        context |= {"by": by, "splits": splits(study, source)}
        context["reports"] = report_card(study, ReportForm(study, source=source, by=by))
        try:
            found = study_results(study, source, by=[] if by == "condition" else [by])
            context |= {"results": found, "attrition": attrition(study, source)}
        except UserError as error:
            context["error"] = error
    return render(request, "admin/analysis/results.html", study, **context)
