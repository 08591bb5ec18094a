"""What is to be done with the texts."""

from typing import Literal

from pydantic import BaseModel, Field

TASKS = {
    "paraphrase": "Say the same thing as the text below in different words.",
    "simplify": "Rewrite the text below in plain words, for a reader with no special knowledge.",
    "news": "Rewrite the text below as one sentence for a newspaper.",
    "summarise": "Summarise the text below in at most two sentences.",
}
BY_CLAIM = "summarise"
"""The task whose rewrites are judged a sentence at a time."""
ARMS = {"without": [False], "with": [True], "both": [False, True]}
MOST_ROUNDS = 20
USUAL_BANK_SIZE = 48


class Plan(BaseModel):
    tasks: list[str] = ["paraphrase"]
    rounds: int = Field(1, ge=1, le=MOST_ROUNDS)
    protection: Literal["without", "with", "both"] = "without"
    temperature: float = 1
    seed: int = 0
