from typing import Any

from pydantic import Field, TypeAdapter, field_validator

from experiments.declare import Column, Markdown, Model, Text, refuse_repeats
from experiments.markup import to_html
from experiments.paradigms.base import (
    Client,
    InvalidAction,
    Json,
    Outcome,
    Paradigm,
    Turn,
    parse_action,
)
from experiments.paradigms.bot import Bot
from experiments.paradigms.survey.questions import AnyQuestion, Question, Values


class SurveySettings(Model):
    questions: list[AnyQuestion] = Field(min_length=1)
    """Shown on one page, in this order."""
    text: Markdown = ""
    """Shown above the questions."""
    title: Text | None = None
    """The page's heading."""

    @field_validator("questions")
    @classmethod
    def _named_apart(cls, questions: list[AnyQuestion]) -> list[AnyQuestion]:
        refuse_repeats((question.name for question in questions), "questions")
        return questions


class Answers(Model):
    answers: dict[str, Any]


class Survey(Paradigm[SurveySettings]):
    """A page of questions. The answers go to the participant table, as `step.question`."""

    Settings = SurveySettings
    example = {
        "questions": [
            {"type": "single", "name": "ai_use", "text": "Use AI?", "options": ["Yes", "No"]},
            {"type": "multiple", "name": "uses", "text": "For?", "options": ["Work", "Fun"]},
            {"type": "likert", "name": "trust", "text": "The AI was", "statements": ["Useful"]},
            {"type": "slider", "name": "ai_score", "text": "How often was it right?"},
            {"type": "number", "name": "age", "text": "Your age", "min": 18, "whole": True},
            {"type": "text", "name": "comments", "text": "Any comments?", "required": False},
        ]
    }

    def view(self, turn: Turn) -> Json:
        return {
            "title": self.settings.title,
            "html": to_html(self.settings.text),
            "questions": [question.view() for question in self.settings.questions],
        }

    def apply(self, turn: Turn, action: Json, client: Client) -> Outcome:
        given = dict(parse_action(Answers, action).answers)
        values: Values = {}
        for question in self.settings.questions:
            if (answer := given.pop(question.name, None)) is not None:
                values |= question.read(answer)
            elif question.required:
                raise question.refusal("an answer is required")
        if given:
            raise InvalidAction(f"{next(iter(given))}: this page has no such question.")
        return Outcome(answers=values)

    def answer_columns(self) -> list[Column]:
        return [column for question in self.settings.questions for column in question.columns()]

    @classmethod
    def bot(cls, screen: Json, bot: Bot) -> Json:
        questions = map(_as_question, screen["questions"])
        return {"answers": {each.name: each.any_answer(bot.rng) for each in questions}}


_question: TypeAdapter[Question] = TypeAdapter(AnyQuestion)


def _as_question(shown: Json) -> Question:
    keyed = {
        name: {each["key"]: each["text"] for each in shown[name]}
        for name in ("options", "statements")
        if name in shown
    }
    return _question.validate_python(shown | keyed)
