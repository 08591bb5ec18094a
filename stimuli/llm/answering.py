"""Have a model answer a bank's items, and say how sure it is in several ways."""

from collections.abc import Sequence

from pydantic import BaseModel

from relylab.metacognition.evidence import METHODS, Answer, Method
from stimuli.items import Item
from stimuli.llm.chat import Ask


class Questioning(BaseModel):
    methods: list[Method] = list(METHODS)
    shuffle: bool = False
    """Whether the model sees each item's options in an order of their own."""
    seed: int = 0


def answer_items(items: Sequence[Item], ask: Ask, how: Questioning) -> list[Answer]:
    raise NotImplementedError
