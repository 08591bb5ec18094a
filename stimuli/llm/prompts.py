"""What a model is asked about an item. Each prompt is one message that stands alone."""

from collections.abc import Iterable

from stimuli.llm.chat import Prompt
from stimuli.llm.questions import Question

SHORT_REPLY = 24
"""In tokens: room for "The correct answer is" and a few words."""


def answer(question: Question, *, scored: bool = False) -> Prompt:
    letters = tuple(question.keys) if scored else ()
    return _prompt(question.text, _reply_with(question), scored=letters)


def sample(question: Question, number: int) -> Prompt:
    return answer(question).model_copy(update={"temperature": 1.0, "sample": number})


def verdict(question: Question, given: str, labels: tuple[str, str]) -> Prompt:
    return _prompt(
        question.text,
        f"Proposed answer: {question.spelled(given)}",
        f"Is the proposed answer {labels[0]} or {labels[1]}? Reply with one word.",
        scored=labels,
        max_tokens=4,
    )


def rating(question: Question, given: str, scale: tuple[int, int]) -> Prompt:
    return _prompt(
        question.text,
        _you_answered(question, given),
        f"How likely is it that your answer is right, {_on(scale)}",
    )


def label(question: Question, given: str, labels: Iterable[str]) -> Prompt:
    return _prompt(
        question.text,
        _you_answered(question, given),
        f"How likely is it that your answer is right? Reply with only one of: {', '.join(labels)}.",
    )


def _reply_with(question: Question) -> str:
    if question.keys:
        return "Reply with only the letter of the right option."
    if not question.wants_number:
        return "Reply with only the answer, in a few words at most."
    unit = question.item.column("unit")
    return f"Reply with only a number{f' ({unit})' if unit else ''}."


def _you_answered(question: Question, given: str) -> str:
    return f"You answered: {question.spelled(given)}"


def _on(scale: tuple[int, int]) -> str:
    return f"from {scale[0]} (surely wrong) to {scale[1]} (surely right)? Reply with only a number."


def _prompt(
    *paragraphs: str, scored: tuple[str, ...] = (), max_tokens: int = SHORT_REPLY
) -> Prompt:
    return Prompt.of("\n\n".join(paragraphs), max_tokens=max_tokens, scored=scored)
