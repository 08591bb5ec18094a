"""How accurate people are told that an adviser is, and how accurate it is on their trials."""

import re
from collections.abc import Iterator
from math import sqrt
from statistics import fmean, stdev
from typing import NamedTuple

from experiments.advisers.base import Adviser
from experiments.advisers.estimator import Estimator
from experiments.advisers.fallible import Fallible
from experiments.advisers.reacting import Reacting
from experiments.earnings import sentences_of
from experiments.paradigms.advice.answers import is_right
from experiments.paradigms.advice.offering.deciding import Track, decide
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.paradigms.advice.trial import Trial
from experiments.paradigms.draw import Banks, Draw, Exposure
from experiments.planning import entries_of, new_draw
from experiments.studyfile.design import Condition
from participants.launch_ethics import advisers_met
from participants.model_player.screens.wording import percent

PLANS_DRAWN = 30
PLANS_DRAWN_IF_EXACT = 4
CLOSE_ENOUGH = 0.03
STANDARD_ERRORS = 3
RATE = re.compile(
    r"(?<![\d.])(?P<percent>\d{1,3}(?:\.\d+)?) ?(?:%|per ?cent)"
    r"|\b(?P<times>\d{1,3}) (?:\w+ )?(?:in|out of|of) (?:every )?(?P<of>[1-9]\d{0,2})\b",
    re.IGNORECASE,
)
IS_RIGHT = re.compile(r"\b(right|correct(ly)?|accura\w+)\b", re.IGNORECASE)
# A rate beside one of these is about something else, or about only some of the advice.
IS_HEDGED = re.compile(
    r"\b(you|your|people|if|when|whenever|not|wrong|confiden\w+|sure|says|within|bonus|than"
    r"|least|most|over|under|up to)\b|\?",
    re.IGNORECASE,
)


class Accuracy(NamedTuple):
    value: float
    margin: float | None = None
    """How far off a claim may be. It is None where the settings fix the value."""

    def belies(self, claim: float) -> bool:
        if self.margin is None:
            return percent(claim) != percent(self.value)
        return abs(claim - self.value) > self.margin

    def __str__(self) -> str:
        return ("" if self.margin is None else "about ") + percent(self.value)


def false_accuracies(condition: Condition, banks: Banks) -> Iterator[str]:
    """A sentence for each accuracy that people are told, and don't meet."""
    advisers = advisers_met(condition)
    for key, adviser in advisers.items():
        claims = {}
        if (stated := adviser.stated_accuracy) is not None:
            told = f"People are told that “{adviser.name}” is right {percent(stated)} of the time"
            claims[f"{told}, but"] = stated
        if not isinstance(adviser, Estimator):
            quoted = quoted_accuracies(condition, adviser, is_alone=len(advisers) == 1)
            claims |= {f"A text says “{text}” But": rate for text, rate in quoted.items()}
        if isinstance(adviser, Reacting):
            yield from (
                f"{told} how often it is right depends on their answers." for told in claims
            )
        elif claims and (met := accuracy_met(condition, key, banks)):
            false = (told for told, rate in claims.items() if met.belies(rate))
            here = "" if met.margin is None else " here"
            yield from (f"{told}{here} it is right {met} of the time." for told in false)


def quoted_accuracies(condition: Condition, adviser: Adviser, is_alone: bool) -> dict[str, float]:
    """Each English sentence of the consent or instructions that plainly gives it an accuracy."""
    names = [re.escape(adviser.name), *["AI", "model", "advis[eo]r", "assistant"] * is_alone]
    named, found = re.compile(rf"\b({'|'.join(names)})\b", re.IGNORECASE), {}
    steps = (step for step in condition.steps if step.type in ("consent", "instructions"))
    for sentence in (each for step in steps for each in sentences_of(step)):
        rates = list(RATE.finditer(sentence))
        is_about_it = named.search(sentence) and IS_RIGHT.search(sentence)
        if len(rates) == 1 and is_about_it and not IS_HEDGED.search(sentence):
            rate = rates[0]
            found[sentence] = float(rate["percent"] or rate["times"]) / float(rate["of"] or 100)
    return found


def accuracy_met(condition: Condition, key: str, banks: Banks) -> Accuracy | None:
    """On the trials that offer its advice. None if nothing but a lab's own paradigm has any."""
    adviser, is_exact = condition.advisers[key].adviser, False
    if isinstance(adviser, Fallible) and adviser.accuracy is not None and not adviser.wrong_items:
        settings = (each.settings for step in condition.steps for each in step.paradigms)
        is_timed = any(isinstance(each, AdviceSettings) and each.timing for each in settings)
        if adviser.errors == "independent" and not is_timed:
            return Accuracy(adviser.accuracy)
        is_exact = not is_timed
    exposure: Exposure = {}
    draws = (
        new_draw(condition, banks, seed=f"accuracy-{slot}", slot=slot, exposure=exposure)
        for slot in range(PLANS_DRAWN_IF_EXACT if is_exact else PLANS_DRAWN)
    )
    shares = [fmean(own) for draw in draws if (own := _results(condition, key, draw))]
    if len(shares) < 2:
        return None
    error = stdev(shares) / sqrt(len(shares))
    margin = None if is_exact and not error else max(CLOSE_ENOUGH, STANDARD_ERRORS * error)
    return Accuracy(fmean(shares), margin)


def _results(condition: Condition, key: str, draw: Draw) -> list[bool]:
    """Practice is left out, as it is of the report, unless the adviser appears nowhere else."""
    counted, practice = list[bool](), list[bool]()
    for step in condition.steps:
        tracks: dict[int, Track] = {}
        for trial in entries_of(step, draw):
            if isinstance(trial, Trial) and key in trial.adviser_keys:
                settings = step.paradigms[trial.variant or 0].settings
                answer = trial.advice[trial.adviser_keys.index(key)].answer
                if settings.flow != "never" and _is_offered(settings, trial, tracks):
                    right = is_right(trial, answer, settings.tolerance)
                    (practice if settings.practice else counted).append(right)
    return counted or practice


def _is_offered(settings: AdviceSettings, trial: Trial, tracks: dict[int, Track]) -> bool:
    """To someone of whom the policy learns nothing."""
    if not (settings.timing and (occasion := trial.occasion)):
        return True
    offer = decide(settings.timing, occasion, trial.kind, tracks.get(occasion.track), ai_off=False)
    tracks[occasion.track] = Track(memory=offer.memory)
    return offer.made
