"""Withdrawals and recruiters' IDs, in the admin."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Max, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import content_disposition_header
from unfold.widgets import UnfoldAdminIntegerFieldWidget, UnfoldAdminTextInputWidget

from core.access import MANAGE_TEAM, SEE_IDS, may
from core.addresses import absolute
from experiments.models import Study
from experiments.study_pages import render, study_panel, study_view
from participants.models import LONGEST_ID, Run, Source
from participants.rights import forgetting, lists
from participants.rights.jobs import forget_due_ids, forget_ids_now
from participants.rights.models import Residue, Retention, Withdrawal
from participants.rights.withdrawing import find_person, other_sessions, status_of, withdraw
from participants.run_panels import run_panel
from relylab.errors import UserError

TO_LOOK = "participants.view_run"
MOST_DAYS = 3650


class PersonForm(forms.Form):
    who = forms.CharField(
        max_length=LONGEST_ID, widget=UnfoldAdminTextInputWidget({"autocomplete": "off"})
    )

    def __init__(self, request: HttpRequest, study: Study, data: Any = None) -> None:
        super().__init__(data)
        # To find a run by its ID is to see that ID.
        self.study, self.by_id = study, may(request.user, SEE_IDS, study)
        ways = "Receipt, pseudonym or recruiter's ID" if self.by_id else "Receipt or pseudonym"
        self.fields["who"].label = ways

    def clean_who(self) -> Run:
        try:
            return find_person(self.study, self.cleaned_data["who"], by_id=self.by_id)
        except UserError as error:
            raise forms.ValidationError(str(error)) from error


def _days(label: str, help_text: str) -> forms.IntegerField:
    return forms.IntegerField(
        label=label,
        help_text=help_text,
        required=False,
        min_value=1,
        max_value=MOST_DAYS,
        widget=UnfoldAdminIntegerFieldWidget,
    )


class RetentionForm(forms.Form):
    id_days = _days(
        "Remove each ID after (days)",
        "Counted from the person's last response, for earlier participants too. Removal can't be "
        "undone. Leave it empty to keep IDs.",
    )
    copy_days = _days(
        "Clean your own copies within (days)",
        "Participants are told this time for your backups and downloads after a withdrawal. "
        "Keeping to it is up to you. If the server keeps its scheduled backups for longer, they "
        "are told that time instead.",
    )


@study_panel("admin/participants/rights/panel.html", needs=TO_LOOK, on="participants")
def panel(request: HttpRequest, study: Study) -> dict[str, Any]:
    kept = Retention.objects.filter(study=study).first() or Retention()
    live = study.runs.filter(source=Source.LIVE)
    return live.aggregate(
        held=Count("pk", filter=~Q(recruiter_id="")), removed=Count("pk", filter=Q(recruiter_id=""))
    ) | {
        "withdrawn": Withdrawal.objects.filter(run__in=live).count(),
        "scrubbing": Residue.objects.exists(),
        "removing": forget_ids_now.jobs(study).unfinished().exists(),
        "address": absolute(request, reverse("withdraw")),
        "id_days": kept.id_days,
        "is_owner": may(request.user, MANAGE_TEAM, study),
        "person_form": PersonForm(request, study),
        "retention_form": RetentionForm(
            initial={"id_days": kept.id_days, "copy_days": kept.copy_days}
        ),
    }


@run_panel("admin/participants/rights/run_card.html", needs=TO_LOOK)
def run_card(request: HttpRequest, run: Run) -> dict[str, Any]:
    return {
        "withdrawal": Withdrawal.objects.filter(run=run).first(),
        "is_owner": may(request.user, MANAGE_TEAM, run.study),
    }


def _find(request: HttpRequest, study: Study) -> HttpResponse:
    """By POST, so that no address holds an ID or a receipt."""
    form = PersonForm(request, study, request.POST or None)
    if form.is_valid():
        return redirect(f"{request.path}?run={form.cleaned_data['who'].pk}")
    return _render(request, "find", study, title="Withdraw a participant", person_form=form)


@study_view("withdraw", needs=MANAGE_TEAM, route="participants/withdraw")
def confirm(request: HttpRequest, study: Study) -> HttpResponse:
    if not (number := request.POST.get("run") or request.GET.get("run")):
        return _find(request, study)
    if not number.isdecimal() or len(number) > 18:
        raise Http404
    run = get_object_or_404(Run, study=study, pk=number)
    if "confirm" in request.POST and withdraw(run, by=request.user):
        messages.success(request, f"The responses of {run} are erased.")
    if Withdrawal.objects.filter(run=run).exists():
        return redirect("admin:participants_run_change", run.pk)
    others = list(other_sessions(run))
    seen = [each for each in others if may(request.user, TO_LOOK, each.study)]
    context = {"run": run, "others": seen, "unseen": len(others) - len(seen)}
    context["status"] = status_of(run).label.lower()
    return _render(request, "confirm", study, title=f"Withdraw participant {run}", **context)


@study_view("withdrawn", needs=TO_LOOK, route="participants/withdrawn")
def withdrawn(request: HttpRequest, study: Study) -> HttpResponse:
    name = content_disposition_header(True, f"{study.slug}-withdrawn.csv")
    listed = Withdrawal.objects.filter(run__study=study, run__source=Source.LIVE)
    return HttpResponse(lists.as_csv(listed), "text/csv", headers={"Content-Disposition": name})


@study_view("retention", needs=MANAGE_TEAM, route="participants/retention")
def retention(request: HttpRequest, study: Study) -> HttpResponse:
    if "save" not in request.POST:
        return redirect("admin:study_participants", study.pk)
    form = RetentionForm(request.POST)
    if not form.is_valid():
        return _render(request, "retention", study, title="Recruiters' IDs", retention_form=form)
    forgetting.set_retention(study, **form.cleaned_data, by=request.user)
    messages.success(request, "The times are saved.")
    if forgetting.due(study).exists():
        forget_due_ids.enqueue(study, slug=study.slug)
    return redirect("admin:study_participants", study.pk)


@study_view("remove_ids", needs=MANAGE_TEAM, route="participants/remove-ids")
def remove_ids(request: HttpRequest, study: Study) -> HttpResponse:
    held = forgetting.with_ids(study)
    ready = forgetting.removable(held).aggregate(count=Count("pk"), last=Max("pk"))
    if "confirm" in request.POST:
        if ready["count"]:
            who = request.user.get_username()
            forget_ids_now.enqueue(study, slug=study.slug, who=who, up_to=ready["last"])
        return redirect("admin:study_participants", study.pk)
    context = {"ready": ready["count"], "needed": held.count() - ready["count"]}
    return _render(request, "remove_ids", study, title="Remove recruiters' IDs", **context)


def _render(request: HttpRequest, name: str, study: Study, **context: Any) -> HttpResponse:
    return render(request, f"admin/participants/rights/{name}.html", study, **context)
