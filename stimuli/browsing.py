"""A page of a bank's items, at a cost that doesn't grow with the bank unless it is searched."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.core.paginator import Page, Paginator

from stimuli.editions import Edition, edition_of, once_per_edition
from stimuli.models import Bank, BankItem

ITEMS_PER_PAGE = 25
MOST_WORDS = 10
SEARCHED = ["code", "topic", "question", "answer", "ai_answer", "explanation", "image_alt"]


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
        found = _texts(edition_of(bank))
        for word in map(str.casefold, words):
            found = [row for row in found if word in row[1]]
        positions = [position for position, _ in found]
    else:
        last = bank.items.values_list("position", flat=True).last()
        positions = range(0 if last is None else last + 1)
    shown = Paginator(positions, ITEMS_PER_PAGE).get_page(page)
    return Listing(list(bank.items.filter(position__in=list(shown))), shown, " ".join(words))


def page_of(item: BankItem) -> int:
    return item.position // ITEMS_PER_PAGE + 1


@once_per_edition
def _texts(edition: Edition) -> list[tuple[int, str]]:
    """Each item's position and words. Searching these is many times quicker than SQL's LIKE."""
    rows = BankItem.objects.filter(bank=edition.bank_id).values_list(
        "position", "options", "extra", "clip", *SEARCHED
    )
    found = []
    for position, options, extra, clip, *texts in rows:
        texts += [*options.values(), *extra.values(), clip.get("transcript", "")]
        found.append((position, "\n".join(texts).casefold()))
    return found
