"""A page of a bank's items, at a cost that doesn't grow with the bank unless it is searched."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.core.paginator import Page, Paginator
from django.db.models import Q, TextField
from django.db.models.functions import Cast

from core.fields import to_json
from stimuli.models import Bank, BankItem

ITEMS_PER_PAGE = 25
MOST_WORDS = 10
SEARCHED = ["code", "topic", "question", "answer", "ai_answer", "explanation"]


@dataclass(frozen=True)
class Listing:
    items: list[BankItem]
    page: Page[int]
    search: str

    def page_numbers(self) -> list[int | str]:
        paginator = self.page.paginator
        return list(paginator.get_elided_page_range(self.page.number, on_each_side=1, on_ends=1))


def list_items(bank: Bank, *, search: str = "", page: str | None = None) -> Listing:
    words = search.replace("\0", " ").split()[:MOST_WORDS]
    positions: Sequence[int]
    if words:
        found = bank.items.alias(option_texts=Cast("options", TextField()))
        positions = list(found.filter(*map(_holds, words)).values_list("position", flat=True))
    else:
        last = bank.items.values_list("position", flat=True).last()
        positions = range(0 if last is None else last + 1)
    shown = Paginator(positions, ITEMS_PER_PAGE).get_page(page)
    return Listing(list(bank.items.filter(position__in=list(shown))), shown, " ".join(words))


def page_of(item: BankItem) -> int:
    return item.position // ITEMS_PER_PAGE + 1


def _holds(word: str) -> Q:
    texts = dict.fromkeys(SEARCHED, word) | {"option_texts": to_json(word)[1:-1]}
    # LIKE is quicker, but SQLite, and PostgreSQL in the C locale, take Ü and ü for two letters.
    lookups = [
        (f"{name}__icontains", text) if word.isascii() else (f"{name}__regex", _any_case(text))
        for name, text in texts.items()
    ]
    return Q(*lookups, _connector=Q.OR)


def _any_case(text: str) -> str:
    spellings = (sorted({letter, letter.lower(), letter.upper()}) for letter in text)
    return "".join(f"(?:{'|'.join(map(re.escape, each))})" for each in spellings)
