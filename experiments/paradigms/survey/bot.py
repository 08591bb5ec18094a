"""How a simulated participant answers questions."""

from collections.abc import Iterable, Sequence

from pydantic import TypeAdapter

from experiments.paradigms.base import Json
from experiments.paradigms.bot import Bot, Fact
from experiments.paradigms.survey.questions import AnyQuestion, Question

_question: TypeAdapter[Question] = TypeAdapter(AnyQuestion)


def facts_about(questions: Sequence[Question]) -> Iterable[Fact]:
    return ()


def answer_all(shown: Sequence[Json], bot: Bot) -> Json:
    questions = map(_as_question, shown)
    return {"answers": {each.name: each.any_answer(bot.rng) for each in questions}}


def _as_question(shown: Json) -> Question:
    if shown["type"] == "self_or_ai":
        shown = shown | {"type": "single"}
    keyed = {
        name: {each["key"]: each["text"] for each in shown[name]}
        for name in ("options", "statements")
        if name in shown
    }
    return _question.validate_python(shown | keyed)
