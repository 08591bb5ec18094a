"""A whole bank as plain data, to take to another site and store there as an ordinary bank."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from django.db import IntegrityError, connection, models, transaction
from django.utils import timezone
from pydantic import BaseModel, Field

from core import audit
from core.access import Actor
from core.sql import execute_rows
from core.teams import found_team
from relylab.errors import UserError
from stimuli.clips.formats import LONGEST_SECONDS
from stimuli.items import LONGEST_ID, Item
from stimuli.llm.advice.advice import ItemAdvice
from stimuli.llm.advice.models import ModelAdviser, Original, model_advisers
from stimuli.media import is_clip
from stimuli.models import Bank, BankItem
from stimuli.reading import MOST_ITEMS

MOST_OPTIONS = 26
MOST_ADVISERS = 1_000

# PostgreSQL's text can't hold NUL.
Storable = Annotated[str, Field(pattern=r"^[^\x00]*$")]


class Said(BaseModel):
    fingerprint: Storable = Field(max_length=64)
    advice: ItemAdvice


class AdviserCopy(BaseModel):
    """Where a set of advice columns came from, and what the model said before any edit."""

    name: Storable = Field(max_length=100)
    model: Storable
    method: Storable
    columns: list[str]
    said: dict[Annotated[Storable, Field(max_length=LONGEST_ID)], Said]
    """By the item's id."""


class Origin(BaseModel):
    """What is known of a bank besides its items. No version's hash covers it."""

    description: Storable = ""
    advisers: list[AdviserCopy] = Field([], max_length=MOST_ADVISERS)
    """The oldest first."""


@dataclass(frozen=True)
class BankCopy:
    items: list[Item]
    origin: Origin


def origin_of(bank: Bank, *, as_of: datetime | None = None) -> Origin:
    """Without whatever was imported or generated after `as_of`, since that is about other items."""
    as_of = as_of or timezone.now()
    if bank.imported_at > as_of:
        return Origin()
    advisers = model_advisers(bank).filter(made_at__lte=as_of).order_by("made_at", "pk")
    return Origin(description=bank.description, advisers=[*map(_adviser_copy, advisers)])


def faults_of(copy: BankCopy) -> Iterator[str]:
    """What no import of a table would have let in."""
    if not 0 < len(copy.items) <= MOST_ITEMS:
        yield f"it has {len(copy.items):,} items, and a bank has 1 to {MOST_ITEMS:,}."
    yield from (f"the id '{each}' is used twice." for each in _repeats(i.id for i in copy.items))
    names = (adviser.name for adviser in copy.origin.advisers)
    yield from (f"the adviser '{name}' is listed twice." for name in _repeats(names))
    for number, item in enumerate(copy.items, 1):
        yield from (f"item {number}: {fault}" for fault in _item_faults(item))


class NewBank:
    """Its rows are made ready here, so that the transaction that stores them is short."""

    def __init__(self, name: str, copy: BankCopy) -> None:
        self.name, self.copy = name, copy
        unsaved = Bank()
        rows = (BankItem.from_item(i, bank=unsaved, position=n) for n, i in enumerate(copy.items))
        self.items = _Rows(BankItem, "bank_id", rows)
        self.originals = [
            _Rows(Original, "adviser_id", _originals(each)) for each in copy.origin.advisers
        ]

    def store(self, *, source: str, by: Actor) -> Bank:
        """It never takes the place of another. The caller holds the transaction."""
        origin, count = self.copy.origin, len(self.copy.items)
        try:
            with transaction.atomic():
                bank = Bank.objects.create(
                    name=self.name, description=origin.description, imported_at=timezone.now()
                )
        except IntegrityError:
            raise UserError(f"The name '{self.name}' has just been taken. Try again.") from None
        self.items.insert(bank)
        for adviser, originals in zip(origin.advisers, self.originals, strict=True):
            about = adviser.model_dump(exclude={"said"})
            originals.insert(
                ModelAdviser.objects.create(bank=bank, made_at=timezone.now(), **about)
            )
        found_team(bank, by)
        items = f"{count:,} item{'s' * (count != 1)}"
        audit.record(by, audit.EDIT, bank, f"Imported {items} as the bank '{bank}', from {source}.")
        return bank


class _Rows:
    """Like `bulk_create`, but with all of Python's work done before their parent exists."""

    def __init__(
        self, model: type[models.Model], parent: str, rows: Iterable[models.Model]
    ) -> None:
        own = [each for each in model._meta.fields if each.attname not in ("id", parent)]
        columns = ", ".join(map(connection.ops.quote_name, [parent, *(f.attname for f in own)]))
        self.statement = f"INSERT INTO {model._meta.db_table} ({columns}) VALUES {{rows}}"
        self.values = [[f.get_prep_value(getattr(row, f.attname)) for f in own] for row in rows]

    def insert(self, parent: models.Model) -> None:
        key = parent.pk
        with connection.cursor() as cursor:
            execute_rows(cursor, self.statement, [[key, *values] for values in self.values])


def _adviser_copy(adviser: ModelAdviser) -> AdviserCopy:
    said = {
        # The calls stay behind, and their keys mean nothing elsewhere.
        each.code: Said(
            fingerprint=each.fingerprint, advice=each.advice.model_copy(update={"calls": {}})
        )
        for each in sorted(adviser.originals.all(), key=lambda each: each.code)
    }
    about = {name: getattr(adviser, name) for name in ("name", "model", "method", "columns")}
    return AdviserCopy(**about, said=said)


def _originals(adviser: AdviserCopy) -> Iterator[Original]:
    for code, said in adviser.said.items():
        content = said.advice.model_copy(update={"calls": {}}).model_dump(mode="json")
        yield Original(code=code, fingerprint=said.fingerprint, content=content)


def _item_faults(item: Item) -> Iterator[str]:
    if not 0 < len(item.id) <= LONGEST_ID:
        yield f"its id must have 1 to {LONGEST_ID} characters."
    if any(isinstance(value, str) and "\0" in value for _, value in item):
        yield "it holds a NUL character."
    if len(item.options) > MOST_OPTIONS:
        yield f"it has more than the limit of {MOST_OPTIONS} options."
    if item.options and not {*filter(None, [item.answer, item.ai_answer])} <= item.options.keys():
        yield "its answer, or the AI's, is none of its options."
    if not 0 <= (item.ai_confidence or 0) <= 1:
        yield "the AI's confidence isn't from 0 to 1."
    if item.clip and not 0 <= (item.clip.seconds or 0) <= LONGEST_SECONDS:
        yield "its clip's length isn't from 0 to 24 hours."
    if (item.image and is_clip(item.image)) or (item.clip and not is_clip(item.clip.file)):
        yield "it has a clip in place of an image, or an image in place of a clip."


def _repeats(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]
