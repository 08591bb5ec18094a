import re
from bisect import bisect_left
from collections import Counter
from random import Random

import pytest

from experiments.advisers.estimator import Estimator
from experiments.advisers.recorded import Recorded
from experiments.advisers.simulated import Simulated
from stimuli.banks import STARTER_BANKS, bank_items, get_bank, install_starter_bank

pytestmark = pytest.mark.django_db

# A study puts its own phrase of certainty in front, and may shuffle the options.
CERTAINTY = re.compile(
    r"\b(sure|certain|definite|clearly|obvious|doubt|confident|probabl|likely|possibl|perhaps"
    r"|may\b|maybe|might|seem|guess|believe|I think)"
)
OPTION_LETTER = re.compile(r"\b[BCD]\b|\(A\)|\b(?:[Oo]ption|[Cc]hoice|[Aa]nswer(?: is)?) A\b")


def installed(name):
    return bank_items(install_starter_bank(name))


@pytest.mark.parametrize("name", STARTER_BANKS)
def test_each_says_where_it_is_from(name):
    description = get_bank(install_starter_bank(name)).description
    assert "model-written" in description
    assert "invented" in description


@pytest.mark.parametrize(
    ("name", "fewest", "most"), [("starter", 50, 90), ("starter-open", 30, 60)]
)
def test_explanations_leave_certainty_and_letters_to_the_study(name, fewest, most):
    for item in installed(name):
        short, long = item.explanation, item.column("explanation_long")
        assert 0 < len(short.split()) < fewest <= len(long.split()) <= most, item.id
        assert not CERTAINTY.search(f"{short} {long}"), item.id
        assert not OPTION_LETTER.search(f"{short} {long}"), item.id


def test_the_multiple_choice_bank_is_balanced():
    items = installed("starter")

    assert list(Counter(item.topic for item in items).values()) == [10] * 6
    assert Counter(item.answer for item in items) == dict.fromkeys("ABCD", 15)
    assert sum(item.ai_answer == item.answer for item in items) == 42
    assert all(len(set(item.options.values())) == 4 for item in items)
    cells = Counter((i.topic, bisect_left([0.4, 0.6, 0.8], i.ai_confidence)) for i in items)
    assert (len(cells), min(cells.values())) == (24, 2)


def test_its_distributions_peak_at_the_ais_answer():
    items = installed("starter")
    for item, advice in zip(items, Recorded().advise(items, Random(0)), strict=True):
        assert max(advice.distribution, key=advice.distribution.get) == item.ai_answer
        assert advice.distribution[item.ai_answer] == pytest.approx(item.ai_confidence)


def test_the_short_answer_bank():
    items = installed("starter-open")

    assert list(Counter(item.topic for item in items).values()) == [8] * 6
    assert not any(item.options for item in items)
    assert sum(item.ai_answer == item.answer for item in items) == 32
    quarters = Counter(bisect_left([0.25, 0.5, 0.75], item.ai_confidence) for item in items)
    assert min(quarters[quarter] for quarter in range(4)) >= 10
    wrong = Simulated(accuracy=0).advise(items, Random(0))
    assert all(advice.answer != item.answer for item, advice in zip(items, wrong, strict=True))


def test_the_bank_of_estimates():
    items = installed("starter-estimates")

    assert len(Estimator(error=0.2).advise(items, Random(0))) == 30
    covered = 0
    for item, advice in zip(items, Recorded().advise(items, Random(0)), strict=True):
        low, high = advice.interval
        assert 0 < low < float(advice.answer) < high
        assert item.column("unit").split()[-1] in item.question
        covered += low <= float(item.answer) <= high
    assert covered == 25
