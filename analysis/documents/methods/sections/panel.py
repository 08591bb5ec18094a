"""What changed while a panel of experts ran, and how its items ended."""

from collections.abc import Iterator

from analysis.documents.methods.document import Blank, Sentence
from analysis.documents.methods.record import Record
from analysis.documents.methods.words import listed, number, percent
from experiments.studyfile.panels import panel_of
from relylab.trials.selection import counted

CONSENSUS = (
    "Each item's consensus was the panel's most probable majority label, given the labels that "
    "were asked for. It estimates what all the experts would have said, and not a ground truth."
)
FATES = {
    "decided": "had a majority that no further label could change",
    "settled": "had an estimate within the error rate",
    "best_available": "kept a less certain estimate because nobody was available to ask",
    "tie": "ended in a tie and so had no consensus",
}


def whose_rules(record: Record) -> Iterator[str]:
    """It follows any sentence that ties the settings to one version."""
    if record.panel and any(len(values) > 1 for values in record.panel.rules.values()):
        yield "The rules for asking are the panel's last, which held on every version."


def changed_rules(record: Record) -> Iterator[str]:
    if not record.panel:
        return
    rates = list(map(percent, record.panel.rules["error_rate"]))
    waits = [f"{number(each)} min" for each in record.panel.rules["absent_after_minutes"]]
    changes = [
        f"{rule} was changed from {first} to {' and then to '.join(later)}"
        for rule, (first, *later) in [("the error rate", rates), ("the time until absence", waits)]
        if later
    ]
    if changes:
        yield f"While the panel ran, {', and '.join(changes)}."
        again = ", and items that rested on the model were judged again" * (len(rates) > 1)
        yield f"A change held for all experts at once{again}."


def outcome(record: Record) -> Iterator[Sentence]:
    if not (settings := panel_of(record.design)):
        return
    yield CONSENSUS
    if not (panel := record.panel):
        yield Blank("the number of labels asked for, and of ties"), "."
        return
    items = sum(panel.states.values())
    passes = f" and {panel.passes:,} pass{'es' * (panel.passes > 1)}" if panel.passes else ""
    yield (
        f"The experts gave {counted(panel.labels, 'label')}{passes}, where asking everyone about "
        f"every item would have taken {items * len(settings.experts):,}."
    )
    fates = {fate: panel.states.get(state, 0) for state, fate in FATES.items()}
    fates["had yet to be finished"] = items - sum(fates.values())
    yield f"Of the {items:,} items, {listed(f'{n:,} {fate}' for fate, n in fates.items() if n)}."
    if not panel.states.get("tie"):
        yield "None ended in a tie."
