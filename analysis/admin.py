"""A study's progress, reports and exports, on its page in the admin."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponseBase
from unfold import widgets

from analysis import downloads, panels, results_pages, tabs  # noqa: F401 (it registers its pages)
from analysis.dataset_pages import record_shared
from analysis.exports import study_stem
from analysis.monitor import pages  # noqa: F401 (it registers its pages)
from analysis.psychds import dataset_stem
from analysis.report_pages import ReportForm, report_card
from analysis.results import attrition
from analysis.tables import TABLES
from core.access import SEE_IDS, may, require
from core.audit import record_export
from experiments.models import Study
from experiments.study_pages import back_to, study_panel, study_view
from experiments.versions import design_of
from participants.models import Source
from participants.panel.links import has_panel


def _select(choices: Any) -> forms.ChoiceField:
    return forms.ChoiceField(choices=choices, widget=widgets.UnfoldAdminSelectWidget)


class ExportForm(forms.Form):
    table = _select([(name, name.capitalize()) for name in (*TABLES, *panels.TABLES)])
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
    if form and not has_panel(study):
        form.fields["table"] = _select([(name, name.capitalize()) for name in TABLES])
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
        return downloads.as_zip(dataset_stem(study, source), downloads.data_set, study, source)
    if with_ids:
        require(request.user, SEE_IDS, study)
    name = chosen["table"]
    record_export(request.user, study, f"the {source} {name} table", with_ids=with_ids)
    stem = f"{study_stem(study, source)}-{name}"
    return downloads.as_zip(stem, downloads.table, study, source, name, chosen["format"], with_ids)
