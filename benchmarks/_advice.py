"""Stand-in advice on a bank, so that the pages about a model's advice have something to show."""

from stimuli.banks import bank_items
from stimuli.llm.advice.advice import ItemAdvice
from stimuli.llm.advice.jobs import generate_advice
from stimuli.llm.advice.storing import store_advice
from stimuli.llm.advice.styles import STYLES
from stimuli.llm.models import Inquiry
from stimuli.models import Bank

STAND_IN = ItemAdvice(
    answer="A",
    confidences={"stated-number": 0.6, "stated-label": 0.7},
    explanations={style.column: "No model wrote this. " * 5 for style in STYLES},
).showing("stated-number")


def advice_job(bank: Bank) -> int:
    """The key of a job that asked for the advice. No worker is there to run it."""
    if not (job := generate_advice.jobs(bank).first()):
        items = bank_items(bank.name)
        advice = {item.id: STAND_IN for item in items}
        inquiry = Inquiry.objects.create(purpose="stand-in", identity={})
        store_advice(bank, items, advice, model="stand-in", method="stated-number", inquiry=inquiry)
        asked = {"provider": "stand-in", "budget": 1, "afresh": False, "wanted": {}}
        job = generate_advice.enqueue(bank, bank_id=bank.pk, user_id=0, **asked)
    return job.pk
