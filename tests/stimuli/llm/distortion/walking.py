"""What the walk over the admin's routes needs for these pages."""

from core.models import Job, JobFile
from relylab.distortion.pairs import Judged, Pair
from stimuli.llm.distortion.jobs import measure_distortion
from stimuli.llm.models import Provider

SECRET = "Canary-spare"


def jobs_of(user):
    """One that is done, and one that waits."""
    provider = Provider.objects.create(name="rewriter", model="none").name
    given = {"user_id": user.pk, "texts": {"name": SECRET}, "plan": {}, "afresh": False}
    done, waiting = (
        measure_distortion.enqueue(user, **given, provider=provider, judge=provider, budget=budget)
        for budget in (1, 2)
    )
    scores = {"score_original_first": 1, "score_rewrite_first": 1}
    pair = Pair(text="1", task="news", original=SECRET, rewrite="New", **scores)
    to_rate = Judged(name=SECRET, model="m", judge="j", pairs=[pair]).model_dump()
    result = {"in_brief": [], "notes": [], "to_rate": to_rate}
    Job.objects.filter(pk=done.pk).update(status="done", result=result)
    JobFile.objects.create(job=done, name="report.html", content=SECRET.encode())
    return done, waiting
