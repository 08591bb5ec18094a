"""What a bundle holds, wherever it came from."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from core.fields import to_json
from experiments.paradigms.base import Json
from experiments.versions import content_digest, version_digest
from stimuli.copies import Origin
from stimuli.items import Item
from stimuli.media import STORED_NAME

LINKED = re.compile(rf"/media/({STORED_NAME.pattern})")


@dataclass(frozen=True)
class BundledBank:
    content: list[Json]
    """The items exactly as they were frozen, whatever a later release would make of them."""
    origin: Origin

    @cached_property
    def digest(self) -> str:
        return content_digest(self.content)

    @cached_property
    def items(self) -> list[Item]:
        return [Item.model_validate(item) for item in self.content]


@dataclass(frozen=True)
class Bundle:
    text: str
    """The study file, with its comments."""
    design: Json
    """Likewise as it was frozen."""
    banks: Mapping[str, BundledBank]
    """In the order in which the hash takes them."""
    media: Mapping[str, Path] = field(default_factory=dict)
    packages: Mapping[str, str] = field(default_factory=dict)
    """Where each paradigm and adviser comes from that isn't relylab's own."""
    codes_removed: bool = False

    @property
    def slug(self) -> str:
        return str(self.design["slug"])

    @property
    def bank_digests(self) -> dict[str, str]:
        return {name: bank.digest for name, bank in self.banks.items()}

    @cached_property
    def digest(self) -> str:
        return version_digest(self.design, self.bank_digests)

    @property
    def in_brief(self) -> str:
        banks, media = len(self.banks), len(self.media)
        files = "1 image or clip" if media == 1 else f"{media or 'no'} images or clips"
        return f"{banks or 'no'} bank{'s' * (banks != 1)} and {files}"

    @property
    def items(self) -> Iterator[Item]:
        return (item for bank in self.banks.values() for item in bank.items)

    @property
    def needed_media(self) -> set[str]:
        """The items' images, clips and overlays."""
        return {name for item in self.items for name in item.stored_files()}

    @property
    def linked_media(self) -> set[str]:
        """Stored files that some text names by their address, as a picture in Markdown does."""
        parts = [self.design, *(bank.content for bank in self.banks.values())]
        return {name for part in parts for name in LINKED.findall(to_json(part))}


def plug_ins(design: Json) -> Iterator[tuple[str, str]]:
    """The entry-point group and the name of each paradigm, adviser and policy that it uses."""
    for condition in design["conditions"]:
        yield from (("relylab.paradigms", step["type"]) for step in condition["steps"])
        yield from (("relylab.advisers", each["kind"]) for each in condition["advisers"].values())
        advising = (step for step in condition["steps"] if step["type"] == "advice")
        for variant in (variant for step in advising for variant in step["variants"]):
            if "timing" in variant["settings"]:
                yield "relylab.timing_policies", variant["settings"]["timing"]["policy"]
