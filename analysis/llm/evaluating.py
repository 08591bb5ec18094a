"""Question a model about a bank, keep what it said, and make an adviser of it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from django.db.models import Max, Min

from analysis.llm.models import Evaluation
from analysis.llm.plan import Plan, marks_of
from core import audit
from core.access import Actor
from core.fields import to_json
from relylab.errors import UserError
from relylab.metacognition.evidence import Evidence, Method
from relylab.tables import plain_name
from stimuli.items import Item
from stimuli.llm import probes
from stimuli.llm.advice.advice import ItemAdvice
from stimuli.llm.advice.columns import name_for
from stimuli.llm.advice.reviewing import review_of, share_explanations
from stimuli.llm.advice.storing import Stored, settle_name, store_advice
from stimuli.llm.answering import LABELS, Asked, put_questions, with_room
from stimuli.llm.asking import Asker
from stimuli.llm.chat import Prompt, Reply
from stimuli.llm.questions import showable_columns
from stimuli.matching import match
from stimuli.models import Bank

if TYPE_CHECKING:
    from relylab.metacognition.assessment import Assessment

HEADLINES = ["advice_ece", "advice_brier", "advice_auroc"]


def items_in(bank: Bank) -> list[Item]:
    return [stored.to_item() for stored in bank.items.all()]


def record_start(bank: Bank, model: str, *, by: Actor = None) -> None:
    """At the start, since tokens are spent whether or not it ends."""
    audit.record(by, audit.EDIT, bank, f"Began to evaluate the language model {model}.")


def evaluate_bank(bank: Bank, asker: Asker, plan: Plan) -> tuple[Evaluation, "Assessment"]:
    """The same replies to the same items make the same evaluation, which is kept once."""
    from relylab.metacognition.assessment import assess

    items = items_in(bank)
    plan, items = plan.settled(items), plan.chosen(items)
    evidence = gather_evidence(bank.name, items, asker, plan)
    assessment = assess(evidence)
    said, marks = evidence.model_dump(mode="json"), marks_of(items, plan.columns or [])
    evaluation, _ = bank.evaluations.get_or_create(
        digest=sha256(to_json([said, marks]).encode()).hexdigest(),
        defaults={
            "inquiry": asker.inquiry,
            "model": evidence.model,
            "summary": _summary(evidence, assessment),
            "evidence": said,
            "columns": plan.columns,
            "marks": marks,
            "recalibrated": _recalibrated(evidence, assessment),
            "table": assessment.items_csv(),
        },
    )
    return evaluation, assessment


def gather_evidence(bank: str, items: Sequence[Item], asker: Asker, plan: Plan) -> Evidence:
    versions: set[str] = set()

    def ask(prompts: Sequence[Prompt], doing: str) -> list[Reply]:
        replies = asker(prompts, doing)
        versions.update(reply.model for reply in replies if reply.model)
        return replies

    asked = put_questions(items, ask, plan)
    answered, roomy, blocks = [each for each in asked if each.given], with_room(ask, plan), []
    if answered and "before" in plan.probes:
        probes.judge_before(answered, roomy, plan)
        blocks = probes.count_in_blocks(answered, roomy)
    if answered and "abstention" in plan.probes:
        probes.allow_passing(answered, roomy, plan.penalty)
    if answered and "self-correction" in plan.probes:
        probes.review_answers(answered, roomy)
    about = {"Model version": ", ".join(sorted(versions))} | _about(asker, plan, answered)
    return Evidence(
        bank=bank,
        model=str(asker.inquiry.identity["model"]),
        about={name: text for name, text in about.items() if text},
        methods=plan.methods,
        probes=plan.probes,
        penalty=plan.penalty,
        answers=[each.answer for each in asked],
        blocks=blocks,
    )


def usual_name(model: str) -> str:
    """For its adviser. The model's name alone is that of its ordinary advice."""
    return name_for(f"recalibrated {model.rstrip('/').rpartition('/')[2]}")


def adviser_name(bank: Bank, model: str, name: str | None, *, replace: bool) -> str:
    """Raises now what saving would raise after the work."""
    name = name or usual_name(model)
    settle_name(bank, items_in(bank), model=model, name=name, replace=replace)
    return name


def save_adviser(
    evaluation: Evaluation, method: Method, name: str, *, replace: bool = False, by: Actor = None
) -> Stored:
    """The model's answers, each with a confidence from a fit that never saw its item."""
    if method not in evaluation.recalibrated:
        raise UserError(
            f"The confidence by {method} could not be recalibrated, so no adviser was saved. That "
            "takes enough right and wrong answers with a confidence: ask about more items."
        )
    confidences, advice = evaluation.recalibrated[method], {}
    for each in Evidence.model_validate(evaluation.evidence).answers:
        advice[each.item] = ItemAdvice(
            answer=each.said or each.answer,  # in the bank's spelling, it would be seen to be right
            confidence=confidences.get(each.item),
            lack=each.gaps.get("answer") or each.gaps.get(method),
        )
    share_explanations(evaluation.bank, evaluation.model, name_for(name), advice)
    items = items_in(evaluation.bank)
    now = marks_of(items, evaluation.columns)
    changed = [item for item in advice if now.get(item) != evaluation.marks[item]]
    return store_advice(
        evaluation.bank,
        items,
        advice | dict.fromkeys(changed, ItemAdvice(lack="changed")),
        model=evaluation.model,
        method=f"{method}, recalibrated",
        name=name,
        inquiry=evaluation.inquiry,
        replace=replace,
        by=by,
    )


def adviser_cautions(evaluation: Evaluation, method: Method, stored: Stored) -> Iterator[str]:
    if evaluation.verdict_on(method) == "worse":
        yield (
            f"Recalibration made the confidence by {method} worse: its Brier score rose on items "
            f"that the fit never saw. New studies on this bank now use '{stored.adviser}', unless "
            "you name another adviser. Consider another method, or the model's own confidence."
        )
    if not review_of(stored.adviser).is_explained:
        yield (
            "Most of this advice has no explanations. For a study that shows them, ask the same "
            "model for its advice, and then add this adviser again."
        )


def _about(asker: Asker, plan: Plan, answered: Sequence[Asked]) -> dict[str, str]:
    """Replies from the cache keep the date on which they were given."""
    span = asker.inquiry.calls.aggregate(first=Min("made_at"), last=Max("made_at"))
    days = dict.fromkeys(f"{when:%Y-%m-%d}" for when in span.values() if when)
    about = {"Date": " to ".join(days), "Columns shown": ", ".join(plan.columns or [])}
    showable = showable_columns([each.question.item for each in answered])
    shown = set(map(plain_name, plan.columns or []))
    about["Columns not shown"] = ", ".join(c for c in showable if plain_name(c) not in shown)
    if plan.limit:
        about["Items"] = f"At most {plan.limit:,}, drawn at random with seed {plan.seed}"
    if any(each.question.keys for each in answered):
        about["Option order"] = f"Shuffled with seed {plan.seed}" if plan.shuffle else "The bank's"
    if typed := [each for each in answered if not each.question.keys]:
        near = sum(map(_is_near_miss, typed))
        about["Open answers"] = (
            f"Right only if they match an accepted answer or number exactly. {near:,} near "
            "misses count as wrong"
        )
    if "stated-number" in plan.methods or "before" in plan.probes:
        about["Scale"] = "{} to {}".format(*plan.scale)
    if "stated-label" in plan.methods:
        about["Labels"] = ", ".join(f"{label} = {value}" for label, value in LABELS.items())
    about["Temperature"] = "0"
    if "agreement" in plan.methods:
        about["Temperature"] = "0, and 1 for the samples"
        about["Samples"] = f"{plan.samples} for each item"
    if "temperature" in asker.adjusted:
        about["Temperature"] = "The provider's own, since it refuses the setting"
    return about | {"Settings that the provider refused": ", ".join(sorted(asker.adjusted))}


def _is_near_miss(asked: Asked) -> bool:
    question = asked.question
    return not question.wants_number and match(asked.given, question.accepted) == "doubtful"


def _summary(evidence: Evidence, assessment: "Assessment") -> dict[str, Any]:
    found = assessment.to_dict()
    return {
        "asked": len(evidence.answers),
        "about": list(evidence.about.items()),
        "in_brief": assessment.in_brief,
        "notes": assessment.notes,
        "verdicts": {
            method: profile.recalibration.verdict
            for method, profile in assessment.findings.profiles.items()
        },
        "methods": [
            {"name": method}
            | {key: found[method]["overall"]["metrics"].get(key) for key in HEADLINES}
            for method in evidence.methods
        ],
    }


def _recalibrated(evidence: Evidence, assessment: "Assessment") -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = {}
    for method in evidence.methods:
        with suppress(UserError):  # the report says why
            found[method] = assessment.recalibrated(method)
    return found
