from collections.abc import Sequence
from random import Random

from experiments.advisers.base import Advice, Adviser
from experiments.declare import BadSetting
from stimuli.items import Item


class Recorded(Adviser):
    """Gives the bank's own `ai_answer`, `ai_confidence` and `explanation`."""

    def advise(self, items: Sequence[Item], rng: Random) -> list[Advice]:
        return [self._advice(item) for item in items]

    def _advice(self, item: Item) -> Advice:
        if item.ai_answer is None:
            raise BadSetting(
                "adviser",
                f"a recorded adviser needs an ai_answer for every item, and item '{item.id}' has "
                "none. Add it to the bank, or use an adviser of kind 'simulated'.",
            )
        return Advice(
            answer=item.ai_answer, confidence=item.ai_confidence, explanation=item.explanation
        )
