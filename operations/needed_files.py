"""The stored files that banks and frozen versions name."""

from collections.abc import Collection

from experiments.models import FrozenBank
from stimuli.items import Item
from stimuli.media import is_clip
from stimuli.models import BankItem


def files_of_frozen(digest: str) -> set[str]:
    items = map(Item.model_validate, FrozenBank.objects.get(pk=digest).items)
    return {name for item in items for name in item.stored_files()}


def files_of_banks(columns: Collection[str]) -> set[str]:
    """`columns` are those that the table has: a backup is also made just before an upgrade."""
    fields = [field.attname for field in BankItem._meta.fields if field.column in columns]
    rows = BankItem.objects.order_by().values(*fields).iterator()
    return {name for row in rows for name in BankItem(**row).to_item().stored_files()}


def noun_for(names: Collection[str]) -> str:
    kinds = {"clip" if is_clip(name) else "image" for name in names}
    return kinds.pop() if len(kinds) == 1 else "media file"
