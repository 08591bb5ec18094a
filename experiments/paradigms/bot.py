"""A simulated participant, as a paradigm's `bot` meets it."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Any

from relylab.models.judge import Judge
from relylab.models.listener import Listener
from relylab.models.solver import Solver

USUAL_SECONDS = 5
WORDS_A_SECOND = 4
SCREEN_SD = 0.5  # of one person's log-seconds, from screen to screen
HASTE = 0.12  # the share of the usual time that a speeder takes
_TAG = re.compile(r"<[^<>]*>")

Fact = tuple[Hashable, Any]
"""A cue that can be read off a screen, and the right answer to it."""


@dataclass
class Experience:
    """The results that a bot has been shown, as `Judge.hands_over` takes them."""

    own: list[float] = field(default_factory=list)
    advisers: list[float] = field(default_factory=list)


@dataclass
class Bot:
    judge: Judge
    rng: Random
    facts: Mapping[Hashable, Any]
    """Stands in for general knowledge, since no screen tells the right answer."""
    memory: dict[str, Any] = field(default_factory=dict)
    """What it carries from screen to screen, under its paradigm's own keys."""
    seconds: float = 0
    """How long it takes over this screen. It comes set to a few seconds, and can be changed."""
    traits: Mapping[str, float] = field(default_factory=dict)
    """Where it stands on what each of the study's scales measures, in standard deviations."""
    experience: Experience = field(default_factory=Experience)
    solver: Solver = field(default_factory=Solver)
    pace: float = 1
    """Its speed, by which any time spent reading or thinking is divided."""
    speeder: bool = False
    """Whether it rushes and doesn't care. Its judge then always lapses."""
    insight: float | None = None
    """For an ideal observer, the chance that the advice on screen is right."""
    slot: int | None = None
    """Its run's place in the counterbalancing, if it is one of a study's runs."""
    listener: Listener | None = None
    """If it tires of advice, how engaged it now is."""
    _slowness: float = 1
    _read: set[str] = field(default_factory=set)

    def face_screen(self) -> None:
        self._slowness = self.rng.lognormvariate(0, SCREEN_SD) / self.pace
        self.take(USUAL_SECONDS)

    def take(self, seconds: float, *texts: str | None) -> None:
        """Set `seconds` from a typical person's time to respond, and the texts to be read first.

        A text is read once in a run, and by a speeder never.
        """
        if self.speeder:
            self.seconds = seconds * HASTE * self._slowness
            return
        for text in texts:
            if text and text not in self._read:
                self._read.add(text)
                seconds += len(_TAG.sub(" ", text).split()) / WORDS_A_SECOND
        self.seconds = seconds * self._slowness

    def learn(self, stated: float | None, right: bool) -> None:
        """Take in whether advice with this stated confidence was right."""
        self.judge = self.judge.after(stated, right)
