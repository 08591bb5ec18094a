from typing import Any

from core.jobs import Attempt, job
from stimuli.llm.providers import find_provider, model_of
from stimuli.llm.trying import try_model


@job("model_try", slow=True)  # a local model may have to be downloaded first
def try_provider(attempt: Attempt, *, name: str) -> dict[str, Any]:
    attempt.progress(0.5, "Waiting for its reply")
    return try_model(model_of(find_provider(name))).model_dump()
