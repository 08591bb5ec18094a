"""All that is measured of a model, which the JSON, the summary and the report draw on."""

from dataclasses import dataclass

import pandas as pd

from relylab.analysis.results import Estimate
from relylab.metacognition import control, replies, timing
from relylab.metacognition.evidence import Evidence, Method, Probe
from relylab.metacognition.exact import share
from relylab.metacognition.items import floats, rated, table_of
from relylab.metacognition.monitoring import measure
from relylab.metacognition.people import comparison
from relylab.metacognition.people.matching import match
from relylab.metacognition.profile import Profile, profile_of
from relylab.trials import Trials


@dataclass(frozen=True, eq=False)
class People:
    name: str
    source: str | None
    answers: comparison.Answers | None
    confidences: dict[Method, comparison.Confidences]
    gaps: dict[Method, dict[str, comparison.Gap]]
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Findings:
    evidence: Evidence
    items: pd.DataFrame
    answers: replies.Counts
    accuracy: Estimate
    probes: dict[Probe, replies.Counts]
    low_option_mass: int
    samples_unread: int
    positions: list[replies.Position]
    profiles: dict[Method, Profile]
    on_common_items: dict[Method, dict[str, Estimate]]
    """Empty unless the methods rest on different items."""
    blocks: timing.Blocks | None
    abstention: control.Abstention | None
    self_correction: control.Correction | None
    people: People | None

    @property
    def measured(self) -> list[Profile]:
        """The methods that gave any confidence."""
        return [each for each in self.profiles.values() if len(each.right)]


def find(evidence: Evidence, people: Trials | None, *, padding: bool) -> Findings:
    items, probes = table_of(evidence), evidence.probes
    profiles = {each: profile_of(evidence, items, each, padding) for each in evidence.methods}
    return Findings(
        evidence=evidence,
        items=items,
        answers=replies.counts(evidence),
        accuracy=share(items["right"]),
        probes={probe: replies.counts(evidence, probe) for probe in probes},
        low_option_mass=replies.low_option_mass(evidence),
        samples_unread=int(items["samples_unread"].sum()),
        positions=replies.positions(evidence),
        profiles=profiles,
        on_common_items=_on_common_items(items, profiles),
        blocks=timing.adjustments(items, evidence.blocks) if evidence.blocks else None,
        abstention=control.abstention(items, evidence.penalty) if "abstention" in probes else None,
        self_correction=control.self_correction(items) if "self-correction" in probes else None,
        people=_people(people, items, list(profiles)) if people else None,
    )


def _on_common_items(
    items: pd.DataFrame, profiles: dict[Method, Profile]
) -> dict[Method, dict[str, Estimate]]:
    sizes = {method: len(each.right) for method, each in profiles.items() if len(each.right)}
    common = rated(items, *sizes)
    if all(size == len(common) for size in sizes.values()):
        return {}

    def on_those(method: Method) -> dict[str, Estimate]:
        confidence, right = floats(common, method, "right")
        return measure(confidence, right)

    return {
        method: profiles[method].measures if size == len(common) else on_those(method)
        for method, size in sizes.items()
    }


def _people(trials: Trials, items: pd.DataFrame, methods: list[Method]) -> People:
    matched = match(trials, items)
    own = {method: comparison.confidences(matched, items, method) for method in methods}
    gaps = {method: comparison.gaps(matched, items, method) for method in methods}
    return People(
        trials.name,
        trials.source,
        comparison.answers(matched, items),
        {method: found for method, found in own.items() if found},
        {method: found for method, found in gaps.items() if found},
        matched.notes,
    )
