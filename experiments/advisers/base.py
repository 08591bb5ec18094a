from abc import abstractmethod
from collections.abc import Sequence
from random import Random

from experiments.declare import Model, Text
from stimuli.items import Item


class Advice(Model):
    answer: str
    confidence: float | None = None
    explanation: str = ""


class Adviser(Model):
    """A source of advice. Its fields are its settings in the study file.

    When advice is shown, and how, is the paradigm's business, so any adviser fits any flow.
    """

    name: Text = "AI"
    """What participants see the adviser called."""

    @abstractmethod
    def advise(self, items: Sequence[Item], rng: Random) -> list[Advice]:
        """Advice for one participant's block, in the order of its items.

        Raises `BadSetting` for an item that it cannot advise on.
        """
