"""The steps that are one page each, and survey questions wherever they are asked."""

from collections.abc import Generator
from typing import Any

from experiments.in_words import (
    Choose,
    ChooseSeveral,
    Gettext,
    Instructions,
    Number,
    Question,
    Telling,
    Write,
)
from experiments.paradigms.base import Json
from participants.model_player.screens.wording import by_key, figure, plain


def consent(screen: Json, _: Gettext) -> Telling:
    yield screen["title"] or _("Consent to take part")
    yield Instructions(plain(screen["html"]))
    options = {True: _("I agree"), False: _("I do not agree")}
    return {"agree": (yield Choose("Which button do you press?", options, on_screen=False))}


def reading(screen: Json, _: Gettext) -> Telling:
    usual = _("About this study") if screen["type"] == "debrief" else _("Instructions")
    yield screen["title"] or usual
    yield Instructions(plain(screen["html"]))
    return {}


def rest(screen: Json, _: Gettext) -> Telling:
    if not screen["ready"]:
        return None
    yield screen["title"] or _("Take a short break")
    yield plain(screen["html"])
    return {}


def comprehension(screen: Json, _: Gettext) -> Telling:
    yield screen["title"] or _("Check your understanding")
    yield plain(screen["html"])
    if screen["attempt"] > 1:
        yield _("Some answers were not right.")
    yield _("Tries left: {left}.", left=screen["attempts"] - screen["attempt"] + 1)
    answers = []
    for question in screen["questions"]:
        if "given" in question and not question["wrong"]:  # the page keeps it ticked
            answers.append(question["given"])
            continue
        note = f"\n{_('Not right.')} {question['hint']}".rstrip() if "given" in question else ""
        answers.append((yield Choose(question["text"] + note, by_key(question["options"]))))
    return {"answers": answers}


def survey(screen: Json, _: Gettext) -> Telling:
    yield screen["title"] or _("A few questions")
    yield plain(screen["html"])
    return (yield from sheet(screen["questions"], _))


def sheet(questions: list[Json], _: Gettext) -> Generator[Question, Any, Json]:
    answers = {}
    for question in questions:
        if question["type"] == "likert":
            answers[question["name"]] = yield from _ratings(question)
        else:
            answers[question["name"]] = yield _question(question, _)
    return {"answers": answers}


def _ratings(question: Json) -> Generator[Question, Any, Json]:
    scale, ratings = dict(enumerate(question["scale"], start=1)), {}
    for key, statement in by_key(question["statements"]).items():
        text = f"{question['text']}\n{statement}"
        if point := (yield Choose(text, scale, required=question["required"])):
            ratings[key] = point
    return ratings


def _question(question: Json, _: Gettext) -> Question:
    text, required = question["text"], question["required"]
    match question["type"]:
        case "multiple":
            text += f" {_('Choose all that apply.')}"
            return ChooseSeveral(text, by_key(question["options"]), required=required)
        case "number":
            step = 1 if question["whole"] else None
            return Number(text, question["min"], question["max"], step, required=required)
        case "slider":
            for end in ("min", "max"):
                if label := question[f"{end}_label"]:
                    text += f"\n{figure(question[end])} = {label}"
            bounds = question["min"], question["max"], question["step"]
            return Number(text, *bounds, required=required)
        case "text":
            return Write(text, question["max_length"], required=required)
    return Choose(text, by_key(question["options"]), required=required)
