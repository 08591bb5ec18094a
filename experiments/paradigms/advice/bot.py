"""How a simulated participant plays a trial."""

from collections.abc import Hashable

from experiments.paradigms.advice.scales import Scale
from experiments.paradigms.base import Json
from experiments.paradigms.bot import Bot
from relylab.models.judge import Opinion


def cue(item: Json) -> Hashable:
    """What tells one item from another on screen."""
    return item["question"], item["image"], *(option["text"] for option in item["options"])


def respond(screen: Json, bot: Bot) -> Json:
    if screen["stage"] == "feedback":
        return {}
    keys = [option["key"] for option in screen["item"]["options"]]
    scale = Scale(**screen["scale"])
    truth, obvious = bot.facts[cue(screen["item"])]

    if obvious:
        opinion = Opinion(bot.judge.slip(bot.rng, keys, truth), 1)
    elif first := screen.get("initial"):
        opinion = _recalled(first, scale, len(keys))
    else:
        opinion = bot.judge.answer(bot.rng, keys, truth)
    if advice := screen.get("advice"):
        stated = advice.get("confidence")
        opinion = bot.judge.revise(bot.rng, keys, opinion, advice["answer"], stated)

    rating = scale.rating(opinion.confidence, opinion.answer, len(keys))
    return {"answer": opinion.answer, "confidence": rating}


def _recalled(first: Json, scale: Scale, options: int) -> Opinion:
    confidence = scale.confidence(first["confidence"], first["answer"], options)
    if confidence is not None and scale.labels:
        confidence = (confidence - 0.5) / len(scale.labels)
    return Opinion(first["answer"], 0.5 if confidence is None else confidence)
