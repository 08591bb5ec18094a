"""An evaluation and its reports, as background jobs.

They are two kinds of job because a withdrawal deletes a report, and mustn't cost the replies.
"""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.utils.text import slugify

from analysis.llm.evaluating import evaluate_bank, record_start
from analysis.llm.models import Evaluation
from analysis.llm.people import people_of, studies_using
from analysis.llm.plan import Plan
from core.access import Actor
from core.jobs import Attempt, job
from core.models import Job
from experiments.models import Study
from participants.models import Source
from relylab.errors import UserError
from relylab.metacognition.evidence import Evidence
from stimuli.llm.asking import job_asker
from stimuli.models import Bank

GONE = "The bank has been deleted."


@job("model_evaluation", slow=True)
def evaluate(
    attempt: Attempt,
    *,
    bank_id: int,
    provider: str,
    budget: int,
    afresh: bool,
    plan: dict[str, Any],
    studies: list[int],
) -> dict[str, Any]:
    if not (bank := Bank.objects.filter(pk=bank_id).first()):
        raise UserError(GONE)
    asker = job_asker(attempt, provider, subject=bank, budget=budget, afresh=afresh)
    wanted, begun = Plan.model_validate(plan), set[str]()

    def show(share: float, doing: str) -> None:
        begun.add(doing)
        attempt.progress((len(begun) - 1 + share) / wanted.steps, doing)

    asker.on_progress = show
    evaluation, _ = evaluate_bank(bank, asker, wanted)
    ask_for_report(evaluation, studies, Source.LIVE)
    return {"evaluation": evaluation.pk}


@job("model_evaluation_report")
def make_report(
    attempt: Attempt, *, evaluation_id: int, studies: list[int], source: str
) -> dict[str, Any]:
    from relylab.metacognition.assessment import assess

    if not (evaluation := Evaluation.objects.filter(pk=evaluation_id).first()):
        raise UserError(GONE)
    attempt.progress(0, "Reading the answers")
    people = people_of(
        Study.objects.filter(pk__in=studies).order_by("slug"),
        source,
        bank=evaluation.bank.name,
        marks=evaluation.marks,
        columns=evaluation.columns,
    )
    page = assess(Evidence.model_validate(evaluation.evidence), people).report.html(
        attempt.progress
    )
    marked = f"-{source}" if studies and source != Source.LIVE else ""
    attempt.attach(f"{file_stem(evaluation)}{marked}-report.html", page.encode(errors="replace"))
    return {"compared": people is not None}


@transaction.atomic
def ask_for_evaluation(
    bank: Bank, plan: Plan, *, provider: str, budget: int, afresh: bool = False, by: Actor = None
) -> Job:
    """Its first report has the live participants of every study whose runs they may see."""
    record_start(bank, provider, by=by)
    return evaluate.enqueue(
        bank,
        bank_id=bank.pk,
        provider=provider,
        budget=budget,
        afresh=afresh,
        plan=plan.model_dump(mode="json"),
        studies=[study.pk for study in studies_using(bank.name, Source.LIVE, by=by)],
    )


def ask_for_report(evaluation: Evaluation, studies: Iterable[int], source: str) -> Job:
    return make_report.enqueue(
        evaluation, evaluation_id=evaluation.pk, studies=sorted(studies), source=source
    )


def file_stem(evaluation: Evaluation) -> str:
    return slugify(f"{evaluation.bank.name} {evaluation.model.rpartition('/')[2]}") or "evaluation"
