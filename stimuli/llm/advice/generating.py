"""Ask a model for its advice on a whole bank. The command and the job both come through here."""

from collections.abc import Mapping, Sequence
from typing import Self

from django.db import transaction
from pydantic import BaseModel, Field, model_validator

from core.access import Actor
from relylab.errors import UserError
from relylab.metacognition.evidence import METHODS, Method
from stimuli.banks import locked_bank
from stimuli.llm.advice.advice import ItemAdvice
from stimuli.llm.advice.explaining import explanation_prompt, read_explanation
from stimuli.llm.advice.models import ModelAdviser, model_advisers
from stimuli.llm.advice.storing import Stored, check_any_given, settle_name, store_advice
from stimuli.llm.advice.styles import LONG_WORDS, SHORT_WORDS, STYLES
from stimuli.llm.answering import LABEL_ORDERS, Asked, Questioning, answer_items, put_questions
from stimuli.llm.asking import Asker
from stimuli.llm.chat import Prompt, Reply
from stimuli.llm.questions import in_words
from stimuli.models import Bank

CALLS_PER_ITEM: dict[Method, int] = {
    "option-probabilities": 0,
    "p-true": len(LABEL_ORDERS),
    "stated-number": 1,
    "stated-label": 1,
    "agreement": Questioning().samples,
}
"""Beside the one for the answer."""


class Commission(BaseModel):
    """What a researcher asks for."""

    methods: list[Method] = Field(list(METHODS), min_length=1)
    show: Method | None = None
    """Whose confidence studies use. Unset, it is the first of `methods` that gives any."""
    explain: bool = True
    short_words: int = SHORT_WORDS
    long_words: int = LONG_WORDS
    reply_tokens: int | None = None
    """Room for each reply, for a model that reasons first."""
    name: str | None = None
    replace: bool = False

    @model_validator(mode="after")
    def _asks_for_what_it_shows(self) -> Self:
        self.methods = list(dict.fromkeys(filter(None, [*self.methods, self.show])))
        return self

    @property
    def steps(self) -> int:
        """How many times the model is handed prompts."""
        further = sum(CALLS_PER_ITEM[method] > 0 for method in self.methods)
        return 1 + further + len(STYLES) * self.explain


def advise_bank(bank: Bank, asker: Asker, wanted: Commission, *, by: Actor = None) -> Stored:
    """The bank changes only at the end, so work that stops halfway leaves it as it was."""
    items = [row.to_item() for row in bank.items.all()]
    model = str(asker.inquiry.identity["model"])
    settle_name(bank, items, model=model, name=wanted.name, replace=wanted.replace)

    talk, how = Talk(asker), Questioning(**wanted.model_dump(include={"methods", "reply_tokens"}))
    asked = put_questions(items, talk.ask, how)
    advice = {each.answer.item: _as_advice(each) for each in asked}
    method = wanted.show or _first_that_works(wanted.methods, advice)
    advice = {code: each.showing(method) for code, each in advice.items()}
    check_any_given(advice, method)
    for each in asked:
        talk.retrace(each, how)
    if wanted.explain:
        _explain([each for each in asked if each.given], advice, talk, wanted)
    for code, calls in talk.calls().items():
        advice[code].calls = calls
    return store_advice(
        bank,
        items,
        advice,
        model=model,
        method=method,
        name=wanted.name,
        inquiry=asker.inquiry,
        replace=wanted.replace,
        by=by,
    )


@transaction.atomic
def show_method(adviser: ModelAdviser, method: Method, *, by: Actor = None) -> Stored:
    """Have studies use another of the confidences that were kept."""
    bank = locked_bank(adviser.bank)
    if not model_advisers(bank).filter(pk=adviser.pk, made_at=adviser.made_at).exists():
        raise UserError("The bank's advice has just changed. Look at it, and choose again.")
    return store_advice(
        bank,
        None,
        {each.code: each.advice.showing(method) for each in adviser.originals.all()},
        model=adviser.model,
        method=method,
        name=str(adviser),
        inquiry=adviser.inquiry,
        by=by,
    )


class Talk:
    """Notes which item each prompt was about, so that a researcher can read the calls by item."""

    def __init__(self, asker: Asker) -> None:
        self._asker = asker
        self._replies: dict[Prompt, Reply] = {}
        self._purposes: dict[str, dict[Prompt, str]] = {}

    def ask(self, prompts: Sequence[Prompt], doing: str) -> list[Reply]:
        replies = self._asker(prompts, doing)
        self._replies.update(zip(prompts, replies, strict=True))
        return replies

    def note(self, code: str, prompt: Prompt, doing: str) -> None:
        self._purposes.setdefault(code, {}).setdefault(prompt, doing)

    def retrace(self, asked: Asked, how: Questioning) -> None:
        """Questions are put many at a time. Putting one alone, from memory, shows which are its."""
        item = asked.question.item

        def recall(prompts: Sequence[Prompt], doing: str) -> list[Reply]:
            for prompt in prompts:
                self.note(item.id, prompt, doing)
            return [self._replies[prompt] for prompt in prompts]

        if in_words(item):
            answer_items([item], recall, how.model_copy(update={"columns": asked.question.columns}))

    def calls(self) -> dict[str, dict[int, str]]:
        """By item, each call's key and purpose."""
        made = self._asker.inquiry.calls.order_by("pk").values_list("pk", "prompt")
        keys = {Prompt.model_validate(prompt): key for key, prompt in made}
        return {
            code: {keys[prompt]: doing for prompt, doing in purposes.items()}
            for code, purposes in self._purposes.items()
        }


def _as_advice(asked: Asked) -> ItemAdvice:
    answer = asked.answer
    return ItemAdvice(
        answer=asked.given or None,  # spelled as the bank does, it would show that it is right
        lack=answer.gaps.get("answer"),
        confidences=answer.confidence,
        gaps={method: answer.gaps[method] for method in METHODS if method in answer.gaps},
        option_shares=answer.distribution,
        option_mass=answer.option_mass,
    )


def _first_that_works(methods: Sequence[Method], advice: Mapping[str, ItemAdvice]) -> Method:
    working = {method for each in advice.values() for method in each.confidences}
    return next((method for method in methods if method in working), methods[0])


def _explain(
    answered: Sequence[Asked], advice: Mapping[str, ItemAdvice], talk: Talk, wanted: Commission
) -> None:
    for style in STYLES:
        doing = f"Explaining: {style}"
        words = wanted.short_words if style.length == "short" else wanted.long_words
        prompts = [explanation_prompt(e.question, e.given, style.wording, words) for e in answered]
        if wanted.reply_tokens:
            prompts = [
                each.model_copy(update={"max_tokens": each.max_tokens + wanted.reply_tokens})
                for each in prompts
            ]
        for each, prompt, reply in zip(answered, prompts, talk.ask(prompts, doing), strict=True):
            own = advice[each.answer.item]
            text, flags = read_explanation(reply, each.question, each.given, style.wording)
            own.explanations[style.column] = text
            own.flags |= {style.column: flags} if flags else {}
            talk.note(each.answer.item, prompt, doing)
