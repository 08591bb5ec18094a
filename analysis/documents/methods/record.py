"""All that is known of a study, as plain data. `gathering` finds it, and `sections` word it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import NamedTuple

import pandas as pd

import relylab
from analysis.documents.methods.timeline import Stop, stops_of
from analysis.keying import Rekeying
from experiments.paradigms.draw import Banks
from experiments.studyfile.design import Design
from experiments.studyfile.panels import role_in, with_panel_settings
from relylab.exclusions import Exclusions
from relylab.hypotheses import Hypothesis


class Starter(NamedTuple):
    """How much of a bank is one that ships with relylab."""

    name: str
    items: int
    same_advice: bool


class ModelAdvice(NamedTuple):
    """Recorded advice that a language model gave."""

    model: str
    method: str
    made_on: date
    edited: int


class Chats(NamedTuple):
    models: list[str]
    """As their provider named them."""
    ignored_temperature: bool


class Difference(NamedTuple):
    """Of another version, or of the study since its first live run."""

    heading: str
    changes: Sequence[str]


class Plan(NamedTuple):
    """The designs whose hypotheses the report tests."""

    frozen: Design
    today: Design

    @property
    def added(self) -> list[Hypothesis]:
        planned = self.frozen.hypotheses
        return [h for h in self.today.hypotheses if not any(map(h.is_tested_like, planned))]


class LivePanel(NamedTuple):
    rules: Mapping[str, Sequence[float]]
    """The settings that hold for all its experts at once, each with its values in turn."""
    labels: int
    passes: int
    states: Mapping[str, int]
    """How many items are in each."""


@dataclass(frozen=True, eq=False)
class Sample:
    people: pd.DataFrame
    """The participant table, with `analysed`."""
    flow: pd.DataFrame
    """The report's participant flow: a row for each condition, and the total last."""
    trials: relylab.Trials | None
    rules: Exclusions
    """Those that the report applies, which are the study's own as it now stands."""
    recruiters: Mapping[str, int]
    base_pay: Sequence[str]
    chats: Mapping[str, Chats]
    """By provider."""
    players: Sequence[str] = ()
    """The language models that played simulated runs, and `bot`."""


@dataclass(frozen=True, eq=False)
class Record:
    design: Design
    banks: Banks
    digest: str
    number: int | None = None
    """The version's, or None for a draft."""
    source: str = "live"
    sample: Sample | None = None
    measures: Collection[str] = ()
    """The keys of the metrics that the trials give."""
    base_pay: Sequence[str] = ()
    """What is on offer, for a study with no runs."""
    starters: Mapping[str, Starter] = field(default_factory=dict)
    model_advice: Mapping[tuple[str, str], ModelAdvice] = field(default_factory=dict)
    """By bank, and by the name that the adviser's columns start with."""
    power: str = ""
    other_versions: Sequence[Difference] = ()
    amendments: Sequence[Difference] | None = None
    """None where there has been no live run."""
    first_version: str = ""
    """That of the first live run."""
    plan: Plan | None = None
    """None where there has been no live run."""
    rekeyings: Sequence[Rekeying] = ()
    panel: LivePanel | None = None

    @cached_property
    def stops(self) -> list[Stop]:
        rules = self.panel.rules if self.panel else {}
        last = {name: values[-1] for name, values in rules.items()}
        return stops_of(with_panel_settings(self.design, last), self.banks)

    @property
    def label(self) -> str:
        """As exports name the version."""
        return f"v{self.number}-{self.digest[:8]}"

    @property
    def share_of_sessions(self) -> str:
        """The version with its sessions, or nothing if all of them ran on it."""
        if not self.sample or (own := self.sample.people["version"].eq(self.label)).all():
            return ""
        return f"version {self.label}, on which {own.sum():,} of the {len(own):,} sessions ran"

    @property
    def is_live(self) -> bool:
        return self.source == "live"

    @property
    def role(self) -> str:
        return role_in(self.design)

    @property
    def person(self) -> str:
        return self.role if self.is_live else f"{self.source} {self.role}"
