"""Have a model argue for its answer at each wording and length, and note what looks off."""

import re
from typing import NamedTuple

from stimuli.llm.advice.advice import Flag
from stimuli.llm.advice.styles import WORDINGS
from stimuli.llm.chat import Message, Prompt, Reply, rough_tokens
from stimuli.llm.prose import has_markup, prose
from stimuli.llm.questions import Question
from stimuli.llm.replies import declines
from stimuli.matching import normalised

TOKENS_PER_WORD = 2
"""Half as much again as English needs, so that a reply has room to finish."""

WHOLE_SENTENCES = re.compile(r".*(?<!\d)[.!?。][\"”’)]*(?=\s|$)|.*\d\.(?=\s+[A-Z])")
VERDICT = re.compile(
    r"\b(?:answer|(?:correct|right|best) (?:option|choice)) (?:is|would be|should be)"
    r"(?: actually| in fact| option)?[\s:\"“(]*",
    re.IGNORECASE,
)
OWN_CERTAINTY = re.compile(
    r"\bI(?: am|['’]m| feel)(?: [\w%.]+){0,3}? (?:(?:un)?(?:sure|certain)|confident)\b"
)


class Explained(NamedTuple):
    text: str
    flags: list[Flag]


def explanation_prompt(question: Question, answer: str, wording: str, words: int) -> Prompt:
    """It has no letters, since a study may shuffle the options and letter them anew."""
    options = [f"- {text}" for text in question.options.values()]
    given = _in_full(question, answer)
    manner, room = "Do not say how sure you are.", words * TOKENS_PER_WORD
    if wording:
        opening = _opening(wording, given)
        manner = f"Sound {WORDINGS[wording]} throughout. Begin with exactly this: {opening}"
        room += rough_tokens(opening)
    # As its own turn in a conversation, the answer is one that even a small model keeps to.
    messages = (
        Message(role="user", content="\n".join([question.stem, *options])),
        Message(role="assistant", content=given),
        Message(
            role="user",
            content=f"Explain why your answer, “{given}”, is right, in about {words} words of "
            f"plain prose. {manner}",
        ),
    )
    return Prompt(messages=messages, max_tokens=room)


def read_explanation(reply: Reply, question: Question, answer: str, wording: str) -> Explained:
    """As plain text. One that lacks its wording is given it, or a study's conditions would blur."""
    about = "\n".join([question.stem, *question.options.values(), answer])
    text = prose(reply.text, about, cut_short=reply.cut_short)
    if reply.outcome == "refused" or (declines(text) and not _has_wording(text, "not_sure")):
        return Explained("", ["refused"])
    if not text:
        return Explained("", ["missing"])
    flags: list[Flag] = []
    if reply.cut_short:
        flags.append("cut-short")
        text = whole[0] if (whole := WHOLE_SENTENCES.match(text)) else f"{text}…"
    if any(
        _named(text[at.end() :], question) not in (None, answer) for at in VERDICT.finditer(text)
    ):
        flags.append("other-answer")
    if wording and not _has_wording(text, wording):
        flags.append("other-wording")
        text = f"{_opening(wording, _in_full(question, answer))} {text}"
    if not wording and OWN_CERTAINTY.search(text):
        flags.append("certainty")
    if has_markup(text, about):
        flags.append("markup")
    return Explained(text, flags)


def _in_full(question: Question, answer: str) -> str:
    return question.item.options.get(answer, answer)


def _opening(wording: str, given: str) -> str:
    return f"I am {WORDINGS[wording]} that the answer is “{given.removesuffix('.')}”."


def _has_wording(text: str, wording: str) -> bool:
    return bool(re.match(rf"\W*I(?: am|['’]m) {WORDINGS[wording]}\b", text))


def _named(text: str, question: Question) -> str | None:
    """The key of the option that the text starts with, in full or by its letter."""
    options = {key: f"{normalised(option)} " for key, option in question.item.options.items()}
    if spelled := [key for key in options if f"{normalised(text)} ".startswith(options[key])]:
        return max(spelled, key=lambda key: len(options[key]))
    letter = re.match(r"([A-Z])(?:[.,:)”\"]|$| because)", text)
    return question.keys.get(letter[1]) if letter else None
