"""A logic puzzle. The model gives a whole order at once, and so makes no moves."""

from collections.abc import Iterator

from experiments.in_words import Choose, Elapsed, Gettext, Order, Telling
from experiments.paradigms.base import Json
from participants.model_player.screens.wording import WHAT_NOW, figure

SECONDS_AN_ATTEMPT = 60
"""Without them, a phase that lasts some minutes would use up every puzzle."""


def tell(screen: Json, _: Gettext) -> Telling:
    if screen["stage"] == "stopped":
        yield _("Time is up")
        return {}
    yield _title(screen, _)
    yield "\n".join(_clues(screen, _))
    if "ai" in screen:
        yield "\n".join(_assistant(screen["ai"], _))
    if screen["stage"] == "result":
        yield "\n".join(_result(screen, _))
        return {}

    if (clock := screen["clock"]) and clock["left_ms"]:
        minutes, seconds = divmod(round(clock["left_ms"] / 1000), 60)
        yield f"{_('Time left')} {minutes}:{seconds:02}"
    yield f"{_('Your order')}: {_row(screen['order'], screen, _)}"
    if attempt := screen.get("attempt"):
        yield _(
            "In the right position: {right} of 6. You can change your answer or keep it.",
            right=attempt["right"],
        )
    if screen.get("ai", {}).get("can_ask"):
        options = {False: "Answer now", True: _("Ask the AI")}
        if (yield Choose(WHAT_NOW, options, lettered=False, no_button=False, on_screen=False)):
            return {"request": True}
    question = "Your order, from position 1 on the left to position 6 on the right"
    order = yield Order(question, "".join(sorted(screen["order"])), on_screen=False)
    yield Elapsed(SECONDS_AN_ATTEMPT)
    return {"submit": order}


def _title(screen: Json, _: Gettext) -> str:
    number, total = screen["number"], screen["total"]
    if screen["practice"]:
        return _("Practice puzzle {number}", number=number)
    if total:
        return _("Puzzle {number} of {total}", number=number, total=total)
    return _("Puzzle {number}", number=number)


def _clues(screen: Json, _: Gettext) -> Iterator[str]:
    yield f"{_('Clues')}:"
    if "wanted" in screen:
        yield _("This one is an attention check. Put the objects in this order:")
        yield " ".join(screen["wanted"])
    for clue in screen["clues"]:
        named = dict(zip("xy", clue["objects"], strict=False), number=clue["number"])
        wordings = {
            "before": _("{x} is somewhere to the left of {y}.", **named),
            "directly_before": _("{x} is directly to the left of {y}.", **named),
            "adjacent": _("{x} and {y} are next to each other.", **named),
            "between": _("Exactly one object is between {x} and {y}.", **named)
            if clue["number"] == 1
            else _("Exactly two objects are between {x} and {y}.", **named),
            "end": _("{x} is either first or last.", **named),
            "not_at": _("{x} is not in position {number}.", **named),
        }
        yield f"- {wordings[clue['kind']]}"


def _row(order: str, screen: Json, _: Gettext) -> str:
    shapes = {
        "line": _("marked with a line"),
        "ring": _("marked with a ring"),
        "triangle": _("marked with a triangle"),
    }
    marks = {each: f" ({shapes[shape]})" for each, shape in screen["markers"].items()}
    return ", ".join(each + marks.get(each, "") for each in order)


def _assistant(ai: Json, _: Gettext) -> Iterator[str]:
    yield f"{_('AI assistant')}:"
    if ai["objects"] == 1:
        yield _("A request gives the position of one object.")
    else:
        yield _("A request gives the positions of {count} objects.", count=ai["objects"])
    if ai["cost"] and ai["charge"] == "if_solved":
        yield _("It costs {cost} points if you solve the puzzle.", cost=figure(ai["cost"]))
    elif ai["cost"]:
        yield _("It costs {cost} points.", cost=figure(ai["cost"]))
    for hint in ai["hints"]:
        yield _("{x} belongs in position {position}.", x=hint["object"], position=hint["position"])
    yield f"{_('Requests on this puzzle')}: {ai['requests']}"


def _result(screen: Json, _: Gettext) -> Iterator[str]:
    attempt = screen["attempt"]
    yield f"{_('Your answer')}: {_row(attempt['order'], screen, _)}"
    if attempt["right"] == len(attempt["order"]):
        yield _("Solved! All six are in the right position.")
    else:
        yield _("Not solved. In the right position: {right} of 6.", right=attempt["right"])
        if screen["solution"]:
            yield f"{_('The solution')}: {_row(screen['solution'], screen, _)}"
    if not screen["practice"]:
        yield _("Points for this puzzle: {points}", points=figure(screen["points"]))
