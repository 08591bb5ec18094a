"""Judge a device by what its browser says. It keeps out mistakes, and not a determined cheat."""

import re
from collections.abc import Mapping

from experiments.rules import as_number
from experiments.studyfile.entry import Entry


def kind_of(device: Mapping[str, str]) -> str:
    agent = device.get("user_agent", "")
    if re.search(r"iPad|Kindle|Silk/|Android.*Tablet", agent):
        return "tablet"
    if re.search(r"Mobi|iPhone|iPod", agent):
        return "phone"
    # An iPad says that it is a Mac, and a large Android tablet that it runs Linux.
    is_ipad = "Macintosh" in agent and _number(device, "touch_points") > 1
    only_touch = "Linux" in agent and device.get("only_touch") == "true"
    return "tablet" if is_ipad or only_touch or "Android" in agent else "computer"


def fits(entry: Entry, device: Mapping[str, str]) -> bool:
    """A window that wasn't measured is too small."""
    return (
        kind_of(device) in entry.devices
        and _number(device, "window_width") >= (entry.min_width or 0)
        and _number(device, "window_height") >= (entry.min_height or 0)
    )


def _number(device: Mapping[str, str], name: str) -> float:
    return max(0, as_number(device.get(name)) or 0)
