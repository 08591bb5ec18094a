"""A study's progress, reports and exports, on its page in the admin."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header
from unfold import widgets

from analysis import results_pages  # noqa: F401 (it registers its pages)
from analysis.dataset_pages import record_shared
from analysis.exports import export_stem, export_zip
from analysis.monitor import pages  # noqa: F401 (it registers its pages)
from analysis.psychds import dataset_stem, dataset_zip
from analysis.report_pages import ReportForm, report_card
from analysis.results import attrition
from analysis.tables import TABLES, study_table
from core.access import SEE_IDS, may, require
from core.audit import record_export
from experiments.models import Study
from experiments.study_pages import back_to, study_panel, study_view
from experiments.versions import design_of
from participants.models import Source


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
        "used": sources,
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
    if "dataset" in request.GET:  # for links and scripts: the page's own buttons start a job
        record_shared(request, study, source)
        return _zip_response(dataset_stem(study, source), dataset_zip(study, source))
    if with_ids:
        require(request.user, SEE_IDS, study)
    table = study_table(study, chosen["table"], source, with_ids=with_ids)
    record_export(request.user, study, f"the {source} {table.name} table", with_ids=with_ids)
    return _zip_response(export_stem(table), export_zip(table, chosen["format"]))


def _zip_response(stem: str, content: Iterator[bytes]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{stem}.zip")}
    return StreamingHttpResponse(content, content_type="application/zip", headers=headers)
