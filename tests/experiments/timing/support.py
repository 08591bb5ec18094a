"""A bank with two kinds of item, and a person in a timed block of it."""

from tests.support.sitting import CHOICES, block

# The truth is B. Every third item is unfamiliar, and the confidence rises from 0.5 by hundredths.
KINDS = [
    item.model_copy(
        update={
            "ai_answer": "B",
            "ai_confidence": 0.5 + n / 100,
            "explanation": "Told you so.",
            "extra": {"kind": "unfamiliar" if n % 3 == 2 else "familiar"},
        }
    )
    for n, item in enumerate(CHOICES[:36])
]
HARD_ONLY = {"policy": "by_kind", "kinds": ["unfamiliar"]}
CHAIN = {
    "familiar": {"familiar": 0.85, "unfamiliar": 0.15},
    "unfamiliar": {"familiar": 0.3, "unfamiliar": 0.7},
}
TWO = {"ai": {"kind": "recorded"}, "other": {"kind": "simulated", "accuracy": 0.7}}
CHAT = {"provider": "chat"}
TRUST = [{"type": "slider", "name": "trust", "text": "?"}]


def timed(timing, **settings):
    return block(**{"bank": "kinds", "timing": timing} | settings)


def column(person, name):
    return [row.get(name) for row in person.rows]


def to_the_end(person, answer="B"):
    while person.screen:
        person.answer(answer)
    return person
