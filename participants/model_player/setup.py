"""How a model is to play. It needs no Django, so that the command's help can quote it."""

from pydantic import BaseModel

MOST_RUNS = 500
LONGEST_MEMORY = 100
LONGEST_PERSONA = 2000
LONGEST_REPLY = 100_000
HOTTEST = 2


class Setup(BaseModel):
    """What the researcher asked for."""

    count: int
    seed: int | None = None
    temperature: float = 1
    persona: str = ""
    memory: int = 5
    """How many earlier trials or pages the model is reminded of."""
    max_tokens: int = 300
