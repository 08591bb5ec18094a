"""A panel of experts, and how it was decided whom to ask."""

from collections.abc import Iterator

from analysis.documents.methods import works
from analysis.documents.methods.document import Cite
from analysis.documents.methods.facts import Fact
from analysis.documents.methods.steps.pages import opening
from analysis.documents.methods.timeline import Scene
from analysis.documents.methods.words import all_quoted, counted, number, percent, quoted, spelled
from experiments.paradigms.expert_labels.bank import classes_of, probability_cells
from experiments.paradigms.expert_labels.settings import PanelSettings


def panel(scene: Scene) -> Iterator[Fact]:
    settings: PanelSettings = scene.settings
    items = scene.banks[settings.bank]
    yield opening(
        f"labelled items one at a time as {all_quoted(classes_of(items), 'or')}, working "
        f"independently as a panel of {spelled(len(settings.experts))}"
    )
    if settings.question:
        yield Fact("question", "the question was", quoted(settings.question))
    yield Fact("blind", "no expert", "saw a classifier's output, another's label or a consensus")
    passing = "could pass on an item that they could not judge"
    yield Fact("passing", "experts", passing if settings.may_pass else "had to choose a label")
    yield Fact(
        "warm-up", "every expert", f"was given the same {counted(settings.warm_up, 'item')} first"
    )
    known = "the classifier's probabilities and " * bool(probability_cells(items[0]))
    yield Fact(
        "model",
        "for each further item, the Bayesian model of correlated experts and classifiers of",
        (
            Cite(works.EXPERTS, in_brackets=False),
            f" predicted the whole panel's most common label from {known}the labels so far, and "
            "the available expert whose label was expected to leave the least entropy was asked",
        ),
    )
    stop = "no further label could change the outcome"
    if settings.error_rate:
        rate = percent(settings.error_rate)
        stop = f"the model's probability of error was at most {rate}, or {stop}"
    yield Fact("stopping", "querying", f"stopped once {stop}")
    silent = f"{number(settings.absent_after_minutes)} min"
    yield Fact(
        "absence", "an item", f"went to another expert if the one asked was silent for {silent}"
    )
    yield Fact("unavailable", "an item", "kept its estimate while nobody was available to ask")
    yield Fact(
        "ours",
        "the warm-up, the error rate, the rule for absence, the sampler and its priors on means "
        "and covariances",
        "were relylab's choices, not those authors'. The model was refitted as labels came in",
    )
