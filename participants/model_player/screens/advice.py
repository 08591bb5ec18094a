"""A trial with advice, and what can be done at each of its stages."""

from collections.abc import Iterator

from experiments.in_words import Choose, Gettext, Number, Question, Telling, Write
from experiments.paradigms.advice.answers import LONGEST_ANSWER
from experiments.paradigms.base import Json
from participants.model_player.screens import advice_card
from participants.model_player.screens.explanations import title_of
from participants.model_player.screens.feedback import feedback
from participants.model_player.screens.pages import sheet
from participants.model_player.screens.wording import WHAT_NOW, by_key, figure, percent, plain

MOST_MESSAGES = 10
"""To a live assistant in one trial, whatever the study allows."""


def tell(screen: Json, _: Gettext) -> Telling:
    stage = screen["stage"]
    if stage == "wait" or screen.get("ready") is False:
        return None
    if stage == "break":
        yield _("Take a short break")
        return {}
    if stage == "questions" and "item" not in screen:
        yield _("A few questions")
        return (yield from sheet(screen["questions"], _))

    place = {"number": screen["number"], "total": screen["total"]}
    if screen["practice"]:
        yield _("Practice question {number} of {total}", **place)
    else:
        yield _("Question {number} of {total}", **place)
    if "total_points" in screen:
        yield _("Points: {points}", points=figure(round(screen["total_points"], 2)))
    if stage == "timed_out":
        yield _("Time ran out for this question.")
        return {}

    yield from (*_item(screen, _), *advice_card.lines(screen, _), *_so_far(screen, _))
    if stage == "feedback":
        yield "\n".join(feedback(screen, _))
        return {}
    if offers := _offers(screen, _):
        options = dict(enumerate(["Go on" if stage == "watch" else "Answer now", *offers]))
        what_now = Choose(WHAT_NOW, options, lettered=False, no_button=0, on_screen=False)
        if chosen := (yield what_now):
            return offers[options[chosen]] or (yield from _message(screen["assistant"], _))
    return (yield from _response(screen, _))


def _item(screen: Json, _: Gettext) -> list[str]:
    item = screen["item"]
    profile = [
        f"- {line['label']}: {line['value'] or _('Not given')}"
        + (f" ({line['help']})" if line.get("help") else "")
        for line in item.get("profile", [])
    ]
    options = [f"{key}. {text}" for key, text in by_key(item["options"]).items()]
    text = plain(screen.get("html", ""))
    return [item["question"], "\n".join(profile), "\n".join(options), text]


def _so_far(screen: Json, _: Gettext) -> list[str]:
    titles = {"initial": _("Your first answer"), "final": _("Your answer")}
    if screen.get("delegated"):
        titles["final"] = screen["adviser"]["name"]
    return [
        f"{title}: {advice_card.answer_text(screen['item'], screen[name]['answer'])}"
        for name, title in titles.items()
        if name in screen
    ]


def _offers(screen: Json, _: Gettext) -> dict[str, Json | None]:
    """The action of each button besides the answer's own. Writing a message has none yet."""
    offers: dict[str, Json | None] = {}
    for place, each in enumerate(screen.get("explanations", [])):
        if not each["open"]:
            label = f"Open “{title_of(each, _)}”"
            offers[f"{label} ({place + 1})" if label in offers else label] = {
                "open_explanation": place
            }
    if screen["stage"] == "final" and "advice" not in screen:
        name = screen.get("adviser", {}).get("name")
        if screen.get("flow") == "delegation":
            offers[_("Let {adviser} answer", adviser=name)] = {"delegate": True}
        elif screen.get("offer", {}).get("open"):
            offers[_("Ask {adviser}", adviser=name)] = {"request": True}
    if (chat := screen.get("assistant")) and chat["open"] and len(chat["messages"]) < MOST_MESSAGES:
        offers[f"Write a message to {chat['name']}"] = None
    return offers | dict(_turning_away(screen, _))


def _turning_away(screen: Json, _: Gettext) -> Iterator[tuple[str, Json]]:
    """It can switch off where advice came and on where none has, so it can't flip for ever."""
    offering = screen.get("offering", {})
    if offering.get("may_dismiss"):
        yield _("Dismiss"), {"dismiss": True}
    if not offering.get("may_switch"):
        return
    if not offering["ai_off"] and offering["status"] in ("offered", "dismissed"):
        yield "Switch the advice off", {"ai": "off"}
    elif offering["ai_off"] and offering["status"] != "dismissed":
        yield "Switch the advice on", {"ai": "on"}


def _message(chat: Json, _: Gettext) -> Telling:
    return {"message": (yield Write(_("Your message"), chat["longest"]))}


def _response(screen: Json, _: Gettext) -> Telling:
    match screen["stage"]:
        case "watch":
            return {}
        case "questions":
            yield plain(screen["asking"])
            return (yield from sheet(screen["questions"], _))
        case "choose":
            for each in screen["advisers"]:
                if record := advice_card.record(each, _):
                    yield f"{each['name']}: {record}"
            names = {place: each["name"] for place, each in enumerate(screen["advisers"])}
            return {
                "adviser": (yield Choose(_("Whose advice do you want?"), names, lettered=False))
            }
        case "judge":
            return (yield from _judgement(screen["judge"], _))
    answer = yield _answer(screen, _)
    if screen["scale"]["kind"] == "none":
        return {"answer": answer}
    rating = yield _confidence(screen, _)
    is_rank = screen["scale"]["kind"] == "ordinal"
    return {"answer": answer, "confidence": rating if is_rank else rating / 100}


def _answer(screen: Json, _: Gettext) -> Question:
    item = screen["item"]
    title = _("Your final answer") if "initial" in screen else _("Your answer")
    if item["answer_type"] == "choice":
        return Choose(title, by_key(item["options"]))
    if item["answer_type"] == "text":
        return Write(title, LONGEST_ANSWER, brief=True)
    return Number(f"{title} ({item['unit']})" if item["unit"] else title)


def _confidence(screen: Json, _: Gettext) -> Question:
    scale, item = screen["scale"], screen["item"]
    text = _("How sure are you of your answer?")
    match scale["kind"]:
        case "ordinal":
            return Choose(text, dict(enumerate(scale["labels"], start=1)), lettered=False)
        case "guess_to_certain":
            low, high = _("Guessing"), _("Certain")
        case "class_probability":
            option = by_key(item["options"])[scale["option"]]
            text = _("How likely is it that the answer is “{option}”?", option=option)
            low, high = _("Surely not"), _("Surely")
        case _:
            text = _("How likely is it that your answer is right?")
            if item["answer_type"] == "number":
                share = percent(screen["tolerance"])
                text = _("How likely is it that you are within {share} of the truth?", share=share)
            low, high = _("Surely wrong"), _("Surely right")
    return Number(f"{text}\n0% = {low}\n100% = {high}", 0, 100, scale["step"])


def _judgement(judge: Json, _: Gettext) -> Telling:
    if judge["kind"] == "verdict":
        verdicts = {True: _("Right"), False: _("Wrong")}
        return {"right": (yield Choose(_("Is the advice right?"), verdicts, lettered=False))}
    lowest, second = (round(chance * 100) for chance in judge["scale"][:2])
    hint = _("100% is certain.")
    if lowest:
        hint = _("{chance} is a guess, and 100% is certain.", chance=f"{lowest}%")
    text = f"{_('How likely is it that the advice is right?')}\n{hint}"
    return {"probability": (yield Number(text, lowest, 100, second - lowest)) / 100}
