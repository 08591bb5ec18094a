"""Write the synthetic starter banks: python -m scripts.synthetic_banks

Each case is drawn at random, and so is its outcome, around a linear model. The advice is that same
model's, so it errs only by the chance that no feature foretells.
"""

import csv
import io
import math
from pathlib import Path
from random import Random
from typing import NamedTuple

FOLDER = Path(__file__).parents[1] / "stimuli" / "starter_banks"
CASES = 40


class Feature(NamedTuple):
    label: str
    typical: float
    spread: float
    step: int
    least: int
    most: int
    weight: float
    """What one unit above the typical value adds."""

    def draw(self, rng, shared=0.0):
        """`shared` is the part, in standard deviations, that it has in common with others."""
        value = self.typical + self.spread * (shared + rng.gauss(0, 1))
        return min(max(round(value / self.step) * self.step, self.least), self.most)

    def contribution(self, value):
        return round(self.weight * (value - self.typical), 2) + 0.0  # never -0.0


# The weights are in log-odds of repaying. A typical applicant's chance is one half.
APPLICANT = {
    "income": Feature("Yearly income", 50_000, 17_000, 1000, 18_000, 110_000, 0.00004),
    "amount": Feature("Loan amount", 14_000, 7000, 500, 2000, 35_000, -0.00008),
    "months": Feature("Time to repay", 36, 15, 12, 12, 60, -0.02),
    "debt_share": Feature("Other debt payments", 20, 10, 1, 0, 45, -0.07),
    "late_payments": Feature("Late payments", 2, 1.7, 1, 0, 6, -0.5),
    "years_in_job": Feature("Years in current job", 6, 4, 1, 0, 20, 0.08),
}

# The weights are in marks. A typical student gets `TYPICAL_MARK`.
STUDENT = {
    "midterm": Feature("Mid-term mark", 62, 13, 1, 20, 98, 0.3),
    "last_year": Feature("Last year's average", 64, 9, 1, 40, 95, 0.55),
    "homework": Feature("Homework done", 70, 18, 5, 10, 100, 0.25),
    "attendance": Feature("Classes attended", 75, 15, 5, 20, 100, 0.1),
    "paid_work": Feature("Weekly hours in a job", 10, 8, 1, 0, 30, -0.4),
    "commute": Feature("Journey to class", 30, 15, 5, 5, 75, 0),
}
TYPICAL_MARK, CHANCE_IN_MARKS = 60, 6


def loans(rng):
    for number in range(1, CASES + 1):
        case = {name: feature.draw(rng) for name, feature in APPLICANT.items()}
        parts = {each.label: each.contribution(case[name]) for name, each in APPLICANT.items()}
        chance = 1 / (1 + math.exp(-sum(parts.values())))
        bars = [f"{label}: {part:+.2f}" for label, part in parts.items()]
        yield {
            "id": f"loan-{number:02}",
            "question": "Will this applicant repay the loan?",
            "A": "Will repay",
            "B": "Will not repay",
            **case,
            "answer": "A" if rng.random() < chance else "B",
            "ai_answer": "A" if chance >= 0.5 else "B",
            "ai_confidence": f"{max(chance, 1 - chance):.3f}",
            "explanation_bars": " | ".join(["towards: Will repay", *bars]),
        }


def marks(rng):
    for number in range(1, CASES + 1):
        diligence = rng.gauss(0, 0.5)
        case = {
            name: feature.draw(rng, diligence if feature.weight > 0 else 0)
            for name, feature in STUDENT.items()
        }
        expected = TYPICAL_MARK + sum(STUDENT[name].contribution(case[name]) for name in case)
        yield {
            "id": f"student-{number:02}",
            "question": "What mark, out of 100, will this student get in the final exam?",
            **case,
            "answer": _mark(rng.gauss(expected, CHANCE_IN_MARKS)),
            "unit": "marks",
            "ai_answer": _mark(expected),
        }


def _mark(value):
    return min(max(round(value), 0), 100)


# With these seeds, forty cases behave much as very many would.
BANKS = {"starter-loans": (loans, 10), "starter-marks": (marks, 7)}


def bank_text(name):
    draw, seed = BANKS[name]
    rows = list(draw(Random(seed)))
    writer = csv.DictWriter(text := io.StringIO(), rows[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


if __name__ == "__main__":
    for name in BANKS:
        (FOLDER / f"{name}.csv").write_text(bank_text(name), encoding="utf-8")
