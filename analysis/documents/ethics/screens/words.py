"""A screen in plain words, for a reader without scripts. It is told as to a language model."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from analysis.documents.ethics.screens.live import round_in_words, wait_in_words
from analysis.documents.ethics.screens.panel import desk_in_words
from experiments import in_words as said
from experiments import registry
from experiments.paradigms.base import Json
from experiments.paradigms.games.paradigm import GameParadigm
from participants.model_player.screens import teller_of
from participants.model_player.screens.wording import figure, plain

MOST_LINES = 2_000


def in_words(screen: Json, gettext: said.Gettext) -> str:
    return "\n\n".join(filter(None, _lines(screen, gettext)))


def _lines(screen: Json, _: said.Gettext) -> Iterator[str]:
    """A model is never shown dots, pictures, recordings or waits, so those are added here."""
    is_trial = screen["type"] == "advice"
    if is_trial and (offering := screen.get("offering", {})).get("may_switch"):
        yield _switch(offering, _)
        screen = screen | {"offering": offering | {"may_switch": False}}
    if is_trial and (dots := screen.get("dots")):
        yield f"[{len(dots['squares'])} moving squares, in {len(dots['colours'])} colours]"
    elif is_trial and screen["stage"] == "wait":
        yield from _told(screen | {"stage": "watch"}, _)
        yield f"{_('The advice appears in')} [a countdown]"
    elif screen.get("ready") is False and screen["type"] in ("advice", "break"):
        yield from _told(screen | {"ready": True}, _)
        yield f"{_('You can go on in')} [a countdown]"
    elif screen["type"] == "handover":
        yield screen["title"] or _("The next part is on another site")
        yield plain(screen["html"])
        yield f"[{_('Open the survey')}]"
    elif screen["type"] == "waiting_room":
        yield from wait_in_words(screen, _)
    elif screen["type"] == "expert_labels":
        yield from desk_in_words(screen, _)
    elif issubclass(registry.paradigms()[screen["type"]], GameParadigm):
        yield from round_in_words(screen, _)
        if questions := screen.get("questions"):
            sheet = {"type": "survey", "title": "…", "html": "", "questions": questions}
            yield from islice(_told(sheet, _), 1, None)
    else:
        yield from list(_told(screen, _)) or _texts({**screen, "type": None})
    if is_trial and (item := screen.get("item")):
        yield from _media(item)


def _switch(offering: Json, _: said.Gettext) -> str:
    name = offering["name"]
    label = _("Advice from {adviser}", adviser=name) if name else _("Advice")
    return f"[A switch: {label}, {_('Off') if offering['ai_off'] else _('On')}]"


def _media(item: Json) -> Iterator[str]:
    if item["image"]:
        yield f"[Picture: {item['image_alt'] or 'not described'}]"
    if clip := item.get("clip"):
        length = f" of {figure(round(clip['seconds'], 1))} s" if clip["seconds"] else ""
        yield f"[A recording ({clip['kind']}){length}] {clip['transcript']}".strip()


def _told(screen: Json, gettext: said.Gettext) -> Iterator[str]:
    if (teller := teller_of(screen["type"])) is None:
        return
    telling, answer = teller(screen, gettext), None
    with suppress(StopIteration):
        for _ in range(MOST_LINES):
            part, answer = telling.send(answer), None
            if isinstance(part, said.Question):
                blank, answer = _blank(part)
                yield f"{part.text}\n{blank}" if part.on_screen else blank
            elif not isinstance(part, said.Elapsed):
                yield part if isinstance(part, str) else part.text


def _blank(question: said.Question) -> tuple[str, Any]:
    """How it is answered, and an answer with which the telling goes on."""
    match question:
        case said.Choose(options=options):
            shown = (text for key, text in options.items() if key != question.no_button)
            return f"[{' | '.join(shown)}]", next(iter(options))
        case said.ChooseSeveral(options=options):
            return f"[{' | '.join(options.values())}]", []
        case said.Number(low=low):
            return "[a number]", low or 0
        case said.Order(letters=letters):
            return "[an order]", letters
    return "[text]", ""


def _texts(value: Any) -> Iterator[str]:
    """For a paradigm with no `in_words`: all the text that its screen is sent."""
    if isinstance(value, dict):
        for name, each in value.items():
            if isinstance(each, str):
                yield plain(each) if name == "html" else f"{name}: {each}"
            elif isinstance(each, int | float):
                yield f"{name}: {each}"
            else:
                yield from _texts(each)
    elif isinstance(value, list):
        for each in value:
            yield from [each] if isinstance(each, str) else _texts(each)
