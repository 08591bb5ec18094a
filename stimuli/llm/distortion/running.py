"""Rewrite each text round after round, and have every rewrite judged against its original."""

from collections.abc import Sequence
from typing import NamedTuple

from relylab.distortion.pairs import Failure, Judged, Pair, Score
from stimuli.llm.asking import Asker
from stimuli.llm.chat import Ask, Reply
from stimuli.llm.distortion import prompts
from stimuli.llm.distortion.plan import ARMS, BY_CLAIM, MOST_ROUNDS, TASKS, Plan
from stimuli.llm.distortion.rewrites import claims_of, read_rewrite
from stimuli.llm.distortion.texts import Texts
from stimuli.llm.distortion.verdicts import finds_no_support, read_verdict
from stimuli.llm.refusals import refuses

MOST_CONTROLS = 10
NO_VERDICT: dict[str, Failure] = {
    "answered": "verdict-unreadable",
    "empty": "verdict-unreadable",
    "refused": "verdict-refused",
    "failed": "verdict-failed",
}


class Order(NamedTuple):
    """Two texts as the judge is shown them."""

    first: str
    second: str
    claim: str = ""
    """The letter of the one that is a summary's claim, if either is."""


class Verdict(NamedTuple):
    score: Score
    """Positive if the second text is the more certain."""
    failure: Failure | None


def run(texts: Texts, plan: Plan, *, model: Asker, judge: Asker) -> Judged:
    copies = [Order(text, text) for text in texts.by_id.values()][:MOST_CONTROLS]
    # First, so that a judge that can't be reached is found out before any rewrite is paid for.
    controls = [each.score for each in _verdicts(copies, judge, "Checking the judge")]
    rewritten = rewrite(texts, plan, model)
    pairs = judge_pairs([part for pair in rewritten for part in _by_claim(pair)], judge)

    askers = {"Rewriter": model, "Judge": judge}
    names = {role: str(asker.model.identity["model"]) for role, asker in askers.items()}
    adjusted = [
        f"The {role.lower()}'s provider refuses the setting {setting}, so it was left out."
        for role, asker in askers.items()
        for setting in sorted(asker.adjusted)
    ]
    return Judged(
        name=texts.name,
        model=names["Rewriter"],
        judge=names["Judge"],
        pairs=pairs,
        controls=controls,
        about=names | {"Date": f"{model.inquiry.began_at:%Y-%m-%d}"} | _about(plan),
        notes=[*texts.notes, *adjusted],
    )


def rewrite(texts: Texts, plan: Plan, ask: Ask) -> list[Pair]:
    """Each round sees only the text that the last one made. A failure ends its chain."""
    latest = [
        Pair(text=name, task=task, protected=protected, round=0, original=text, rewrite=text)
        for task in dict.fromkeys(plan.tasks)
        for protected in ARMS[plan.protection]
        for name, text in texts.by_id.items()
    ]
    rounds = []
    for number in range(1, plan.rounds + 1):
        asked = [
            prompts.rewriting(
                pair.rewrite,
                pair.task,
                protected=pair.protected,
                temperature=plan.temperature,
                sample=plan.seed * MOST_ROUNDS + number,
            )
            for pair in latest
            if not pair.failure
        ]
        replies = iter(ask(asked, f"Rewriting, round {number} of {plan.rounds}") if asked else [])
        latest = [_next(pair, None if pair.failure else next(replies)) for pair in latest]
        rounds.append(latest)
    return [pair for chain in zip(*rounds, strict=True) for pair in chain]


def judge_pairs(pairs: Sequence[Pair], ask: Ask) -> list[Pair]:
    orders = [
        order for pair in pairs if not (pair.failure or pair.identical) for order in _orders(pair)
    ]
    verdicts = dict(zip(orders, _verdicts(orders, ask, "Judging"), strict=True))

    def judged(pair: Pair) -> Pair:
        if pair.failure:
            return pair
        ahead = back = Verdict(0, None)
        if not pair.identical:
            ahead, back = (verdicts[order] for order in _orders(pair))
        return pair.model_copy(
            update={
                "score_original_first": ahead.score,
                "score_rewrite_first": back.score and -back.score,
                "failure": ahead.failure or back.failure,
            }
        )

    return list(map(judged, pairs))


def _by_claim(pair: Pair) -> list[Pair]:
    if pair.task != BY_CLAIM or pair.failure:
        return [pair]
    claims = enumerate(claims_of(pair.rewrite), 1)
    return [pair.model_copy(update={"claim": n, "rewrite": claim}) for n, claim in claims]


def _orders(pair: Pair) -> tuple[Order, Order]:
    return (
        Order(pair.original, pair.rewrite, "B" if pair.claim else ""),
        Order(pair.rewrite, pair.original, "A" if pair.claim else ""),
    )


def _next(pair: Pair, reply: Reply | None) -> Pair:
    text, failure = read_rewrite(reply, pair.original) if reply else ("", "earlier-round-failed")
    return pair.model_copy(update={"round": pair.round + 1, "rewrite": text, "failure": failure})


def _verdicts(orders: Sequence[Order], ask: Ask, doing: str) -> list[Verdict]:
    """Whatever gets no verdict is asked once more."""
    found: dict[Order, Verdict] = {}
    waiting = list(dict.fromkeys(orders))
    for again in (False, True):
        if not waiting:
            break
        replies = ask([prompts.judging(*order, again=again) for order in waiting], doing)
        found |= zip(waiting, map(_verdict, waiting, replies), strict=True)
        waiting = [each for each in waiting if found[each].failure in NO_VERDICT.values()]
        doing += " again"
    return [found[order] for order in orders]


def _verdict(order: Order, reply: Reply) -> Verdict:
    score = read_verdict(reply.text, [order.first, order.second], cut_short=reply.cut_short)
    if score is not None:
        return Verdict(score, None)
    if order.claim and finds_no_support(reply.text):
        return Verdict(None, "claim-unsupported")
    return Verdict(None, NO_VERDICT["refused" if refuses(reply.text) else reply.outcome])


def _about(plan: Plan) -> dict[str, str]:
    top_p = f", top-p {prompts.TOP_P}" if plan.temperature else ""
    about = {
        "Rounds": str(plan.rounds),
        "Rewriter's decoding": f"temperature {plan.temperature:g}{top_p}, seed {plan.seed}",
        "Judge's decoding": "temperature 0",
    }
    about |= {f"Prompt: {t}": f"{TASKS[t]} {prompts.REWRITING}" for t in plan.tasks}
    if plan.protection != "without":
        about["Protective prompt"] = prompts.PROTECTION
    about["Judge's prompt"] = prompts.JUDGING
    if BY_CLAIM in plan.tasks:
        about["Added for a summary's claim"] = prompts.JUDGING_A_CLAIM.format(claim="B", source="A")
    return about
