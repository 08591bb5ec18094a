"""The banks, and how each block drew from them."""

from collections.abc import Iterator, Sequence
from functools import partial

from analysis.documents.methods.document import Blank, Sentence
from analysis.documents.methods.facts import Fact, aloud
from analysis.documents.methods.record import Record
from analysis.documents.methods.timeline import Scene, scenes_of
from analysis.documents.methods.words import counted, listed, number, passing, quoted, spelled
from experiments.paradigms.advice import AdviceTrials
from experiments.paradigms.certainty import CertaintyRatings
from experiments.paradigms.selection import Selection
from experiments.paradigms.token_game.recordings import is_recording
from stimuli.items import Item

WRITTEN = "written by a language model"
SYNTHETIC = "synthetic cases that a program generated, worded by a language model"
STARTERS = {
    "starter-kinds": "written and sorted into kinds by a language model",
    "starter-loans": SYNTHETIC,
    "starter-marks": SYNTHETIC,
    "starter-panel": "written by a language model, which also invented their class probabilities",
    "starter-pairs": "written and labelled by a language model, and their findings were invented",
}
SAMPLING = {
    "balanced": "in random order, favouring those shown least often so far in their condition",
    "random": "drawn and ordered at random",
    "in_order": "taken in the bank's order",
}


def paragraphs(record: Record) -> Iterator[list[Sentence]]:
    sentences = [each for name in record.design.bank_names for each in _bank(record, name)]
    for stop in record.stops:
        if type(stop.first.paradigm) in (AdviceTrials, CertaintyRatings):
            sentences += aloud(stop.told(partial(_sampling, name=stop.name)))
    if scenes_of(record.stops, AdviceTrials) + scenes_of(record.stops, CertaintyRatings):
        sentences += ["Nobody saw an item twice."] * bool(record.design.bank_names)
    yield sentences


def _bank(record: Record, name: str) -> Iterator[Sentence]:
    items = record.banks[name]
    if all(map(is_recording, items)):
        sources = listed(sorted({item.column("source") for item in items}))
        held = f"{counted(len(items), 'recording')} of {sources} rounds of the token game"
        yield f"The bank {quoted(name)} held {held}, and nobody met one twice."
        yield Blank(f"who played the rounds of {quoted(name)}"), "."
        return
    yield f"The item bank {quoted(name)} held {_contents(record, name, items)}."
    starter = record.starters.get(name)
    if starter:
        which = "They" if starter.items == len(items) else f"Of these, {starter.items:,}"
        yield f"{which} came with relylab and were {STARTERS.get(starter.name, WRITTEN)}."
    if not starter or starter.items < len(items):
        whose = "the other items" if starter else "the items"
        yield Blank(f"where {whose} of {quoted(name)} came from"), "."


def _contents(record: Record, name: str, items: Sequence[Item]) -> str:
    def using(kind: type[AdviceTrials | CertaintyRatings]) -> list[Scene]:
        return [each for each in scenes_of(record.stops, kind) if each.settings.bank == name]

    sizes = sorted({len(item.options) for item in items})
    asked = using(AdviceTrials)
    if using(CertaintyRatings) and not asked:
        kind = "pair"
        about = " of a text and its rewrite"
    elif sizes[0]:
        kind = "item"
        between = f"{sizes[0]} to {sizes[-1]} options" if sizes[1:] else counted(sizes[0], "option")
        about = f" with {between} each"
    elif sizes == [0] and asked and all(scene.settings.estimates for scene in asked):
        kind, about = "item", " that called for a numerical estimate"
    elif sizes == [0] and asked and not any(scene.settings.estimates for scene in asked):
        kind, about = "item", " that called for a short typed answer"
    else:
        kind, about = "item", ""

    if (topics := len({item.topic for item in items} - {""})) > 1:
        about += f", on {counted(topics, 'topic')}"
    media = {
        "an image": sum(item.image is not None for item in items),
        "audio": sum(bool(item.clip and item.clip.kind == "audio") for item in items),
        "video": sum(bool(item.clip and item.clip.kind == "video") for item in items),
    }
    if having := [f"{spelled(count)} had {what}" for what, count in media.items() if count]:
        about += f"; {listed(having)}"
    return counted(len(items), kind) + about


def _sampling(scene: Scene, name: str) -> Iterator[Fact]:
    settings: Selection = scene.settings
    if not settings.bank:
        return
    if getattr(settings, "practice", False):
        if len(scene.design.bank_names) > 1:
            yield Fact("bank", f"the {quoted(name)} block drew on", quoted(settings.bank))
        return
    source = f" from {quoted(settings.bank)}" * (len(scene.design.bank_names) > 1)
    items = counted(settings.trial_count, "item") + source
    if settings.items:
        order = "a fixed" if settings.sampling == "in_order" else "random"
        got = f"the same {items} in {order} order"
    else:
        kept = f" {passing(settings.where)}" if settings.where else ""
        got = f"{items}{kept}{',' * bool(kept)} {SAMPLING[settings.sampling]}"
    block = f"{'each pass through ' * bool(scene.step.within)}the {quoted(name)} block"
    yield Fact("items", f"for {block}, each participant received", got, False, True)
    if settings.quotas:
        kinds = (
            f"{spelled(quota.trials)} {passing(quota.where) if quota.where else 'of any kind'}"
            for quota in settings.quotas
        )
        yield Fact("quotas", "these comprised", listed(kinds))
    if settings.spread:
        over = [
            quoted(column) + (f" (cut at {listed(map(number, sorted(edges)))})" if edges else "")
            for column in settings.spread
            for edges in [settings.bins.get(column)]
        ]
        yield Fact(
            "spread", "they were spread as evenly as possible over", " crossed with ".join(over)
        )
