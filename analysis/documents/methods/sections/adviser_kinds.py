"""How each kind of adviser arrived at its advice."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any

from analysis.documents.methods.document import Blank, Sentence
from analysis.documents.methods.facts import Fact
from analysis.documents.methods.record import ModelAdvice, Record
from analysis.documents.methods.timeline import Scene
from analysis.documents.methods.words import counted, decimal, number, percent, quoted
from experiments.advisers.base import Adviser
from experiments.advisers.estimator import Estimator
from experiments.advisers.fallible import Fallible
from experiments.advisers.logit_normal import LogitNormal
from experiments.advisers.reacting import Reacting
from experiments.advisers.recorded import Recorded
from experiments.advisers.simulated import Simulated
from stimuli.items import Item
from stimuli.matching import match

INVENTED = "was invented by a language model, with deliberate errors, and not measured from one"
STARTERS = {
    "starter-kinds": "was the right answer on every item, and not the output of any model",
    "starter-loans": "came from the logistic model that had generated the outcomes",
    "starter-marks": "came from the linear model that the true values had been drawn around",
}
CONFIDENCE_METHODS = {
    "option-probabilities": "the chosen option's token probability, normalised over the options",
    "p-true": "its probability of calling its own answer true when asked separately",
    "stated-number": "a number that it stated when asked",
    "stated-label": "a verbal label that it stated when asked, mapped to a probability",
    "agreement": "the share of further samples, at temperature 1, that gave the same answer",
}


def facts_of(
    adviser: Adviser, kind: str, scenes: Sequence[Scene], record: Record
) -> Iterator[Fact]:
    """`scenes` are those that consult it. A subclass may do anything, so it counts as a lab's."""
    if type(adviser) is Recorded:
        yield from _recorded(adviser, scenes, record)
    elif describe := SIMULATED.get(type(adviser)):
        yield from describe(adviser)
    elif described := adviser.described():
        yield Fact("kind", "it", described)
    else:
        wanted = Blank(f"how the adviser of kind {quoted(kind)} arrived at its advice")
        yield Fact("kind", "it", (f"was a custom adviser of kind {quoted(kind)} ", wanted))


def _recorded(adviser: Recorded, scenes: Sequence[Scene], record: Record) -> Iterator[Fact]:
    yield Fact("kind", "its advice", "was recorded in advance for each item")
    banks = {scene.settings.bank: scene.settings for scene in scenes if scene.settings.bank}
    for bank, settings in banks.items():
        there = f" in {quoted(bank)}" * (len(record.design.bank_names) > 1)
        whose = f"this advice{there}"
        starter = record.starters.get(bank)
        origin: Sentence
        if model := record.model_advice.get((bank, adviser.columns or "")):
            origin = _from_model(model)
        elif starter and starter.same_advice and not adviser.columns:
            origin = STARTERS.get(starter.name, INVENTED)
        else:
            name = f"the advice of {quoted(adviser.name)} in {quoted(bank)}"
            origin = ("came from ", Blank(f"the source of {name}"))
        yield Fact(f"origin {bank}", whose, origin)

        items = [adviser.version_of(item) for item in record.banks[bank]]
        advised = [item for item in items if item.ai_answer is not None]
        if advised and not settings.estimates:
            right = f"{percent(fmean(map(_is_right, advised)))} of {counted(len(advised), 'item')}"
            yield Fact(
                f"accuracy {bank}", f"over the whole bank{there[3:]}, it was right on", right
            )


def _from_model(advice: ModelAdvice) -> str:
    day = advice.made_on
    edited = f"; we edited it on {counted(advice.edited, 'item')}" if advice.edited else ""
    return (
        f"came from the language model {advice.model} (stored on {day.day} {day:%B %Y}), asked at "
        f"temperature 0, with confidence taken as {CONFIDENCE_METHODS[advice.method]}{edited}"
    )


def _is_right(item: Item) -> bool:
    if item.options:
        return item.ai_answer == item.answer
    return (
        match(item.ai_answer or "", [item.answer, *item.column("accepted").split("|")]) == "right"
    )


def _errors(adviser: Fallible) -> Iterator[Fact]:
    yield Fact("kind", "it", "was simulated")
    if adviser.wrong_items or adviser.accuracy is None:
        wrong = counted(len(adviser.wrong_items), "set item")
        yield Fact("accuracy", "it was", f"wrong on {wrong} and right on all others")
        return
    yield Fact("accuracy", "its accuracy was set to", percent(adviser.accuracy))
    drawn = {
        "independent": "drawn independently for each trial",
        "exact": "fixed in number for each block (as near to that rate as possible)",
    }[adviser.errors]
    if adviser.error_placement != "anywhere":
        half = "first" if adviser.error_placement == "early" else "second"
        drawn = "drawn at that rate" if adviser.errors == "independent" else drawn
        drawn += f" and placed in the {half} half of the block as far as they fitted"
    yield Fact("errors", "its errors were", drawn)


def _simulated(adviser: Simulated) -> Iterator[Fact]:
    yield from _errors(adviser)
    auroc = 1 - adviser.auroc if adviser.calibration == "reversed" else adviser.auroc
    subject = "its confidence was set to tell right from wrong answers with an AUROC of"
    yield Fact("sensitivity", subject, decimal(auroc))
    calibration = {
        "calibrated": "calibrated",
        "shifted": f"shifted from calibration by {number(adviser.shift)} in log-odds",
        "sharpened": f"scaled from calibration by {number(adviser.sharpness)} in log-odds",
        "reversed": "reversed (as if its right answers were wrong)",
    }
    yield Fact("calibration", "its confidence was set to be", calibration[adviser.calibration])


def _logit_normal(adviser: LogitNormal) -> Iterator[Fact]:
    yield from _errors(adviser)
    spread = f"normally distributed with a standard deviation of {number(adviser.sd)}"
    yield Fact("sensitivity", "the log-odds of its confidence were", spread)
    yield Fact("right", "when it was right, their mean was", number(adviser.mean_right))
    yield Fact("wrong", "when it was wrong, their mean was", number(adviser.mean_wrong))


def _estimator(adviser: Estimator) -> Iterator[Fact]:
    relative = adviser.scale == "relative"
    yield Fact("kind", "it", "was simulated by adding normal error to the true value"
               + " on a logarithmic scale" * relative)  # fmt: skip
    units = "" if relative else " in the answer's units"
    yield Fact("error", "the error's standard deviation was", number(adviser.error) + units)
    size = percent(abs(adviser.bias)) if relative else number(abs(adviser.bias))
    bias = f"{size} too {'high' if adviser.bias > 0 else 'low'}" if adviser.bias else "unbiased"
    yield Fact("bias", "its median estimate was", bias)
    cover = f"the true value with a probability of {percent(adviser.coverage)}"
    yield Fact("coverage", "its intervals were set to contain", cover)


def _reacting(adviser: Reacting) -> Iterator[Fact]:
    yield Fact("kind", "it", "was simulated, and reacted to the participant's first answer")
    rate, if_wrong = percent(adviser.agreement), adviser.agreement_if_wrong
    if if_wrong is None:
        agreed = f"{rate} of first answers"
    else:
        agreed = f"{rate} of right first answers and {percent(if_wrong)} of wrong ones"
    yield Fact("agreement", "it was set to agree with", agreed)
    if adviser.rate == "independent":
        yield Fact("rate", "agreement was", "drawn independently for each trial")
    else:
        yield Fact("rate", "agreement was", "spread over each block to keep close to that rate")
    corrects = f"with a probability of {percent(adviser.corrects)} (always, with two options)"
    yield Fact("corrects", "when it disagreed with a wrong answer, it was right", corrects)
    low, high = percent(adviser.lowest_confidence), percent(adviser.highest_confidence)
    drawn = f"always {low}" if low == high else f"drawn uniformly from {low} to {high}"
    yield Fact("calibration", "its confidence was", drawn)


SIMULATED: dict[type[Adviser], Callable[[Any], Iterator[Fact]]] = {
    Simulated: _simulated,
    LogitNormal: _logit_normal,
    Estimator: _estimator,
    Reacting: _reacting,
}
