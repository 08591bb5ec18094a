"""Put a model's advice into a bank, without losing anything that people put there."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count

from django.db import transaction
from django.utils import timezone

from core import audit
from core.access import Actor, may
from relylab.errors import UserError
from stimuli.banks import locked_bank, rewrite_items
from stimuli.items import Item
from stimuli.llm.advice.advice import LACKS, Cells, ItemAdvice, Lack, fingerprint
from stimuli.llm.advice.columns import MAIN, cells_of, check_name, name_for, with_cells
from stimuli.llm.advice.models import ModelAdviser, Original, model_advisers
from stimuli.llm.models import Inquiry
from stimuli.models import Bank

ESSENTIAL = ["ai_answer", "ai_confidence"]


@dataclass
class Stored:
    adviser: ModelAdviser
    advised: int = 0
    missing: dict[str, Lack] = field(default_factory=dict)
    """The items that have no advice, by id."""
    kept: list[str] = field(default_factory=list)
    """The items whose edits were kept."""

    def __str__(self) -> str:
        adviser = self.adviser
        whose = f"the adviser '{adviser}'" if adviser.name else "the bank's main adviser"
        return (
            f"Stored the advice of {adviser.model} on {self.advised:,} of "
            f"{self.advised + len(self.missing):,} items as {whose}, with confidence by "
            f"{adviser.method}."
        )


def store_advice(
    bank: Bank,
    asked: Sequence[Item] | None,
    advice: Mapping[str, ItemAdvice],
    *,
    model: str,
    method: str,
    name: str | None = None,
    inquiry: Inquiry | None = None,
    replace: bool = False,
    by: Actor = None,
) -> Stored:
    """Make `advice`, by item id, one of the bank's advisers. `asked` are the items as the model
    saw them: one that has changed since gets no advice. They are None where it restates what is
    stored.

    Only `replace` lets it take the place of imported advice, another model's, or edits.
    """
    seen = {item.id: fingerprint(item) for item in asked or ()}
    with transaction.atomic():
        bank = locked_bank(bank)
        if by and not may(by, "stimuli.change_bank", bank):
            raise UserError(f"You may no longer change the bank '{bank}'. Ask one of its owners.")
        items = [row.to_item() for row in bank.items.all()]
        name = settle_name(bank, items, model=model, name=name, replace=replace)
        earlier = None if replace else model_advisers(bank).filter(name=name).first()
        before = {each.code: each for each in earlier.originals.all()} if earlier else {}

        originals, cells, kept = {}, {}, []
        for item in items:
            old, now = before.get(item.id), cells_of(item, name)
            if asked is None and old:
                new = _original(item.id, old.fingerprint, advice[item.id])
            else:
                mark = fingerprint(item)
                said = advice.get(item.id, ItemAdvice(lack="not-asked"))
                changed = seen.get(item.id, mark) != mark
                new = _original(item.id, mark, ItemAdvice(lack="changed") if changed else said)
            edits = edits_in(now, old.advice) if old else {}
            originals[item.id], cells[item.id] = new, new.advice.cells() | edits
            # Edits that were made for one answer make no sense beside another.
            if old and edits and new.advice.cells().get("ai_answer") != now.get("ai_answer"):
                originals[item.id], cells[item.id] = old, now
            kept += [item.id] if edits else []
        check_any_given({code: each.advice for code, each in originals.items()}, method)
        missing = {
            code: lack_of(original.advice)
            for code, original in originals.items()
            if not cells[code].get("ai_answer")
        }

        roles = list(dict.fromkeys([*ESSENTIAL, *(r for own in cells.values() for r in own)]))
        check_name(items[0], name, roles)
        blank = dict.fromkeys(roles, "")
        rewrite_items(bank, [with_cells(item, name, blank | cells[item.id]) for item in items])
        about = {"model": model, "method": method, "columns": roles, "inquiry": inquiry}
        adviser, _ = ModelAdviser.objects.update_or_create(
            bank=bank, name=name, defaults=about | {"made_at": timezone.now()}
        )
        adviser.originals.all().delete()
        for original in originals.values():
            original.adviser = adviser
        Original.objects.bulk_create(originals.values(), batch_size=500)

        adviser.bank = locked_bank(bank)  # at its new edition
        stored = Stored(adviser, len(items) - len(missing), missing, kept)
        replaced = " It replaced whatever those columns held." if replace else ""
        audit.record(by, audit.EDIT, bank, f"{stored}{replaced}")
    return stored


def settle_name(
    bank: Bank, items: Sequence[Item], *, model: str, name: str | None, replace: bool
) -> str:
    """Whose columns the model's advice goes in. Call it first too, to fail before any call.

    Unless it is named, it becomes the main adviser or, if that is someone else, takes the
    model's name.
    """
    models = dict(model_advisers(bank).values_list("name", "model"))

    def is_free(name: str) -> bool:
        return models[name] == model if name in models else not _is_filled(items, name)

    if name is None:
        base = name_for(model) or "model"
        name = next(filter(is_free, chain(["", base], (f"{base}_{n}" for n in count(2)))))
    elif not (is_free(name := name_for(name)) or replace):
        holds = f"the advice of {models[name]}" if name in models else "imported advice"
        raise UserError(
            f"The adviser '{name or MAIN}' of the bank '{bank}' holds {holds}. Choose another "
            "name, or ask to replace it."
        )
    check_name(items[0], name, [*ESSENTIAL, "explanation", "explanation_long", "p_A"])
    return name


def edits_in(cells: Cells, advice: ItemAdvice) -> Cells:
    """The cells that no longer say what the model did. One that was cleared is empty."""
    said = advice.cells()
    roles = dict.fromkeys([*said, *cells])
    return {role: cells.get(role, "") for role in roles if cells.get(role) != said.get(role)}


def check_any_given(advice: Mapping[str, ItemAdvice], method: str) -> None:
    if not any(each.is_given for each in advice.values()):
        raise UserError(
            f"Nothing was stored, since no item got an answer and a confidence by {method}: "
            f"{lacks_in_words(map(lack_of, advice.values()))}. Try another method or model."
        )


def lack_of(advice: ItemAdvice) -> Lack:
    """Why the bank has no advice on an item of which the model said this."""
    return "removed" if advice.is_given else advice.lack or "unreadable"


def lacks_in_words(lacks: Iterable[Lack]) -> str:
    """
    >>> lacks_in_words(["refused", "changed", "refused"])
    'the model refused (2); the item changed while the model worked (1)'
    """
    return "; ".join(f"{LACKS[lack]} ({count:,})" for lack, count in Counter(lacks).most_common())


def _original(code: str, mark: str, advice: ItemAdvice) -> Original:
    return Original(code=code, fingerprint=mark, content=advice.model_dump(mode="json"))


def _is_filled(items: Sequence[Item], name: str) -> bool:
    return any(cells_of(item, name) for item in items)
