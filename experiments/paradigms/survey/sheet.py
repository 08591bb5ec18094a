"""Questions that are answered together, on a survey's page or inside a block."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator

from experiments.declare import Column, Model, Rows, refuse_repeats
from experiments.paradigms.base import InvalidAction, Json, parse_action
from experiments.paradigms.survey.questions import AnyQuestion, Question, Values


def _named_apart(questions: list[AnyQuestion]) -> list[AnyQuestion]:
    refuse_repeats((question.name for question in questions), "questions")
    return questions


class FromLibrary:
    """In `Annotated`, has the builder offer the library's questionnaires as new rows."""

    from_library = True


Questions = Annotated[
    list[AnyQuestion], AfterValidator(_named_apart), Rows("question"), FromLibrary()
]


class Answers(Model):
    answers: dict[str, Any]


class Sheet:
    def __init__(self, questions: Sequence[Question], seed: str) -> None:
        """The same seed gives the same order of whatever is shuffled."""
        self.questions = [each.dealt(f"{seed}:{each.name}") for each in questions]

    def view(self) -> list[Json]:
        return [question.view() for question in self.questions]

    def read(self, action: Json) -> Values:
        given = dict(parse_action(Answers, action).answers)
        values: Values = {}
        for question in self.questions:
            values |= question.as_shown()
            if (answer := given.pop(question.name, None)) is not None:
                values |= question.read(answer)
            elif question.required:
                raise question.refusal("an answer is required")
        if given:
            raise InvalidAction(f"{next(iter(given))}: this page has no such question.")
        return values


def columns_for(questions: Sequence[Question]) -> list[Column]:
    return [column for question in questions for column in question.columns()]
