"""Ask a provider one easy question, to see whether it works and what it offers."""

import time

from pydantic import BaseModel

from relylab.errors import UserError
from stimuli.llm.chat import LanguageModel, Prompt
from stimuli.llm.endpoint import Endpoint

QUESTION = Prompt.of(
    "Which is larger?\nA. A mouse\nB. An elephant\nReply with the letter alone.",
    max_tokens=200,
    scored=("A", "B"),
)


class Tryout(BaseModel):
    model: str
    reply: str
    seconds: float
    log_probabilities: bool
    refused_settings: list[str]

    @property
    def findings(self) -> list[str]:
        return [
            f"Asked whether a mouse (A) or an elephant (B) is larger, it said “{self.reply}” "
            f"after {self.seconds:.1f} seconds.",
            "It gives log-probabilities, so confidence can be found in all five ways."
            if self.log_probabilities
            else "It gives no log-probabilities, so option probabilities and P(True) can't be "
            "used. A stated number, a stated label and agreement between samples can.",
            *(f"It refuses the setting {name}, which will be left out." for name in self._others),
        ]

    @property
    def _others(self) -> list[str]:
        return [name for name in self.refused_settings if name != "logprobs"]


def try_model(model: LanguageModel) -> Tryout:
    """It never comes from the cache. Raises `UserError` if there is no answer."""
    began = time.monotonic()
    if isinstance(model, Endpoint):
        reply = model.ask(QUESTION, patient=False)
    else:
        [reply] = model.complete([QUESTION.model_copy(update={"max_tokens": 20})])
    if reply.outcome != "answered":
        raise UserError(f"The model gave no answer. {reply.problem}")
    return Tryout(
        model=reply.model,
        reply=" ".join(reply.text.split())[:200],
        seconds=round(time.monotonic() - began, 2),
        log_probabilities=reply.first_token is not None,
        refused_settings=list(reply.adjusted),
    )
