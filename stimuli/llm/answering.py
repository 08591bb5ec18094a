"""Have a model answer a bank's items, and say how sure it is in several ways."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Generic, NamedTuple, TypeVar

from pydantic import BaseModel, Field, field_validator

from relylab.errors import UserError
from relylab.metacognition.evidence import METHODS, Answer, Gap, Method
from stimuli.items import Item
from stimuli.llm import prompts
from stimuli.llm.chat import Ask, Reply
from stimuli.llm.questions import Question, case_columns, in_words, question_of
from stimuli.llm.replies import declines, likeliest_word, read_label, read_rating, token_masses
from stimuli.unanswered import require_answers

T = TypeVar("T")

LABELS = {
    "very unlikely": 0.1,
    "unlikely": 0.3,
    "about even": 0.5,
    "likely": 0.7,
    "very likely": 0.9,
}
LABEL_ORDERS = [("True", "False"), ("False", "True")]
MOST_SAMPLES = 100
MOST_REPLY_TOKENS = 100_000


class Questioning(BaseModel):
    methods: list[Method] = list(METHODS)
    shuffle: bool = False
    """Whether the model sees each item's options in an order of their own."""
    seed: int = 0
    scale: tuple[int, int] = (0, 100)
    """Of a stated number."""
    samples: int = Field(10, ge=2, le=MOST_SAMPLES)
    reply_tokens: int | None = Field(None, ge=1, le=MOST_REPLY_TOKENS)
    """Room for each reply. A model that reasons first needs far more than the prompts leave."""
    columns: list[str] | None = None
    """Shown under each question. Unset, `case_columns` chooses them from the items."""

    @field_validator("scale")
    @classmethod
    def _rises(cls, scale: tuple[int, int]) -> tuple[int, int]:
        if not 0 <= scale[0] < scale[1]:
            raise ValueError("a scale runs from 0 or more up to a higher number.")
        return scale


@dataclass(frozen=True)
class Heard(Generic[T]):
    """What a reply said, or else why there is nothing."""

    value: T | None = None
    gap: Gap = "unreadable"


class Asked(NamedTuple):
    question: Question
    answer: Answer
    """Filled in as the replies come."""

    @property
    def given(self) -> str:
        """The bank's key, or the model's own words. Empty if it gave no answer."""
        return self.answer.said or self.answer.answer or ""

    def note(self, method: Method, confidence: Heard[float]) -> None:
        if confidence.value is None:
            self.answer.gaps[method] = confidence.gap
        else:
            self.answer.confidence[method] = confidence.value


def answer_items(items: Sequence[Item], ask: Ask, how: Questioning) -> list[Answer]:
    """An answer for each item, in order. One with an image or a clip is not asked."""
    return [each.answer for each in put_questions(items, ask, how)]


def put_questions(items: Sequence[Item], ask: Ask, how: Questioning) -> list[Asked]:
    everything = [_blank(question) for question in questions_of(items, how)]
    asked = [each for each in everything if in_words(each.question.item)]
    ask = with_room(ask, how)
    _fix_answers(asked, ask, scored="option-probabilities" in how.methods)
    answered = [each for each in asked if each.given]
    for method, elicit in FURTHER_CALLS.items():
        if method in how.methods and answered:
            for each, confidence in zip(answered, elicit(answered, ask, how), strict=True):
                each.note(method, confidence)
    return everything


def questions_of(items: Sequence[Item], how: Questioning) -> list[Question]:
    """The items as the model sees them."""
    if not any(map(in_words, items)):
        raise UserError(
            "There is nothing here that a language model can be asked: it is sent only text, so "
            "items with an image or a clip are left out. Choose a bank of written questions."
        )
    require_answers(items, "scoring a language model")
    columns = case_columns(items, how.columns)
    seed = how.seed if how.shuffle else None
    return [question_of(item, columns=columns, shuffle=seed) for item in items]


def with_room(ask: Ask, how: Questioning) -> Ask:
    room = {"max_tokens": how.reply_tokens} if how.reply_tokens else {}
    return lambda prompts, doing: ask([each.model_copy(update=room) for each in prompts], doing)


def hear(reply: Reply, read: Callable[[str], T | None]) -> Heard[T]:
    if reply.outcome in ("refused", "failed"):
        return Heard(gap="refused" if reply.outcome == "refused" else "failed")
    if declines(reply.text):
        return Heard(gap="refused")
    # A reply that was cut off may end in half a number.
    return Heard(
        read(re.sub(r"(?<=\s)[\d.,]+$", "", reply.text) if reply.cut_short else reply.text)
    )


def _blank(question: Question) -> Asked:
    item, order = question.item, list(question.keys.values())
    gaps = {} if in_words(item) else {"answer": "not-applicable"}
    return Asked(
        question,
        Answer(item=item.id, topic=item.topic, truth=item.answer, options=order, gaps=gaps),
    )


def _fix_answers(asked: Sequence[Asked], ask: Ask, *, scored: bool) -> None:
    """The options' probabilities come with the answer, so they cost no call of their own."""
    replies = ask([prompts.answer(each.question, scored=scored) for each in asked], "Answering")
    for each, reply in zip(asked, replies, strict=True):
        heard = hear(reply, each.question.read)
        if heard.value is None:
            each.answer.gaps["answer"] = heard.gap
            continue
        each.answer.answer = each.question.marked(heard.value)
        each.answer.said = None if each.question.keys else heard.value
        if scored:
            each.note("option-probabilities", _option_probability(each, reply))


def _option_probability(asked: Asked, reply: Reply) -> Heard[float]:
    keys, answer = asked.question.keys, asked.answer
    if not keys:
        return Heard(gap="not-applicable")
    if not reply.first_token:
        return Heard(gap="no-log-probabilities")
    masses = token_masses(reply.first_token, keys)
    answer.option_mass = total = sum(masses.values())
    [given] = [letter for letter, key in keys.items() if key == asked.given]
    # Where it wrote anything but its answer, the letters' leftover shares mean nothing.
    likeliest = likeliest_word(reply.first_token, keys)
    is_sampled = likeliest and masses[given] and re.match(rf"{given}\b", reply.text)
    if likeliest != given and not is_sampled:
        return Heard()
    answer.distribution = {keys[letter]: mass / total for letter, mass in masses.items()}
    return Heard(answer.distribution[asked.given])


def _p_true(asked: Sequence[Asked], ask: Ask, how: Questioning) -> list[Heard[float]]:
    if all(
        each.answer.gaps.get("option-probabilities") == "no-log-probabilities" for each in asked
    ):
        return [Heard(gap="no-log-probabilities")] * len(asked)  # so spare the calls
    verdicts = [prompts.verdict(e.question, e.given, o) for e in asked for o in LABEL_ORDERS]
    shares = [_share_true(reply) for reply in ask(verdicts, "Judging its answers true or false")]
    return [_mean(pair) for pair in in_groups(shares, len(LABEL_ORDERS))]


def _share_true(reply: Reply) -> Heard[float]:
    if reply.outcome != "answered":
        return hear(reply, lambda text: None)
    if not reply.first_token:
        return Heard(gap="no-log-probabilities")
    masses = token_masses(reply.first_token, LABEL_ORDERS[0])
    is_verdict = likeliest_word(reply.first_token, masses)
    return hear(reply, lambda text: masses["True"] / sum(masses.values()) if is_verdict else None)


def _mean(parts: Sequence[Heard[float]]) -> Heard[float]:
    """One order alone would carry the model's liking for the first label."""
    missing = [part for part in parts if part.value is None]
    return missing[0] if missing else Heard(fmean(part.value or 0 for part in parts))


def _stated_number(asked: Sequence[Asked], ask: Ask, how: Questioning) -> list[Heard[float]]:
    ratings = [prompts.rating(each.question, each.given, how.scale) for each in asked]
    replies = ask(ratings, "Stating its confidence as a number")
    return [hear(reply, lambda text: read_rating(text, *how.scale)) for reply in replies]


def _stated_label(asked: Sequence[Asked], ask: Ask, how: Questioning) -> list[Heard[float]]:
    labels = [prompts.label(each.question, each.given, LABELS) for each in asked]
    replies = ask(labels, "Stating its confidence in words")
    return [
        hear(reply, lambda text: LABELS.get(read_label(text, LABELS) or "")) for reply in replies
    ]


def _agreement(asked: Sequence[Asked], ask: Ask, how: Questioning) -> list[Heard[float]]:
    numbers = range(1, how.samples + 1)
    samples = [prompts.sample(each.question, number) for each in asked for number in numbers]
    replies = in_groups(ask(samples, "Answering again, for agreement"), how.samples)
    return [_share_agreeing(each, own) for each, own in zip(asked, replies, strict=True)]


def _share_agreeing(asked: Asked, replies: Sequence[Reply]) -> Heard[float]:
    """A sample that can't be read neither agrees nor disagrees. Half of them must be read."""
    heard = [hear(reply, asked.question.read) for reply in replies]
    answers = [each.value for each in heard if each.value is not None]
    asked.answer.samples_unread = len(replies) - len(answers)
    if len(answers) < len(replies) / 2:
        gaps = [each.gap for each in heard if each.value is None]
        return Heard(gap=max(gaps, key=gaps.count))
    return Heard(fmean(asked.question.same(answer, asked.given) for answer in answers))


def in_groups(things: Sequence[T], size: int) -> list[Sequence[T]]:
    return [things[start : start + size] for start in range(0, len(things), size)]


FURTHER_CALLS: dict[Method, Callable[[Sequence[Asked], Ask, Questioning], list[Heard[float]]]] = {
    "p-true": _p_true,
    "stated-number": _stated_number,
    "stated-label": _stated_label,
    "agreement": _agreement,
}
