from typing import Any

from core.jobs import Attempt, job
from experiments.paradigms.base import Json
from experiments.studies import find_study
from participants.model_player.pilots import play_study
from participants.model_player.setup import Setup
from stimuli.llm.asking import job_asker


@job("model_play", slow=True)
def let_model_play(
    attempt: Attempt, *, slug: str, provider: str, budget: int, afresh: bool, setup: Json
) -> dict[str, Any]:
    study = find_study(slug)
    asker = job_asker(attempt, provider, subject=study, budget=budget, afresh=afresh)
    return {"pilot": play_study(study, Setup(**setup), asker, job=attempt.job).pk}
