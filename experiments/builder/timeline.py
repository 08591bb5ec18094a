"""Find, move, copy and remove the steps of a study's timeline.

A step's address is its place, such as `3`, or its loop's place and its own, such as `3.1`.
"""

import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from itertools import count
from typing import Any

from experiments.builder.draft import Data, value_at
from experiments.builder.slots import Path
from relylab.errors import UserError

ADDRESS = re.compile(r"[0-9]{1,3}(\.[0-9]{1,3})?")


def path_of(address: str) -> Path:
    place, _, inner = address.partition(".")
    return ("timeline", int(place), *(("steps", int(inner)) if inner else ()))


def entries(data: Data) -> Iterator[tuple[str, Data]]:
    """Every step and loop, in order, with its address."""
    for place, entry in enumerate(data["timeline"]):
        yield str(place), entry
        for inner, step in enumerate(entry["steps"] if "for_each" in entry else []):
            yield f"{place}.{inner}", step


def step_names(data: Data) -> dict[str, str]:
    """By address, as the study's reader names them, before a loop adds its levels."""
    names, unnamed = {}, []
    for address, step in entries(data):
        if name := step.get("name"):
            names[address] = name
        elif kind := step.get("type"):
            unnamed.append(kind)
            names[address] = kind if (number := unnamed.count(kind)) == 1 else f"{kind}-{number}"
    return names


def where_in_words(data: Data, path: Path) -> str:
    for address, name in step_names(data).items():
        if path[: len(path_of(address))] == path_of(address):
            return f"In the step '{name}'"
    if path[:1] == ("advisers",) and path[1:]:
        return f"In the adviser '{path[1]}'"
    return f"In the {path[0]}" if path else "In the study"


def insert(data: Data, address: str, step: Data) -> str:
    """Put the step at this address, or as near as there still is room. Returns where that was."""
    if "." in address and not value_at(data, path_of(address)[:-1]):
        address = address.partition(".")[0]
    siblings, place = _siblings(data, address)
    siblings.insert(place, step)
    return _address_of(data, step)


def move_up(data: Data, address: str) -> str:
    return _move(data, address, -1)


def move_down(data: Data, address: str) -> str:
    return _move(data, address, +1)


def copy(data: Data, address: str) -> str:
    siblings, place = _siblings(data, address)
    if "for_each" in (step := deepcopy(siblings[place])):
        raise UserError("A loop can't be copied whole. Copy its steps, and move them out of it.")
    taken = step_names(data)
    names = (f"{taken[address][:40]}-copy{number if number > 1 else ''}" for number in count(1))
    step["name"] = next(name for name in names if name not in taken.values())
    siblings.insert(place + 1, step)
    return _address_of(data, step)


def repeat(data: Data, address: str) -> str:
    """Put the step in a loop of its own, over the first factor within participants."""
    siblings, place = _siblings(data, address)
    if "." in address or "for_each" in siblings[place] or not data.get("within"):
        raise UserError("Only a step outside a loop can be repeated, over a within-person factor.")
    siblings[place] = {"for_each": next(iter(data["within"])), "steps": [siblings[place]]}
    return address


def remove(data: Data, address: str) -> str:
    """Removing a loop leaves its steps, to be played once."""
    siblings, place = _siblings(data, address)
    siblings[place : place + 1] = siblings[place]["steps"] if "for_each" in siblings[place] else []
    _drop_empty_loops(data)
    return ""


ARRANGEMENTS: dict[str, Callable[[Data, str], str]] = {
    "up": move_up,
    "down": move_down,
    "copy": copy,
    "repeat": repeat,
    "remove": remove,
}
"""Each returns the address that is of interest afterwards."""


def _move(data: Data, address: str, way: int) -> str:
    """A step goes into a loop that it meets, and out at its other end."""
    siblings, place = _siblings(data, address)
    step, target = siblings.pop(place), place + way
    neighbour = value_at(siblings, (min(place, target),)) if target >= 0 else None
    if neighbour is None and "." in address:
        data["timeline"].insert(int(address.partition(".")[0]) + (way > 0), step)
    elif neighbour and "for_each" in neighbour and "for_each" not in step:
        neighbour["steps"].insert(0 if way > 0 else len(neighbour["steps"]), step)
    else:
        siblings.insert(max(target, 0), step)
    _drop_empty_loops(data)
    return _address_of(data, step)


def _siblings(data: Data, address: str) -> tuple[list[Any], int]:
    *parents, place = path_of(address)
    return value_at(data, tuple(parents)), int(place)


def _address_of(data: Data, step: Data) -> str:
    return next(address for address, each in entries(data) if each is step)


def _drop_empty_loops(data: Data) -> None:
    data["timeline"] = [each for each in data["timeline"] if each.get("steps") != []]
