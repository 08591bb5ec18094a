"""The items of a study's frozen banks, as a table to join to its trials."""

from collections.abc import Iterator, Sequence
from typing import Any

from analysis import columns
from experiments.declare import Column
from experiments.models import Version
from experiments.versions import banks_of
from stimuli.items import Item

CLIP = [
    Column("clip", str, "Its audio or video's stored name, which is the content's SHA-256."),
    Column("clip_kind", str, "Whether that is heard, or seen too.", ("audio", "video")),
    Column("clip_length", float, "Its length in seconds. Empty if the file doesn't state it."),
    Column("transcript", str, "Its text alternative."),
]
FILES = Column("files", str, "The stored names of its image, clip and overlays, between spaces.")


def items_of(versions: Sequence[Version]) -> tuple[list[Column], Iterator[dict[str, Any]]]:
    items = [
        (str(version), bank, item)
        for version in versions
        for bank, its_items in banks_of(version.pk).items()
        for item in its_items
    ]
    keys = dict.fromkeys(key for *_, item in items for key in item.options)
    extras = dict.fromkeys(name for *_, item in items for name in item.extra)
    has_more_than_images = any({*item.stored_files()} - {item.image} for *_, item in items)
    own = [
        *(CLIP if any(item.clip for *_, item in items) else []),
        *([FILES] if has_more_than_images else []),
        *(Column(f"option_{key}", str, f"The text of option {key}.") for key in keys),
        *(Column(f"item_{name}", str, f"The bank's column '{name}'.") for name in extras),
    ]
    rows = (
        item.model_dump()
        | {"version": version, "bank": bank, "item": item.id, "truth": item.answer}
        | _media(item)
        | {f"option_{key}": text for key, text in item.options.items()}
        | {f"item_{name}": text for name, text in item.extra.items()}
        for version, bank, item in items
    )
    return [*columns.ITEM, *own], rows


def _media(item: Item) -> dict[str, Any]:
    cells: dict[str, Any] = {"files": " ".join(item.stored_files())}
    if clip := item.clip:
        cells |= {"clip": clip.file, "clip_kind": clip.kind, "clip_length": clip.seconds}
        cells["transcript"] = clip.transcript
    return cells
