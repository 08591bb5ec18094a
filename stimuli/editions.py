"""Read a whole bank once for each change to it, and not once for each page."""

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple, TypeVar

from stimuli.items import Item
from stimuli.models import Bank, BankItem

BANKS_KEPT = 8

T = TypeVar("T")


class Edition(NamedTuple):
    """Every change to a bank's items moves `changed_at`, so a cache by this is never stale."""

    bank_id: int
    name: str
    changed_at: datetime


def edition_of(bank: Bank) -> Edition:
    return Edition(bank.pk, bank.name, bank.edited_at or bank.imported_at)


def editions_of(names: Iterable[str]) -> tuple[Edition, ...]:
    """Of those that exist."""
    return tuple(map(edition_of, Bank.objects.filter(name__in=names)))


def once_per_edition(read: Callable[[Edition], T]) -> Callable[[Edition], T]:
    """Like `lru_cache`, but a bank's new edition replaces its last, so edits don't pile up."""

    @lru_cache(maxsize=BANKS_KEPT)
    def reader_of(bank_id: int) -> Callable[[Edition], T]:
        return lru_cache(maxsize=1)(read)

    return lambda edition: reader_of(edition.bank_id)(edition)


@once_per_edition
def items_of(edition: Edition) -> tuple[Item, ...]:
    stored = BankItem.objects.filter(bank=edition.bank_id)
    return tuple(each.to_item() for each in stored.iterator())
