"""In the admin: the transcript on a run's page, and on a study's, whether replies are failing."""

from itertools import islice
from typing import Any

from django.http import HttpRequest

from experiments.models import Study
from experiments.paradigms.effect import AskModel
from experiments.study_pages import study_panel
from experiments.versions import design_of
from participants.assistant.transcripts import messages_of
from participants.models import Run, ServerEvent
from participants.run_panels import run_panel

MOST_SHOWN = 300
LATEST = 50


@study_panel("admin/participants/assistant_panel.html", needs="participants.view_run")
def health(request: HttpRequest, study: Study) -> dict[str, Any]:
    if not (study.version_id and design_of(study.version_id).providers):
        return {}
    ended = ServerEvent.objects.filter(
        errand__run__study=study, errand__kind=AskModel.kind, is_last=True
    )
    latest = ended.order_by("-pk").values_list("result", flat=True)[:LATEST]
    real = [result for result in latest if not result["simulated"]]
    return {"replies": len(real), "failures": [each for each in real if each["status"] == "failed"]}


@run_panel("admin/participants/run/transcript.html", needs="participants.view_run")
def transcript(request: HttpRequest, run: Run) -> dict[str, Any]:
    if not design_of(run.version_id).condition(run.condition).providers:
        return {}
    found = list(islice(messages_of([run]), MOST_SHOWN + 1))
    return {"transcript": found[:MOST_SHOWN], "has_more": len(found) > MOST_SHOWN}
