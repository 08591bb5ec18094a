"""Say what form a question's answer should take, and read it from a reply without guessing."""

import re
from collections.abc import Iterator, Mapping
from itertools import count, product
from string import ascii_uppercase
from typing import Any

from experiments.in_words import Choose, ChooseSeveral, Number, Order, Question, Write
from participants.model_player.screens.wording import figure
from stimuli.llm.chat import Reply
from stimuli.llm.refusals import refuses
from stimuli.llm.replies import EDGES, declines, read_letter, read_number, read_words

SKIP = "SKIP"
LARGEST_NUMBER = 1e15


class Unreadable(Exception):
    """Its message is told to the model, and to the researcher."""


def posed(question: Question) -> str:
    lines = [question.text]
    if isinstance(question, Choose) and _by_words(question):
        lines += [f"- {text}" for text in question.options.values()]
    elif isinstance(question, Choose | ChooseSeveral):
        lines += [f"{letter}. {question.options[key]}" for letter, key in _keys(question).items()]
    return "\n".join([*lines, wanted(question)])


def wanted(question: Question) -> str:
    match question:
        case Choose():
            form = f"the {'exact words' if _by_words(question) else 'letter'} of one option"
        case ChooseSeveral():
            form = "the letters of the options that you choose, with commas between them"
        case Number():
            form = _number_wanted(question)
        case Order():
            form = f"the {len(question.letters)} letters in your order, with spaces between them"
        case Write(brief=True):
            form = "your answer in a few words"
        case Write():
            form = f"what you would write, in at most {question.longest:,} characters"
        case _:
            raise TypeError(f"{type(question).__name__} is no kind of question.")
    skipping = "" if question.required else f" This is optional: to leave it out, reply {SKIP}."
    return f"Reply with {form}, and nothing else.{skipping}"


def read(question: Question, reply: Reply) -> Any:
    """The answer, which is None only if the model chose to skip it."""
    text = reply.text
    if text.strip(EDGES).upper() == SKIP and not _offers_skip(question):
        if question.required:
            raise Unreadable("This question can't be skipped.")
        return None
    if reply.cut_short:
        if isinstance(question, Write) or "\n" not in text:
            raise Unreadable("The reply was too long, and was cut off.")
        text = text.rpartition("\n")[0]
    match question:
        case Choose():
            return _one(question, text)
        case ChooseSeveral():
            return _several(question, text)
        case Number():
            return _number(question, text)
        case Order():
            return _order(question, text)
        case Write():
            return _writing(question, text)


def in_words(question: Question, answer: Any) -> str:
    """As the model is reminded of it, and as the researcher reads it."""
    if answer is None:
        return "(no answer)"
    match question:
        case Choose():
            return question.options[answer]
        case ChooseSeveral():
            return "; ".join(question.options[key] for key in answer)
        case Number():
            return figure(answer)
        case Order():
            return " ".join(answer)
    return str(answer)


def _keys(question: Choose | ChooseSeveral) -> dict[str, Any]:
    """By letter. Keys that are letters stay, since advice and feedback name them."""
    keys = list(question.options)
    if sorted(map(str, keys)) == list(map(str, keys)) and {*keys} <= {*ascii_uppercase}:
        return {key: key for key in keys}
    return dict(zip(_letters(), keys, strict=False))


def _by_words(question: Choose) -> bool:
    texts = {text.strip(EDGES).casefold() for text in question.options.values()}
    return not question.lettered and len(texts - {""}) == len(question.options)


def _letters() -> Iterator[str]:
    for length in count(1):
        yield from map("".join, product(ascii_uppercase, repeat=length))


def _offers_skip(question: Question) -> bool:
    options: Mapping[Any, str] = getattr(question, "options", {})
    return SKIP in map(str.upper, options.values())


def _one(question: Choose, text: str) -> Any:
    keys = _keys(question)
    if _by_words(question):  # under names that no reply gives
        keys = {f"option-{letter}": key for letter, key in keys.items()}
        text = text.removeprefix("- ")
    letter = read_letter(text, {letter: question.options[key] for letter, key in keys.items()})
    if letter is None:
        raise Unreadable("The reply did not name exactly one of the options.")
    return keys[letter]


def _several(question: ChooseSeveral, text: str) -> list[Any]:
    keys = _keys(question)
    options = {letter: question.options[key] for letter, key in keys.items()}
    for between in (r"\n", r"[\n,;]|\band\b", r"[\s,;]"):  # an option's text may hold any of these
        parts = [part for part in re.split(between, text) if part.strip()]
        letters = {read_letter(part, options) for part in parts}
        if letters and None not in letters and len(letters) >= len(_named(text, keys)):
            return [key for letter, key in keys.items() if letter in letters]
    raise Unreadable("The reply was not a list of the options' letters.")


def _named(text: str, letters: Mapping[str, Any]) -> set[str]:
    return set(re.findall(r"\b([A-Z]+)(?:[.),]|$)", text, re.MULTILINE)) & letters.keys()


def _number_wanted(question: Number) -> str:
    low, high, step = question.low, question.high, question.step
    is_whole = step == 1 and not (low or 0) % 1
    form = "one whole number" if is_whole else "one number in digits"
    if low is not None and high is not None:
        form += f" from {figure(low)} to {figure(high)}"
    elif low is not None:
        form += f" of at least {figure(low)}"
    elif high is not None:
        form += f" of at most {figure(high)}"
    return form + (f", in steps of {figure(step)}" if step and not is_whole else "")


def _number(question: Number, text: str) -> float:
    if (number := read_number(text)) is None:
        raise Unreadable("The reply did not hold exactly one number.")
    low = -LARGEST_NUMBER if question.low is None else question.low
    high = LARGEST_NUMBER if question.high is None else question.high
    if not low <= number <= high:
        raise Unreadable(f"{figure(number)} is outside the range.")
    if question.step and round((number - (question.low or 0)) / question.step, 6) % 1:
        raise Unreadable(f"{figure(number)} is not one of the values that can be given.")
    return int(number) if number.is_integer() else number


def _order(question: Order, text: str) -> str:
    size = len(question.letters)
    listed = rf"\b[{question.letters}](?:[ ,*-]*[{question.letters}]){{{size - 1},}}\b"
    orders = {re.sub(r"[^A-Z]", "", found) for found in re.findall(listed, text)}
    if len(orders) != 1 or sorted(order := orders.pop()) != sorted(question.letters):
        raise Unreadable(f"The reply did not give each of {' '.join(question.letters)} once.")
    return order


def _writing(question: Write, text: str) -> str:
    if refuses(text):
        raise Unreadable("The reply was a refusal.")
    if question.brief and (declines(text) or not (text := read_words(text, "") or "")):
        raise Unreadable("The reply was not an answer of a few words.")
    if len(text) > question.longest:
        raise Unreadable(f"The reply had {len(text):,} characters.")
    return text
