"""What a model advised on one item, and the bank's cells that it stands for."""

from hashlib import sha256
from typing import Literal, Self

from pydantic import BaseModel

from core.fields import to_json
from relylab.metacognition.evidence import Gap, Method
from stimuli.advisers import without_advice
from stimuli.items import Item

Lack = Gap | Literal["not-asked", "changed", "removed"]
LACKS: dict[Lack, str] = {
    "refused": "the model refused",
    "unreadable": "its reply could not be read",
    "failed": "the provider gave no reply",
    "no-log-probabilities": "the provider gives no log-probabilities",
    "not-applicable": "the model can't be asked this of such an item",
    "not-asked": "the model was not asked about the item",
    "changed": "the item changed while the model worked",
    "removed": "a researcher removed it",
}

Flag = Literal[
    "missing", "cut-short", "refused", "other-answer", "other-wording", "certainty", "markup"
]
FLAGS: dict[Flag, str] = {
    "missing": "The model wrote nothing.",
    "cut-short": "It ran over the limit, and was cut.",
    "refused": "The model refused, so this is empty.",
    "other-answer": "It seems to give another answer.",
    "certainty": "It says how sure the model is, which the default wording should not.",
    "other-wording": "The model left out the opening sentence, so it was added.",
    "markup": "It seems to hold markup, which participants would see as it is typed.",
}

Cells = dict[str, str]
"""An adviser's cells, under the names that the bank's main adviser gives its columns."""


class ItemAdvice(BaseModel):
    answer: str | None = None
    confidence: float | None = None
    """The one that studies use. Without it, or without an answer, the item gets no advice."""
    distribution: dict[str, float] = {}
    explanations: dict[str, str] = {}
    """By column, such as `explanation_sure_long`."""

    lack: Lack | None = None
    """Why the answer or the confidence is missing."""
    confidences: dict[Method, float] = {}
    """By every method, so that another can be shown without asking again."""
    gaps: dict[Method, Gap] = {}
    option_shares: dict[str, float] = {}
    option_mass: float | None = None
    flags: dict[str, list[Flag]] = {}
    """What looks off, by the explanation's column."""
    calls: dict[int, str] = {}
    """The key of each `Call` that it rests on, and what that was for."""

    @property
    def is_given(self) -> bool:
        return bool(self.answer) and self.confidence is not None

    def showing(self, method: Method) -> Self:
        """With that method's confidence. The options' shares would contradict any other's."""
        shown = {
            "confidence": self.confidences.get(method),
            "distribution": self.option_shares if method == "option-probabilities" else {},
            "lack": self.gaps.get(method) if self.answer else self.lack,
        }
        return self.model_copy(update=shown)

    def cells(self) -> Cells:
        """Those that aren't empty."""
        if not (self.answer and self.confidence is not None):
            return {}
        return {
            "ai_answer": self.answer,
            "ai_confidence": as_cell(self.confidence),
            **{f"p_{key}": as_cell(share) for key, share in self.distribution.items()},
            **{column: text for column, text in self.explanations.items() if text},
        }


def as_cell(probability: float) -> str:
    """It reads back as the very same number."""
    return repr(float(probability))


def fingerprint(item: Item) -> str:
    """Of all that a model could have been shown. The right answer is no part of that."""
    shown = item.model_dump(mode="json", include={"question", "options", "image", "clip"})
    others = {column: item.extra[column] for column in without_advice(item.extra)}
    return sha256(to_json([shown, others]).encode()).hexdigest()
