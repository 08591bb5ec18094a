"""Quality flags in the admin: a study's counts, its flagged runs, and a run's own card."""

from collections import Counter
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from unfold.widgets import UnfoldAdminSelectWidget

from experiments.models import Study
from experiments.study_pages import render, study_panel, study_view
from participants.models import Run, Source
from participants.quality.assessing import NOT_JUDGED, evidence_of
from participants.quality.counting import ANY, CHECKED, Checked
from participants.quality.speed import speed_limits
from participants.run_panels import run_panel
from relylab.quality.flags import FLAGS, raised

TO_LOOK = "participants.view_run"
RUNS_ON_A_PAGE = 50


class Filters(forms.Form):
    flag = forms.ChoiceField(
        choices=[("", "Any flag"), *((name, flag.label) for name, flag in FLAGS.items())],
        required=False,
        widget=UnfoldAdminSelectWidget,
    )
    condition = forms.ChoiceField(required=False, widget=UnfoldAdminSelectWidget)
    source = forms.ChoiceField(
        label="Runs", choices=Source.choices, required=False, widget=UnfoldAdminSelectWidget
    )


@study_panel("admin/quality/panel.html", needs=TO_LOOK, on="participants")
def panel(request: HttpRequest, study: Study) -> dict[str, Any]:
    return _table(Checked(study, Source.LIVE).counts()) | {"source": Source.LIVE.value}


@study_view("quality", needs=TO_LOOK, route="participants/quality")
def flagged_runs(request: HttpRequest, study: Study) -> HttpResponse:
    source = asked if (asked := request.GET.get("source", "")) in Source.values else "live"
    checked = Checked(study, source)
    counts = checked.counts()
    form = Filters(request.GET)
    conditions: Any = form.fields["condition"]
    conditions.choices = [("", "Any condition"), *((name, name) for name in counts)]
    form.is_valid()  # a filter that fits nothing is pointed out, and left off
    flag, condition = (form.cleaned_data.get(name, "") for name in ("flag", "condition"))

    pages = Paginator(checked.with_flag(flag, condition), RUNS_ON_A_PAGE)
    page = pages.get_page(request.GET.get("page"))
    return render(
        request,
        "admin/quality/list.html",
        study,
        title="Quality flags",
        source=source,
        form=form,
        page=page,
        runs=[(each.run, checked.explain(each)) for each in page],
        all_flags=FLAGS.values(),
        speed_limit=checked.speed_limit,
        **_table(counts),
    )


@run_panel("admin/quality/card.html", needs=TO_LOOK)
def card(request: HttpRequest, run: Run) -> dict[str, Any]:
    evidence = evidence_of([run], speed_limits([run.study_id]))[run.pk]
    return {
        "judged": run.seq and run.ending not in NOT_JUDGED,
        "evidence": evidence,
        "flags": [(FLAGS[name], words) for name, words in raised(evidence).items()],
    }


def _table(counts: dict[str, Counter[str]]) -> dict[str, Any]:
    """A row for each flag that anyone has, and a column for everyone and each condition."""
    everyone = sum(counts.values(), Counter[str]())
    columns = {"": everyone} | (counts if len(counts) > 1 else {})
    labels = {name: flag.label for name, flag in FLAGS.items() if everyone[name]}
    return {
        "checked": everyone[CHECKED],
        "flagged": everyone[ANY],
        "columns": {condition: own[CHECKED] for condition, own in columns.items()},
        "rows": [
            (name, label, {condition: own[name or ANY] for condition, own in columns.items()})
            for name, label in (labels | {"": "Any flag"}).items()
        ],
    }
