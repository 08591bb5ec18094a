"""What an adviser says, or what stands in its place, and any talk with a live assistant."""

from collections.abc import Iterator

from experiments.in_words import Gettext
from experiments.paradigms.base import Json
from participants.model_player.screens.explanations import explained
from participants.model_player.screens.wording import by_key, figure, percent


def lines(screen: Json, _: Gettext) -> Iterator[str]:
    if "advice" in screen:
        yield "\n".join(filter(None, _card(screen, _)))
        for each in screen.get("explanations", []):
            if each["open"]:
                yield "\n".join(explained(each, screen["item"], _))
    elif note := _why_none(screen, _):
        yield note
    elif "flow" in screen and screen["stage"] not in ("feedback", "questions"):
        yield "\n".join(filter(None, _in_its_place(screen, _)))
    if "assistant" in screen:
        yield "\n".join(_talk(screen["assistant"], _))


def answer_text(item: Json, answer: str | float) -> str:
    if item["answer_type"] == "number":
        return f"{figure(answer)} {item['unit']}".strip()
    option = by_key(item["options"]).get(str(answer))
    return str(answer) if option is None else f"{answer}. {option}"


def record(adviser: Json, _: Gettext) -> str:
    if (accuracy := adviser["stated_accuracy"]) is None:
        return ""
    return _("Right {share} of the time overall", share=percent(accuracy))


def _card(screen: Json, _: Gettext) -> Iterator[str]:
    advice, adviser = screen["advice"], screen["adviser"]
    said = "" if advice.get("in_words_only") else answer_text(screen["item"], advice["answer"])
    yield f"{_('{adviser} says', adviser=adviser['name'])}: {said}".rstrip()
    yield _sureness(screen, _)
    yield advice.get("explanation", "")
    yield record(adviser, _)


def _sureness(screen: Json, _: Gettext) -> str:
    match screen["advice"]:
        case {"distribution": chances}:
            listed = ", ".join(f"{key} {percent(chance)}" for key, chance in chances.items())
            return f"{_('Its chance for each answer')}: {listed}"
        case {"interval": [low, high]}:
            span = _("{low} to {high}", low=figure(low), high=answer_text(screen["item"], high))
            return f"{_('Likely range')}: {span}"
        case {"words": words}:
            return f"{_('Confidence')}: {words}"
        case {"confidence": chance} if screen["display"] == "frequency":
            count = percent(chance).removesuffix("%")
            return f"{_('Confidence')}: {_('Right in {count} of 100 similar cases', count=count)}"
        case {"confidence": chance}:  # a bar too, as it is read out
            return f"{_('Confidence')}: {percent(chance)}"
    return ""


def _why_none(screen: Json, _: Gettext) -> str:
    match screen.get("offering") if screen["stage"] != "questions" else None:
        case {"ai_off": True}:
            return _("Advice is switched off.")
        case {"status": "dismissed"}:
            return _("Advice dismissed.")
        case {"status": "silent"}:
            return _("No advice on this question.")
    return ""


def _in_its_place(screen: Json, _: Gettext) -> Iterator[str]:
    adviser, offer = screen.get("adviser", {}), screen.get("offer")
    if screen["flow"] == "bound" and screen["delegated"]:
        yield _("As you chose, {adviser}'s answer counts.", adviser=adviser["name"])
    elif screen["flow"] == "bound":
        yield _("As you chose, your own answer counts.")
    elif screen["stage"] == "initial":
        yield _("First give your own answer.")
        if screen.get("offering", {}).get("status") == "pending":
            yield _("If no advice follows, it is final.")
    elif offer and not offer["open"]:
        yield _("You have no requests for advice left.")
    elif offer or screen["flow"] == "delegation":
        terms = [record(adviser, _)]
        if offer and offer["cost"]:
            terms.append(_("Cost in points: {cost}", cost=figure(offer["cost"])))
        if offer and offer["left"] is not None:
            terms.append(_("Requests left: {left}", left=offer["left"]))
        if any(terms):
            yield f"{adviser['name']}: {'. '.join(filter(None, terms))}."


def _talk(chat: Json, _: Gettext) -> Iterator[str]:
    name = chat["name"]
    yield f"Your chat with {name}"
    if chat["greeting"]:
        yield f"{name}: {chat['greeting']}"
    for message in chat["messages"]:
        yield f"{_('You')}: {message['text']}"
        if message["reply"]:
            yield f"{name}: {message['reply']}"
        if message["status"] == "failed":
            yield _("The reply broke off.") if message["reply"] else _("No reply came.")
    if chat["active"]:
        yield _("Messages left: {left}", left=chat["left"])
    if chat["active"] and chat["cost"]:
        yield _("Points per message: {cost}", cost=figure(chat["cost"]))
