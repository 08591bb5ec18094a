"""Keep some judged pairs as a bank, for people to rate."""

from collections import defaultdict
from hashlib import sha256
from itertools import chain, zip_longest
from random import Random

from core.access import Actor
from relylab.distortion.pairs import Judged, Pair
from relylab.errors import UserError
from stimuli.banks import Imported, bank_name, store_bank
from stimuli.items import Item
from stimuli.models import Bank
from stimuli.reading import Reading


def check_name(name: str) -> None:
    """Before the work, and again after it. No bank is ever replaced."""
    if Bank.objects.filter(name=bank_name(name)).exists():
        raise UserError(f"There is already a bank '{name}'. Save the pairs under another name.")


def save_pairs(judged: Judged, name: str, size: int, *, by: Actor = None) -> Imported:
    check_name(name)
    if not (items := list(map(_item, stratified(judged.pairs, size)))):
        raise UserError("No bank was saved: every pair either failed or has two identical texts.")
    description = (
        f"Texts from {judged.name}, each with a rewrite by {judged.model}. They are "
        f"model-labelled: the answer is the verdict of {judged.judge}, and no ground truth."
    )
    return store_bank(Reading(items, {}, [], []), name=name, description=description, by=by)


def stratified(pairs: list[Pair], size: int) -> list[Pair]:
    """As many of each label as there are to be had, at random, and no pair of texts twice."""
    usable = {(p.original, p.rewrite): p for p in pairs if not (p.failure or p.identical)}
    by_label = defaultdict(list)
    for pair in Random(0).sample(list(usable.values()), len(usable)):
        by_label[pair.label].append(pair)
    in_turn = chain.from_iterable(zip_longest(*by_label.values()))
    return [pair for pair in in_turn if pair][:size]


def _item(pair: Pair) -> Item:
    return Item(
        # From the content, so that ratings of different pairs are never pooled under one id.
        id=sha256(f"{pair.original}\0{pair.rewrite}".encode()).hexdigest()[:12],
        topic=pair.task,
        question=pair.original,
        answer=pair.label,
        extra={
            "rewrite": pair.rewrite,
            "judge_rating": f"{pair.rating:g}",
            "text_id": pair.text,
            "prompt": "protected" if pair.protected else "plain",
            "round": str(pair.round),
        },
    )
