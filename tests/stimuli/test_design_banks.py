"""The starter banks of the presets for well-known designs are what their pages say."""

import math
from collections import Counter
from functools import cache
from statistics import mean
from urllib.parse import unquote

import numpy as np
import pytest

from experiments.presets import preset_text
from scripts.synthetic_banks import BANKS, bank_text
from stimuli.explanations import explanation_of
from stimuli.features import feature_columns
from stimuli.reading import read_bank
from stimuli.starter_banks import STARTER_BANKS


@cache
def items_of(name):
    with read_bank(STARTER_BANKS[name].file) as reading:
        return reading.items


@pytest.mark.parametrize("name", BANKS)
def test_a_synthetic_bank_is_what_its_script_writes(name):
    assert STARTER_BANKS[name].file.read_text(encoding="utf-8") == bank_text(name)
    assert "synthetic" in STARTER_BANKS[name].description


def test_the_loans_bars_add_up_to_the_models_log_odds():
    items = items_of("starter-loans")
    for item in items:
        bars, towards = explanation_of(item, "bars")
        for_advice = sum(bar.value for bar in bars) * (1 if towards == item.ai_answer else -1)
        assert for_advice > 0
        assert item.ai_confidence == pytest.approx(1 / (1 + math.exp(-for_advice)), abs=0.0005)
    assert sum(item.ai_answer == item.answer for item in items) == 30
    assert sum(item.answer == "A" for item in items) == 20


def test_each_of_those_bars_is_a_straight_line_in_its_own_column():
    items = items_of("starter-loans")
    bars = np.array([[bar.value for bar in explanation_of(i, "bars").bars] for i in items])
    for column, values in zip(feature_columns(items), bars.T, strict=True):
        cells = [float(item.extra[column]) for item in items]
        assert np.polyval(np.polyfit(cells, values, 1), cells) == pytest.approx(values, abs=1e-9)
        assert values.std() > 0.2


def test_the_marks_model_errs_but_beats_rules_of_thumb():
    def miss(forecast):
        return mean(abs(forecast(item) - int(item.answer)) for item in items_of("starter-marks"))

    def columns(*names):
        return lambda item: mean(int(item.extra[name]) for name in names)

    forecasts = [lambda i: int(i.ai_answer), columns("midterm", "last_year"), columns("midterm")]
    misses = [miss(each) for each in [*forecasts, lambda _: 60]]
    assert misses == pytest.approx([4.7, 8.2, 10.1, 11.5], abs=0.051)


def test_every_review_has_marks_for_both_verdicts():
    items = items_of("starter-reviews")
    for item in items:
        assert {mark.option for mark in explanation_of(item, "highlights").marks} == {"A", "B"}
    assert Counter(item.answer for item in items) == {"A": 20, "B": 20}
    sure_and_right = Counter((i.ai_confidence > 0.7, i.ai_answer == i.answer) for i in items)
    assert sure_and_right == {(1, 1): 20, (1, 0): 4, (0, 1): 9, (0, 0): 7}


def test_the_assistants_answer_says_nothing_of_the_truth():
    cells = Counter(item.answer + item.ai_answer for item in items_of("starter-facts"))
    assert cells == dict.fromkeys(["AA", "AB", "BA", "BB"], 8)


def test_the_debrief_corrects_each_of_its_falsehoods():
    study = preset_text("uncertainty-wording", "study")
    for item in items_of("starter-facts"):
        correction = item.column("correction")
        assert bool(correction) == (item.ai_answer != item.answer)
        assert correction in study


def test_its_sources_are_named_for_where_they_lead():
    for item in items_of("starter-facts"):
        for source in explanation_of(item, "sources").sources:
            article = unquote(source.url.removeprefix("https://en.wikipedia.org/wiki/"))
            assert source.title == f"Wikipedia: {article.replace('_', ' ')}"
