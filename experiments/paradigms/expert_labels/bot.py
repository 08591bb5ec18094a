"""Simulated experts, who agree with the classifier in part and with each other somewhat more."""

from collections.abc import Iterator, Sequence
from math import log
from random import Random

from experiments.paradigms.base import Json
from experiments.paradigms.bot import Bot, Fact
from experiments.paradigms.expert_labels.asking import STAND_IN_ITEMS, Case
from experiments.paradigms.expert_labels.bank import probabilities_of
from stimuli.items import Item

# In log-odds, for each class.
SHARED_SD = 0.8
"""Of what every expert sees in an item, and the classifier doesn't."""
OWN_SD = 0.6
"""Of one typical expert's reading of an item."""
OWN_SD_SPREAD = 0.4
"""Of the logarithm of that, between experts."""
LEANING_SD = 0.25
"""Of an expert's liking for a class."""
LEAST_PROBABILITY = 1e-3
PASS_RATE = 0.01
SECONDS_TO_LABEL = 3


def facts_of(bank: str, items: Sequence[Item]) -> Iterator[Fact]:
    yield ("panel", bank), items[:STAND_IN_ITEMS]
    for item in items:
        shared = Random(f"panel:{item.id}")
        evidence = [
            log(max(probability, LEAST_PROBABILITY)) + shared.gauss(0, SHARED_SD)
            for probability in probabilities_of(item)
        ]
        yield ("panel", item.question, Case.of(item).image_address), evidence


def act(screen: Json, bot: Bot) -> Json:
    if screen["stage"] == "done":
        return {}
    if screen["stage"] == "ready":
        bot.take(5, screen["html"])
    elif screen["stage"] == "waiting":
        bot.seconds = screen["look_in_ms"] / 1000
    return _judge(screen, bot) if screen["stage"] == "item" else {"next": True}


def _judge(screen: Json, bot: Bot) -> Json:
    item, rng = screen["item"], bot.rng
    keys = [option["key"] for option in item["options"]]
    bot.take(SECONDS_TO_LABEL, item["question"])
    if bot.speeder:
        return {"label": rng.choice(keys)}
    if screen["may_pass"] and rng.random() < PASS_RATE:
        return {"pass": True}
    if "panel" not in bot.memory:
        leanings = {key: rng.gauss(0, LEANING_SD) for key in keys}
        bot.memory["panel"] = OWN_SD * rng.lognormvariate(0, OWN_SD_SPREAD), leanings
    noise, leanings = bot.memory["panel"]
    evidence = bot.facts.get(("panel", item["question"], item["image"]), [0] * len(keys))
    seen = {
        k: rng.gauss(e + leanings.get(k, 0), noise) for k, e in zip(keys, evidence, strict=True)
    }
    return {"label": max(keys, key=seen.__getitem__)}
