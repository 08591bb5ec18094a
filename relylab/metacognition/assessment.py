"""Measure a model's metacognition from what it said about each item."""

import textwrap
from dataclasses import asdict, dataclass, is_dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from relylab.analysis.terminal import WIDTH
from relylab.errors import UserError, suggest
from relylab.files import guarded
from relylab.fits.result import plain, texts
from relylab.metacognition import brief, cautions, chapters
from relylab.metacognition.evidence import Evidence, Method
from relylab.metacognition.findings import Findings, find
from relylab.metacognition.items import TEXTS
from relylab.metacognition.profile import Profile
from relylab.report.document import Report
from relylab.trials.reader import Data, Trials, as_trials

FLAGS = ("right", "passed", "unforced_right", "revised_right")
PROBE_COLUMNS = {
    "before": ["before"],
    "abstention": ["passed", "unforced", "unforced_right"],
    "self-correction": ["revised", "revised_right"],
}


def assess(
    evidence: Evidence, people: Data | Trials | None = None, *, padding: bool = True
) -> "Assessment":
    """Every measure that the evidence supports, for each method of eliciting confidence.

    Args:
        evidence: The model's answers and confidences.
        people: Trials on the same items: a file, a DataFrame, or what `read_trials` returned.
        padding: Whether meta-d′ adds 1 / 2K to each count, for K levels of confidence.

    >>> from relylab.metacognition.evidence import Answer
    >>> answers = [
    ...     Answer(item="1", truth="A", answer="A", confidence={"p-true": 0.9}),
    ...     Answer(item="2", truth="A", answer="B", confidence={"p-true": 0.6}),
    ... ]
    >>> found = assess(Evidence(bank="quiz", model="tiny", methods=["p-true"], answers=answers))
    >>> found.to_dict()["p-true"]["measures"]["overconfidence"]["value"]
    0.25
    """
    trials = None if people is None else as_trials(people, {})
    return Assessment(find(evidence, trials, padding=padding))


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """Print it for a summary. `to_dict()` is the JSON, and `report` has the figures."""

    findings: Findings

    @property
    def title(self) -> str:
        return f"Metacognition of {self.findings.evidence.model} on {self.findings.evidence.bank}"

    @cached_property
    def in_brief(self) -> list[str]:
        return list(brief.sentences(self.findings))

    @cached_property
    def notes(self) -> list[str]:
        return list(cautions.about(self.findings))

    @property
    def measures(self) -> pd.DataFrame:
        """A row for each method and measure."""
        return pd.DataFrame(
            {"method": method, "measure": key, **asdict(found)}
            for method, profile in self.findings.profiles.items()
            for key, found in profile.measures.items()
        )

    @cached_property
    def items(self) -> pd.DataFrame:
        """A row for each item, in the order that they were asked."""
        evidence, profiles = self.findings.evidence, self.findings.profiles
        mended = {f"{method}-recalibrated": each.held_out for method, each in profiles.items()}
        columns = ["topic", "options", "truth", "answer"]
        columns += ["said"] * any(answer.said for answer in evidence.answers)
        columns += ["right", *profiles, *mended]
        columns += ["samples_unread"] * ("agreement" in profiles)
        columns += ["option_mass"] * ("option-probabilities" in profiles)
        columns += [column for probe in evidence.probes for column in PROBE_COLUMNS[probe]]
        table = self.findings.items.assign(**mended).astype(dict.fromkeys(FLAGS, "boolean"))
        asked = [answer.item for answer in evidence.answers]
        return table.loc[asked, [*columns, "gaps"]].reset_index()

    def items_csv(self) -> bytes:
        """With text that a spreadsheet could run as a formula guarded."""
        table = self.items.copy()
        words = [name for name in table.columns if name in TEXTS]
        table[words] = table[words].map(guarded, na_action="ignore")
        return table.to_csv(index=False).encode(errors="replace")

    def recalibrated(self, method: Method) -> dict[str, float]:
        """Each item's confidence by a fit that never saw it, or a `UserError`."""
        profiles = self.findings.profiles
        if method not in profiles:
            raise UserError(f"The model wasn't asked by '{method}'. {suggest(method, profiles)}")
        if reason := profiles[method].recalibration.reason:
            raise UserError(f"{profiles[method].name}: {reason} Evaluate more items.")
        return {str(item): float(value) for item, value in profiles[method].held_out.items()}

    @cached_property
    def report(self) -> Report:
        people = self.findings.people
        shown = people and (people.answers or people.gaps)
        return Report(
            self.title,
            chapters.summary(self.findings),
            people.source if people and shown else None,
            chapters.of(self.findings),
            self.notes,
            in_brief=self.in_brief,
        )

    def to_dict(self) -> dict[str, Any]:
        """Under each method, what `relylab analyze --json` prints and more. Undefined is None."""
        profiles = self.findings.profiles
        return {method: plain(_unpacked(self._json(each))) for method, each in profiles.items()}

    def text(self) -> str:
        """The summary and the main table, without the notes."""
        points = [_wrapped(sentence, "- ") for sentence in self.in_brief]
        paragraphs = [_wrapped(self.title), "\n".join(points)]
        if self.findings.measured:
            table = chapters.for_a_terminal(self.findings)
            paragraphs += [*texts(table), _wrapped(table.definition)]
        return "\n\n".join(paragraphs)

    def __repr__(self) -> str:
        return "\n\n".join([self.text(), *(_wrapped(f"Note: {note}") for note in self.notes)])

    def _json(self, profile: Profile) -> dict[str, Any]:
        found, method = self.findings, profile.method
        evidence, people = found.evidence, found.people
        counts = {"answers": found.answers, "confidence": profile.counts} | {
            probe.replace("-", "_"): each for probe, each in found.probes.items()
        }
        timing = {"measures": profile.before_and_after, "blocks": found.blocks}
        return profile.to_dict() | {
            "model": evidence.model,
            "bank": evidence.bank,
            "about": evidence.about,
            "counts": counts,
            "low_option_mass": found.low_option_mass if method == "option-probabilities" else None,
            "samples_unread": found.samples_unread if method == "agreement" else None,
            "positions": found.positions,
            "on_common_items": found.on_common_items.get(method),
            "before_and_after": timing if any(timing.values()) else None,
            "abstention": found.abstention and asdict(found.abstention) | {"rule": profile.rule},
            "self_correction": found.self_correction,
            "people": people
            and {
                "source": people.source,
                "answers": people.answers,
                "confidence": people.confidences.get(method),
                "gaps": people.gaps.get(method),
            },
            "in_brief": self.in_brief,
            "cautions": self.notes,
        }


def _unpacked(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    if isinstance(value, dict):
        return {key: _unpacked(each) for key, each in value.items()}
    return [_unpacked(each) for each in value] if isinstance(value, list) else value


def _wrapped(text: str, bullet: str = "") -> str:
    indent = " " * len(bullet)
    return textwrap.fill(
        text, WIDTH, initial_indent=bullet, subsequent_indent=indent, break_on_hyphens=False
    )
