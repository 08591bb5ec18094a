"""Rewrite each text round after round, and have every rewrite judged against its original."""

from collections.abc import Sequence
from typing import NamedTuple

from relylab.distortion.pairs import Failure, Judged, Pair, Score
from stimuli.llm.asking import Asker
from stimuli.llm.chat import Ask, Reply
from stimuli.llm.distortion import prompts
from stimuli.llm.distortion.plan import ARMS, MOST_ROUNDS, TASKS, Plan
from stimuli.llm.distortion.rewrites import read_rewrite
from stimuli.llm.distortion.texts import Texts
from stimuli.llm.distortion.verdicts import read_verdict
from stimuli.llm.refusals import refuses

MOST_CONTROLS = 10
NO_VERDICT: dict[str, Failure] = {"refused": "verdict-refused", "failed": "verdict-failed"}


class Verdict(NamedTuple):
    score: Score
    """Positive if the second text is the more certain."""
    failure: Failure | None


def run(texts: Texts, plan: Plan, *, model: Asker, judge: Asker) -> Judged:
    copies = [(text, text) for text in texts.by_id.values()][:MOST_CONTROLS]
    # First, so that a judge that can't be reached is found out before any rewrite is paid for.
    controls = [each.score for each in _verdicts(copies, judge, "Checking the judge")]
    pairs = judge_pairs(rewrite(texts, plan, model), judge)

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
        order
        for pair in pairs
        if not (pair.failure or pair.identical)
        for order in [(pair.original, pair.rewrite), (pair.rewrite, pair.original)]
    ]
    verdicts = dict(zip(orders, _verdicts(orders, ask, "Judging"), strict=True))

    def judged(pair: Pair) -> Pair:
        if pair.failure:
            return pair
        ahead = back = Verdict(0, None)
        if not pair.identical:
            ahead = verdicts[pair.original, pair.rewrite]
            back = verdicts[pair.rewrite, pair.original]
        return pair.model_copy(
            update={
                "score_original_first": ahead.score,
                "score_rewrite_first": back.score and -back.score,
                "failure": ahead.failure or back.failure,
            }
        )

    return list(map(judged, pairs))


def _next(pair: Pair, reply: Reply | None) -> Pair:
    text, failure = read_rewrite(reply, pair.original) if reply else ("", "earlier-round-failed")
    return pair.model_copy(update={"round": pair.round + 1, "rewrite": text, "failure": failure})


def _verdicts(orders: Sequence[tuple[str, str]], ask: Ask, doing: str) -> list[Verdict]:
    """Whatever gets no verdict is asked once more."""
    found: dict[tuple[str, str], Verdict] = {}
    waiting = list(dict.fromkeys(orders))
    for again in (False, True):
        if not waiting:
            break
        replies = ask([prompts.judging(*order, again=again) for order in waiting], doing)
        for order, reply in zip(waiting, replies, strict=True):
            score = read_verdict(reply.text, order, cut_short=reply.cut_short)
            outcome = "refused" if refuses(reply.text) else reply.outcome
            failure = NO_VERDICT.get(outcome, "verdict-unreadable")
            found[order] = Verdict(score, failure if score is None else None)
        waiting = [order for order in waiting if found[order].failure]
        doing += " again"
    return [found[order] for order in orders]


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
    return about | {"Judge's prompt": prompts.JUDGING}
