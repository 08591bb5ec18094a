"""What is found by entry point, so that a lab's own package can add more."""

from functools import cache
from importlib.metadata import entry_points
from typing import Any

from experiments.advisers.base import Adviser
from experiments.paradigms.base import AnyParadigm
from experiments.paradigms.games.rules import Agent
from experiments.timing_policies.base import TimingPolicy


@cache
def paradigms() -> dict[str, type[AnyParadigm]]:
    return _installed("relylab.paradigms")


@cache
def advisers() -> dict[str, type[Adviser]]:
    return _installed("relylab.advisers")


@cache
def timing_policies() -> dict[str, type[TimingPolicy]]:
    return _installed("relylab.timing_policies")


@cache
def agents(game: str | None = None) -> dict[str, type[Agent[Any]]]:
    """Those that play this kind of game, or all."""
    installed = _installed("relylab.agents")
    return {name: agent for name, agent in installed.items() if game in (None, agent.game)}


def _installed(group: str) -> dict[str, Any]:
    points = sorted(entry_points(group=group), key=lambda point: point.name)
    return {point.name: point.load() for point in points}
