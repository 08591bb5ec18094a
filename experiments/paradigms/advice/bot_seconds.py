"""How long a simulated participant takes over each screen of a trial."""

from collections.abc import Iterator

from experiments.paradigms.base import Json
from experiments.paradigms.bot import Bot

# A typical person's seconds, reading aside.
AT_STAGE = {"break": 15, "choose": 3, "judge": 2.5, "watch": 3, "feedback": 1.5, "timed_out": 2}
TO_ANSWER = {"dots": 3, "choice": 7, "text": 10, "number": 10}
TO_RECONSIDER, TO_RATE, TO_LOOK, FOR_A_LINE = 2, 1.5, 3, 1
TO_FETCH = 0.1
LEAD_IN, PACED = "advice.lead_in", "advice.paced"


def take_time(screen: Json, bot: Bot) -> None:
    if screen["stage"] == "stimulus":
        bot.seconds = TO_FETCH
    elif screen["stage"] not in ("wait", "questions"):
        usual = bot.seconds
        bot.take(_to_respond(screen), *_texts(screen))
        if "deadline" in screen:  # it hurries
            bot.seconds = min(bot.seconds, usual)


def sit_through(screen: Json, bot: Bot) -> float:
    """The seconds for which the screen takes no response, however quick the bot is."""
    seconds: float = bot.memory.pop(LEAD_IN, 0)
    if dots := screen.get("dots"):  # they play at the start of the next screen
        bot.memory[LEAD_IN] = dots["pause_seconds"] + dots["seconds"]
    was_paced, bot.memory[PACED] = bot.memory.get(PACED), screen.get("pace") and screen["number"]
    if "pace" in screen and was_paced != screen["number"]:
        seconds += screen["pace"]["response"]
    return seconds


def _to_respond(screen: Json) -> float:
    if "item" not in screen or screen["stage"] in ("feedback", "timed_out"):
        return AT_STAGE[screen["stage"]]
    item, seen = screen["item"], "initial" in screen or "judgement" in screen
    looking = TO_LOOK * sum(each["open"] for each in screen.get("explanations", ()))
    if not seen:
        looking += TO_LOOK * bool(item["image"]) + FOR_A_LINE * len(item.get("profile", ()))
    if screen["stage"] in AT_STAGE:
        return float(looking + AT_STAGE[screen["stage"]])
    rating = TO_RATE * (screen["scale"]["kind"] != "none")
    kind = "dots" if item["swatches"] else item["answer_type"]
    return float(looking + rating + (TO_RECONSIDER if seen else TO_ANSWER[kind]))


def _texts(screen: Json) -> Iterator[str | None]:
    yield screen.get("html")
    if item := screen.get("item"):
        yield item["question"]
        yield from (option["text"] for option in item["options"])
    if advice := screen.get("advice"):
        yield advice.get("explanation")
    for explanation in screen.get("explanations", ()):
        if explanation["open"]:
            yield from (part.get("text") for part in explanation["parts"])
