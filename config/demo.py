"""The study that `relylab serve --demo` shows."""

from experiments.models import Study
from experiments.studies import new_study, open_study
from participants.bots import run_bots
from participants.models import Source

SLUG = "demo"
SIMULATED_RUNS = 40


def prepare_demo() -> Study:
    """Safe to repeat: a demo that is there already keeps its data and its edits."""
    study = Study.objects.filter(slug=SLUG).first() or new_study("judge-advisor", slug=SLUG).study
    if study.status == Study.Status.DRAFT:
        study = open_study(study)
    missing = SIMULATED_RUNS - study.runs.filter(source=Source.SIMULATED).count()
    if missing > 0:
        list(run_bots(study, missing, seed=1))
    return study
