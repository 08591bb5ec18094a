"""Put a logged action into plain words.

The built-in steps have wordings of their own. Any other's action is spelt out field by field.
"""

from collections.abc import Callable, Iterator
from typing import Any

from experiments import registry
from experiments.engine import LEAVE
from experiments.paradigms import certainty
from experiments.paradigms.base import Json
from experiments.paradigms.games.paradigm import GameParadigm

Wording = Callable[[Json, Json], Iterator[str]]
"""Takes a screen and the action that answered it, and yields lines."""


CLIP_NOTES = {
    "ready": "The clip had loaded, so the clock started",
    "play": "Started the clip",
    "pause": "Paused the clip at {at} s",
    "resume": "Went on with the clip from {at} s",
    "end": "Played the clip to its end",
    "transcript": "Opened the transcript",
}
ROUND_ENDINGS = {
    None: "Went on from the round's result",
    "interrupted": "Went on from a round that was interrupted",
    "partner_left": "Went on from a round that a partner had left",
    "absent": "Went on from a round that they had been gone from for too long",
}
DESK_ACTIONS = {
    "ready": "Asked for a first item",
    "waiting": "Had nothing to label, and looked again",
    "done": "Went on, since no more labels were needed",
}


def retell(screen: Json, action: Json) -> list[str]:
    if action == LEAVE:
        return ["Chose to leave the study"]
    wording = _game if is_game(screen) else WORDINGS.get(screen["type"], _any_step)
    return list(wording(screen, action)) or ["Went on"]


def is_game(screen: Json) -> bool:
    return issubclass(registry.paradigms().get(screen["type"], object), GameParadigm)


def unanswered(screen: Json) -> str:
    if is_game(screen) and screen["stage"] == "playing":
        return "Has not finished this round"
    if (screen["type"], screen.get("stage")) == ("waiting_room", "waiting"):
        return "Has not been matched yet"
    if screen["type"] == "expert_labels" and screen["stage"] in ("waiting", "fetching"):
        return "Is waiting for an item"
    return "Has not answered this screen"


def scores_in(columns: Json) -> Json:
    """Those of a round's outcome or row that count what was won."""
    named = {name: each for name, each in columns.items() if name.endswith(("_score", "_tokens"))}
    return {name: score for name, score in named.items() if score is not None}


def scores_in_words(scores: Json) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {_plain(each)}" for name, each in scores.items())


def part_of_step(screen: Json) -> str:
    """Such as "3 of 40", where the screen says which of its step's trials it is."""
    if is_game(screen):
        return (
            "practice" if screen["practice"] else f"round {screen['round']} of {screen['rounds']}"
        )
    if screen["type"] == "expert_labels" and screen["stage"] == "item":
        return f"item {screen['labelled'] + screen['passed'] + 1}"
    number, total = screen.get("number"), screen.get("total")
    if not isinstance(number, int):
        return ""
    return f"trial {number} of {total}" if isinstance(total, int) else f"trial {number}"


def attention_mark(entry: Json, screen: Json, action: Json) -> str:
    """For an action on an attention check, whose entry in the plan holds what was asked for."""
    if screen.get("stage") == "timed_out":
        return "Attention check failed"
    for given, wanted in (("answer", "truth"), ("submit", "solution")):
        if given in action and wanted in entry:
            return f"Attention check {'passed' if action[given] == entry[wanted] else 'failed'}"
    return "Attention check"


def _any_step(screen: Json, action: Json) -> Iterator[str]:
    for name, value in action.items():
        yield f"{name.replace('_', ' ').capitalize()}: {_plain(value)}"


def _consent(screen: Json, action: Json) -> Iterator[str]:
    yield "Agreed to take part" if action["agree"] else "Declined to take part"


def _comprehension(screen: Json, action: Json) -> Iterator[str]:
    for question, key in zip(screen["questions"], action["answers"], strict=True):
        yield f"{question['text']} — {_option(question['options'], key)}"


def _survey(screen: Json, action: Json) -> Iterator[str]:
    for question in screen["questions"]:
        answer = action["answers"].get(question["name"])
        if answer in (None, "", [], {}):
            said = "no answer"
        elif question["type"] == "likert":
            said = "; ".join(
                f"{_option(question['statements'], key)}: {question['scale'][point - 1]}"
                for key, point in answer.items()
            )
        elif "options" in question:
            keys = answer if isinstance(answer, list) else [answer]
            said = ", ".join(_option(question["options"], key) for key in keys)
        else:
            said = _plain(answer)
        yield f"{question['text']} — {said}"


def _handover(screen: Json, action: Json) -> Iterator[str]:
    yield "Came back from the outside survey, with its code"


def _advice(screen: Json, action: Json) -> Iterator[str]:
    match screen["stage"], action:
        case _, {"clip": what}:
            yield CLIP_NOTES[what].format(at=_plain(action.get("at", 0)))
        case _, {"open_explanation": _}:
            yield "Opened an explanation"
        case _, {"follow_link": address}:
            yield f"Followed a source's link to {address}"
        case _, {"dismiss": _}:
            yield "Dismissed the advice"
        case _, {"ai": position}:
            yield f"Switched the AI {position}"
        case _, {"overlay_missing": _}:
            yield "Could not load an explanation's overlay"
        case _, {"dismiss": _}:
            yield "Dismissed the advice"
        case _, {"ai": position}:
            yield f"Switched the AI {position}"
        case "timed_out", _:
            yield "Responded after time had run out" if action else "Went on after time ran out"
        case _, {"message": text}:
            yield f"Wrote to the assistant: “{text}”"
        case "stimulus", _ if not action:
            yield "Was shown the dots"
        case "feedback", _:
            yield "Went on from the feedback"
        case "questions", {"answers": _}:
            yield from _survey(screen, action)
        case "watch", _ if not action and "advice" not in screen:
            yield "Went on from a question with no advice"
        case "watch", _ if not action:
            yield f"Watched {screen['adviser']['name']} say {_advised(screen)}"
        case _, {"fault": _}:
            what = "recording" if "clip" in screen["item"] else "picture"
            yield f"Skipped the question, since its {what} would not load"
        case _, {"request": _}:
            yield "Asked for advice"
        case _, {"delegate": _}:
            yield f"Let {screen['adviser']['name']} answer"
        case _, {"adviser": place}:
            yield f"Chose the advice of {screen['advisers'][place]['name']}"
        case _, {"right": right}:
            yield f"Judged the advice {'right' if right else 'wrong'}"
        case _, {"probability": chance}:
            yield f"Gave the advice a {chance:.0%} chance of being right"
        case _, {"answer": answer}:
            yield _answered(screen, answer) + _sureness(screen["scale"], action.get("confidence"))
    if "answer" in action and "advice" in screen:
        yield f"{screen['adviser']['name']} had said {_advised(screen)}"
    elif screen["stage"] in ("final", "feedback") and not action.keys() - {"answer", "confidence"}:
        yield from _without_advice(screen.get("offering", {}))


def _without_advice(offering: Json) -> Iterator[str]:
    if offering.get("status") == "silent":
        yield (
            "The AI was switched off" if offering.get("ai_off") else "No advice came on this trial"
        )


def _advised(screen: Json) -> str:
    return _answer(screen, screen["advice"]["answer"])


def _answered(screen: Json, answer: Any) -> str:
    if "initial" not in screen:
        verb = "Answered"
    else:
        verb = "Kept" if screen["initial"]["answer"] == answer else "Changed to"
    return f"{verb} {_answer(screen, answer)}"


def _answer(screen: Json, answer: Any) -> str:
    item = screen["item"]
    if item["answer_type"] == "number":
        return f"{_plain(answer)} {item['unit']}".strip()
    return f"“{_option(item['options'], answer)}”"


def _sureness(scale: Json, rating: float | None) -> str:
    if rating is None:
        return ""
    if scale["kind"] == "ordinal":
        return f", with confidence “{scale['labels'][int(rating) - 1]}”"
    if scale["kind"] == "class_probability":
        return f", giving option {scale['option']} a {rating:.0%} chance"
    return f", with confidence {rating:.0%}"


def _puzzles(screen: Json, action: Json) -> Iterator[str]:
    match screen["stage"], action:
        case "stopped", _:
            yield "Responded after time had run out" if action else "Went on after time ran out"
        case "result", _:
            yield "Went on from the result"
        case _, {"move": moved, "to": position}:
            yield f"Moved {moved} to position {position}"
        case _, {"submit": order}:
            kept = order == screen.get("attempt", {}).get("order")
            yield f"{'Kept' if kept else 'Submitted'} the order {' '.join(order)}"
        case _, {"request": _}:
            yield "Asked the AI"


def _game(screen: Json, action: Json) -> Iterator[str]:
    if screen["stage"] == "ready":
        yield "Started the round"
    elif "questions" in screen and "answers" in action:
        yield from _survey(screen, action)
    elif action:
        yield from _any_step(screen, action)
    else:
        yield ROUND_ENDINGS[screen.get("fault")]


def _waiting_room(screen: Json, action: Json) -> Iterator[str]:
    if screen["stage"] == "ready":
        yield "Entered the waiting room"
    elif screen["matched"]:
        yield "Was put in a group"
    else:
        yield "Found no group in time"


def _expert_labels(screen: Json, action: Json) -> Iterator[str]:
    if not (item := screen.get("item")):
        yield DESK_ACTIONS[screen["stage"]]
        return
    if "label" in action:
        yield f"Labelled it “{_option(item['options'], action['label'])}”"
    else:
        yield "Passed, since its picture would not load" if "fault" in action else "Passed on it"
    yield f"Item: {item['question'] or item['image_alt'] or 'a picture'}"


def _certainty(screen: Json, action: Json) -> Iterator[str]:
    yield f"{certainty.QUESTION} — {certainty.OPTIONS[action['answer']]}"
    yield from (f"Text {each['key']}: {each['text']}" for each in screen["texts"])


def _option(options: list[Json], key: Any) -> str:
    return next((each["text"] for each in options if each["key"] == key), _plain(key))


def _plain(value: Any) -> str:
    match value:
        case None:
            return "nothing"
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.15g}"
        case list():
            return ", ".join(map(_plain, value))
        case dict():
            return "; ".join(f"{name}: {_plain(each)}" for name, each in value.items())
    return str(value)


WORDINGS: dict[str, Wording] = {
    "advice": _advice,
    "certainty": _certainty,
    "comprehension": _comprehension,
    "consent": _consent,
    "expert_labels": _expert_labels,
    "handover": _handover,
    "puzzles": _puzzles,
    "screening": _survey,
    "survey": _survey,
    "waiting_room": _waiting_room,
}
