"""The items of a study's frozen banks, as a table to join to its trials."""

from collections.abc import Iterator, Sequence
from typing import Any

from analysis import columns
from experiments.declare import Column
from experiments.models import Version
from experiments.versions import banks_of


def items_of(versions: Sequence[Version]) -> tuple[list[Column], Iterator[dict[str, Any]]]:
    items = [
        (str(version), bank, item)
        for version in versions
        for bank, its_items in banks_of(version.pk).items()
        for item in its_items
    ]
    keys = dict.fromkeys(key for *_, item in items for key in item.options)
    extras = dict.fromkeys(name for *_, item in items for name in item.extra)
    own = [
        *(Column(f"option_{key}", str, f"The text of option {key}.") for key in keys),
        *(Column(f"item_{name}", str, f"The bank's column '{name}'.") for name in extras),
    ]
    rows = (
        item.model_dump()
        | {"version": version, "bank": bank, "item": item.id, "truth": item.answer}
        | {f"option_{key}": text for key, text in item.options.items()}
        | {f"item_{name}": text for name, text in item.extra.items()}
        for version, bank, item in items
    )
    return [*columns.ITEM, *own], rows
