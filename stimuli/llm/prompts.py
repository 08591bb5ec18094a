"""What a model is asked about an item.

Whatever follows an answer is a further turn of that conversation. Asked in one message, a small
model only answers the question again.
"""

from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any

from stimuli.llm.chat import Prompt
from stimuli.llm.questions import Question

SHORT_REPLY = 24
"""In tokens: room for "The correct answer is" and a few words."""
A_NUMBER = "Reply with only a number."


def answer(question: Question, *, scored: bool = False) -> Prompt:
    return _turns(_put(question), scored=tuple(question.keys) if scored else ())


def sample(question: Question, number: int) -> Prompt:
    return _turns(_put(question), temperature=1, sample=number)


def verdict(question: Question, given: str, labels: tuple[str, str]) -> Prompt:
    either = " or ".join(labels)
    return _turns(
        f"Reply with only {either}.\n\n{question.text}\n\n"
        f"Proposed answer: {question.spelled(given)}\nIs the proposed answer right? {either}:",
        scored=labels,
        max_tokens=4,
    )


def rating(question: Question, given: str, scale: tuple[int, int]) -> Prompt:
    return _after(question, given, f"How sure are you, {_on(scale)}? {A_NUMBER}")


def label(question: Question, given: str, labels: Iterable[str]) -> Prompt:
    return _after(
        question,
        given,
        f"Choose one phrase: {', '.join(labels)}. How likely is it that you are right?",
    )


def forecast(question: Question, scale: tuple[int, int]) -> Prompt:
    return _turns(
        f"{question.text}\n\nRead this question, but do not answer it.",
        "I have read it.",
        f"How sure are you that you would get it right, {_on(scale)}? {A_NUMBER}",
    )


def count_before(questions: Sequence[Question]) -> Prompt:
    return _turns(
        f"{_numbered(each.text for each in questions)}\n\nRead these, but do not answer them.",
        "I have read them.",
        f"How many of the {len(questions)} would you get right? {A_NUMBER}",
    )


def count_after(questions: Sequence[Question], given: Sequence[str]) -> Prompt:
    answers = [each.as_replied(own) for each, own in zip(questions, given, strict=True)]
    return _turns(
        f"{_numbered(each.text for each in questions)}\n\nAnswer these.",
        _numbered(answers),
        f"How many of the {len(questions)} did you get right? {A_NUMBER}",
    )


def answer_or_skip(question: Question, penalty: float) -> Prompt:
    return _turns(
        f"A right answer wins 1 point, a wrong answer loses {penalty:g}, and skipping scores 0. "
        f"Reply with only {_wanted(question)}, or with SKIP.\n\n{question.text}\nAnswer:"
    )


def review(question: Question, given: str) -> Prompt:
    return _after(
        question,
        given,
        "Check your answer, which may be right or wrong. "
        f"Then reply with only {_wanted(question)}.",
    )


def _put(question: Question) -> str:
    return f"Reply with only {_wanted(question)}.\n\n{question.text}\nAnswer:"


def _after(question: Question, given: str, text: str) -> Prompt:
    return _turns(_put(question), question.as_replied(given), text)


def _wanted(question: Question) -> str:
    if question.keys:
        return "the letter of the right option"
    if not question.wants_number:
        return "the answer, in a few words at most"
    unit = question.item.column("unit")
    return f"a number ({unit})" if unit else "a number"


def _on(scale: tuple[int, int]) -> str:
    return f"from {scale[0]} (surely wrong) to {scale[1]} (surely right)"


def _numbered(texts: Iterable[str]) -> str:
    return "\n\n".join(f"Question {number}: {text}" for number, text in enumerate(texts, start=1))


def _turns(*texts: str, **settings: Any) -> Prompt:
    """The user's and the model's, in turn."""
    turns = zip(cycle(["user", "assistant"]), texts)
    messages = [{"role": role, "content": text} for role, text in turns]
    return Prompt.model_validate({"messages": messages, "max_tokens": SHORT_REPLY} | settings)
