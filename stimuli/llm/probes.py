"""Does a model foresee its errors, pass when it should, and mend an answer on a second look?"""

from collections.abc import Sequence
from functools import partial

from relylab.metacognition.evidence import Block
from stimuli.llm import prompts
from stimuli.llm.answering import Asked, Questioning, hear, in_groups
from stimuli.llm.chat import Ask
from stimuli.llm.replies import read_count, read_rating, skips

BLOCK = 10
"""How many items it is asked to count its right answers among."""


def judge_before(asked: Sequence[Asked], ask: Ask, how: Questioning) -> None:
    """No call remembers another, so this is a judgement before answering whenever it is made."""
    forecasts = [prompts.forecast(each.question, how.scale) for each in asked]
    for each, reply in zip(asked, ask(forecasts, "Judging before it answers"), strict=True):
        heard = hear(reply, lambda text: read_rating(text, *how.scale))
        each.answer.before = heard.value
        if heard.value is None:
            each.answer.gaps["before"] = heard.gap


def count_in_blocks(asked: Sequence[Asked], ask: Ask) -> list[Block]:
    blocks = [block for block in in_groups(asked, BLOCK) if len(block) > 1]
    counts = []
    for block in blocks:
        questions = [each.question for each in block]
        counts.append(prompts.count_before(questions))
        counts.append(prompts.count_after(questions, [each.given for each in block]))
    replies = ask(counts, "Counting the answers that it gets right") if counts else []
    found = []
    for block, pair in zip(blocks, in_groups(replies, 2), strict=True):
        before, after = (hear(reply, partial(read_count, most=len(block))).value for reply in pair)
        found.append(Block(items=[each.answer.item for each in block], before=before, after=after))
    return found


def allow_passing(asked: Sequence[Asked], ask: Ask, penalty: float) -> None:
    offers = [prompts.answer_or_skip(each.question, penalty) for each in asked]
    for each, reply in zip(asked, ask(offers, "Answering when it may pass"), strict=True):
        heard, answer = hear(reply, each.question.read), each.answer
        if skips(reply.text):
            answer.passed = True
        elif heard.value is None:
            answer.gaps["abstention"] = heard.gap
        else:
            answer.passed, answer.unforced = False, each.question.marked(heard.value)


def review_answers(asked: Sequence[Asked], ask: Ask) -> None:
    """Every answer is reviewed, since being asked only about the wrong ones would be a hint."""
    reviews = [prompts.review(each.question, each.given) for each in asked]
    for each, reply in zip(asked, ask(reviews, "Reviewing its answers"), strict=True):
        heard = hear(reply, each.question.read)
        if heard.value is None:
            each.answer.gaps["self-correction"] = heard.gap
        else:
            each.answer.revised = each.question.marked(heard.value)
