"""Certainty distortion as a background job. Its subject is the researcher who asked for it."""

from typing import Any

from django.contrib.auth.models import User

from core.jobs import Attempt, job
from relylab.notes import without_options
from stimuli.llm.asking import job_asker
from stimuli.llm.distortion.plan import USUAL_BANK_SIZE, Plan


@job("distortion", slow=True)
def measure_distortion(
    attempt: Attempt,
    *,
    user_id: int,
    texts: dict[str, Any],
    plan: dict[str, Any],
    provider: str,
    judge: str,
    budget: int,
    afresh: bool,
) -> dict[str, Any]:
    from relylab.distortion.findings import measure
    from relylab.distortion.report import report_of
    from stimuli.llm.distortion.running import run
    from stimuli.llm.distortion.saving import stratified
    from stimuli.llm.distortion.texts import Texts

    user = User.objects.filter(pk=user_id).first()
    askers = {
        name: job_asker(attempt, name, subject=user, budget=budget, afresh=afresh)
        for name in dict.fromkeys([provider, judge])
    }
    judged = run(Texts(**texts), Plan(**plan), model=askers[provider], judge=askers[judge])
    report = report_of(measure(judged)).reworded(without_options)
    page = report.html(attempt.progress)
    attempt.attach("certainty-distortion.html", page.encode(errors="replace"))
    to_rate = judged.model_copy(update={"pairs": stratified(judged.pairs, USUAL_BANK_SIZE)})
    return {
        "in_brief": list(report.in_brief),
        "notes": list(report.notes),
        "to_rate": to_rate.model_dump(),
    }
