"""A stand-in for a model's evaluation and its jobs, so that their pages can be visited."""

from analysis.llm import jobs
from analysis.llm.plan import Plan, marks_of
from core.models import Job, JobFile
from experiments.models import Study
from relylab.metacognition.evidence import Answer, Evidence
from stimuli.llm.models import Inquiry
from stimuli.models import Bank


def evaluation_keys(bank: Bank, study: Study) -> dict[str, int]:
    """What the routes' own parameters can be. No job is run, so no model is called."""
    item = bank.items.earliest("position").to_item()
    answer = Answer(item=item.id, truth=item.answer, answer=item.answer)
    evidence = Evidence(bank=bank.name, model="stand-in", methods=["p-true"], answers=[answer])
    inquiry, _ = Inquiry.objects.get_or_create(
        purpose="stand-in evaluation", defaults={"identity": {}}
    )
    evaluation, is_new = bank.evaluations.get_or_create(
        model="stand-in",
        defaults={
            "inquiry": inquiry,
            "summary": {"asked": 1, "methods": [{"name": "p-true"}]},
            "evidence": evidence.model_dump(mode="json"),
            "columns": [],
            "marks": marks_of([item], []),
            "recalibrated": {"p-true": {item.id: 0.5}},
            "table": item.question.encode(),
        },
    )
    if is_new:
        made = jobs.ask_for_report(evaluation, [study.pk], "live")
        Job.objects.filter(pk=made.pk).update(status="done")
        JobFile.objects.create(job=made, name="report.html", content=study.title.encode())
        jobs.ask_for_report(evaluation, [study.pk], "simulated")
        jobs.ask_for_evaluation(bank, Plan(), provider="stand-in", budget=1)
    reporting, report = jobs.make_report.jobs(evaluation).values_list("pk", flat=True)
    evaluating = jobs.evaluate.jobs(bank).get().pk
    return {
        "evaluation": evaluation.pk,
        "evaluating": evaluating,
        "report": report,
        "reporting": reporting,
    }
