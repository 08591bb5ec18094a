from typing import Any

from django.contrib.auth.models import User

from core.jobs import Attempt, job
from relylab.errors import UserError
from stimuli.llm.advice.generating import Commission, advise_bank
from stimuli.llm.asking import job_asker
from stimuli.models import Bank


@job("model_advice", slow=True)
def generate_advice(
    attempt: Attempt,
    *,
    bank_id: int,
    user_id: int,
    provider: str,
    budget: int,
    afresh: bool,
    wanted: dict[str, Any],
) -> dict[str, Any]:
    bank, by = Bank.objects.filter(pk=bank_id).first(), User.objects.filter(pk=user_id).first()
    if not (bank and by):
        raise UserError("The bank, or the account that asked for this, has been deleted.")
    commission, begun = Commission(**wanted), dict[str, int]()

    def overall(share: float, doing: str) -> None:
        step = begun.setdefault(doing, len(begun))
        attempt.progress((step + share) / commission.steps, doing)

    asker = job_asker(attempt, provider, subject=bank, budget=budget, afresh=afresh)
    asker.on_progress = overall
    stored = advise_bank(bank, asker, commission, by=by)
    return {"said": str(stored), "adviser": str(stored.adviser), "adjusted": sorted(asker.adjusted)}
