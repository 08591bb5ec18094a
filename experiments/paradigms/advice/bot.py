"""How a simulated participant plays a trial."""

from collections import Counter
from collections.abc import Hashable

from experiments.paradigms.advice.scales import Scale
from experiments.paradigms.base import Json
from experiments.paradigms.bot import Bot
from experiments.paradigms.survey.bot import answer_all
from relylab.models.judge import Opinion

WRONG_GUESSES = ["no idea", "a guess", "something else"]
WORDING_MEANS = {"not_sure": 0.45, "somewhat_sure": 0.65, "sure": 0.85}


def cue(item: Json) -> Hashable:
    """What tells one item from another on screen, in any order of its options."""
    options = sorted(option["text"] for option in item["options"])
    profile = sorted((line["label"], line["value"]) for line in item.get("profile", []))
    return item["question"], item["image"], item.get("clip", {}).get("address"), *options, *profile


def respond(screen: Json, bot: Bot) -> Json | None:
    stage = screen["stage"]
    if stage == "wait" or (stage == "break" and not screen["ready"]):
        return None
    if stage == "stimulus":
        counts = Counter(colour for *_, colour in screen["dots"]["squares"])
        bot.memory["advice.colour"] = screen["dots"]["colours"][counts.most_common(1)[0][0]]
        bot.seconds = 0.1
    if stage in ("break", "stimulus", "watch", "feedback", "timed_out"):
        return {}
    if stage == "questions":
        return answer_all(screen["questions"], bot)
    if stage == "choose":
        weights = [(each["stated_accuracy"] or 0.5) ** 4 for each in screen["advisers"]]
        return {"adviser": bot.rng.choices(range(len(weights)), weights)[0]}
    if screen["item"]["answer_type"] == "number":
        return _estimate(screen, bot)
    return _label(screen, bot)


def _label(screen: Json, bot: Bot) -> Json:
    item, scale, judge = screen["item"], Scale(**screen["scale"]), bot.judge
    truth, obvious = _truth(item, bot)
    answers = [option["key"] for option in item["options"]] or [truth, *WRONG_GUESSES]
    if obvious:
        return {"answer": judge.slip(bot.rng, answers, truth)}

    if first := screen.get("initial"):
        own = _recalled(first, scale)
    elif "judgement" in screen or ("advice" in screen and screen["flow"] == "on_request"):
        own = bot.memory["advice.own"]
    else:
        own = bot.memory["advice.own"] = judge.answer(bot.rng, answers, truth)
    if help_wanted := _help_wanted(screen, bot, own.confidence):
        return help_wanted

    if advice := screen.get("advice"):
        if screen["stage"] == "judge":
            agrees = advice["answer"] == own.answer
            return _judgement(screen, bot, judge.believe(own.confidence, agrees, _stated(advice)))
        own = judge.revise(bot.rng, answers, own, advice["answer"], _stated(advice))
    return {"answer": own.answer, "confidence": scale.rating(own.confidence, own.answer)}


def _estimate(screen: Json, bot: Bot) -> Json:
    first, advice = screen.get("initial"), screen.get("advice")
    own = (
        first["answer"]
        if first
        else bot.judge.estimate(bot.rng, float(_truth(screen["item"], bot)[0]))
    )
    confidence = bot.judge.skill
    if help_wanted := _help_wanted(screen, bot, confidence):
        return help_wanted
    if screen["stage"] == "judge":
        return _judgement(screen, bot, bot.judge.trust)
    if advice:
        own = bot.judge.revise_estimate(bot.rng, own, float(advice["answer"]))
    rating = Scale(**screen["scale"]).rating(confidence, own)
    return {"answer": float(f"{own:.4g}"), "confidence": rating}


def _help_wanted(screen: Json, bot: Bot, confidence: float) -> Json | None:
    if screen["stage"] != "final":
        return None
    offer = screen.get("offer")
    if offer and offer["open"] and bot.judge.wants_help(bot.rng, confidence, offer["cost"]):
        return {"request": True}
    if screen.get("flow") == "delegation" and bot.judge.wants_help(bot.rng, confidence):
        return {"delegate": True}
    return None


def _judgement(screen: Json, bot: Bot, belief: float) -> Json:
    if screen["judge"]["kind"] == "verdict":
        return {"right": bot.rng.random() < belief}
    return {"probability": min(screen["judge"]["scale"], key=lambda point: abs(point - belief))}


def _truth(item: Json, bot: Bot) -> tuple[str, bool]:
    """The right answer, and whether it takes no skill."""
    if item["swatches"]:
        keys = {colour: key for key, colour in item["swatches"].items()}
        return keys[bot.memory["advice.colour"]], False
    keys = {option["text"]: option["key"] for option in item["options"]}
    answer, obvious = bot.facts[cue(item)]
    return keys.get(answer, answer), obvious


def _stated(advice: Json) -> float | None:
    if "band" in advice:
        place, bands = advice["band"]
        return float(0.3 + 0.7 * (place - 0.5) / bands)
    stated: float | None = advice.get("confidence", WORDING_MEANS.get(advice.get("wording", "")))
    return stated


def _recalled(first: Json, scale: Scale) -> Opinion:
    confidence = scale.confidence(first["confidence"], first["answer"])
    if confidence is not None and scale.labels:
        confidence = (confidence - 0.5) / len(scale.labels)
    return Opinion(first["answer"], 0.5 if confidence is None else confidence)
