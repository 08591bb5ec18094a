import re
from collections import Counter
from random import Random

import numpy as np
import pytest
from pydantic import ValidationError
from ruamel.yaml import YAML
from scipy.special import logit
from sklearn.metrics import roc_auc_score

from experiments import registry
from experiments.advisers.estimator import Estimator
from experiments.advisers.logit_normal import LogitNormal
from experiments.advisers.recorded import Recorded
from experiments.advisers.simulated import Simulated
from experiments.conformance import SAMPLE_BANK
from experiments.declare import BadSetting
from experiments.paradigms.draw import Draw
from stimuli.items import Item
from stimuli.reading import read_bank
from tests.support.docs import code_blocks

DRAWS = 20_000


def choice(options=4, id="q1", **extra):
    keys = "ABCDEF"[:options]
    return Item(
        id=id, options={key: key.lower() for key in keys}, answer="B", ai_answer="A", extra=extra
    )


def open_question(answer="Canberra", **extra):
    return Item(id="q1", answer=answer, ai_answer="12", extra=extra)


def advise(adviser, *items, seed=1):
    return adviser.advise(items, Random(seed))


def outcomes_and_confidence(adviser, options=4):
    advice = advise(adviser, *[choice(options)] * DRAWS)
    right = np.array([each.answer == "B" for each in advice])
    return right, np.array([each.confidence for each in advice])


def error_places(adviser, trials, seed):
    advice = advise(adviser, *[choice(id=f"q{n}") for n in range(trials)], seed=seed)
    return [place for place, each in enumerate(advice) if each.answer != "B"]


def ece(right, confidence):
    bins = np.digitize(confidence, np.linspace(0.1, 0.9, 9), right=True)
    return np.abs(np.bincount(bins, weights=confidence - right)).sum() / len(right)


@pytest.mark.parametrize(
    ("options", "accuracy", "auroc"),
    [(2, 0.75, 0.8), (3, 0.55, 0.99), (4, 0.7, 0.5), (5, 0.3, 0.65), (6, 0.9, 0.9)],
)
def test_a_simulated_adviser_has_its_accuracy_and_auroc_and_is_calibrated(options, accuracy, auroc):
    right, confidence = outcomes_and_confidence(Simulated(accuracy=accuracy, auroc=auroc), options)

    assert right.mean() == pytest.approx(accuracy, abs=0.01)
    assert roc_auc_score(right, confidence) == pytest.approx(auroc, abs=0.01)
    assert ece(right, confidence) < 0.015


# At an AUROC of 0.7602, d is 1. With even odds, calibrated log-odds are then N(±0.5, 1).
@pytest.mark.parametrize(
    ("settings", "means", "auroc"),
    [
        ({"calibration": "calibrated", "shift": 3}, [-0.5, 0.5], 0.76),
        ({"calibration": "shifted", "shift": -1.5}, [-2, -1], 0.76),
        ({"calibration": "sharpened", "sharpness": 2}, [-1, 1], 0.76),
        ({"calibration": "reversed"}, [0.5, -0.5], 0.24),
    ],
)
def test_miscalibration_moves_the_log_odds(settings, means, auroc):
    right, confidence = outcomes_and_confidence(Simulated(accuracy=0.5, auroc=0.7602, **settings))

    log_odds = logit(confidence)
    assert [log_odds[~right].mean(), log_odds[right].mean()] == pytest.approx(means, abs=0.05)
    assert roc_auc_score(right, confidence) == pytest.approx(auroc, abs=0.01)


@pytest.mark.parametrize("options", range(2, 7))
def test_the_other_options_share_the_errors_and_the_remaining_probability(options):
    advice = advise(Simulated(accuracy=0.2), *[choice(options)] * 4000)

    wrong = Counter(each.answer for each in advice if each.answer != "B")
    shares = [count / wrong.total() for count in wrong.values()]
    assert shares == pytest.approx([1 / (options - 1)] * (options - 1), abs=0.03)
    for each in advice[:20]:
        assert "".join(each.distribution) == "ABCDEF"[:options]
        assert each.distribution[each.answer] == each.confidence
        assert sum(each.distribution.values()) == pytest.approx(1)


@pytest.mark.parametrize("accuracy", [0, 1])
def test_an_adviser_that_is_always_or_never_right(accuracy):
    advice = advise(Simulated(accuracy=accuracy), *[choice()] * 200)
    assert {each.answer == "B" for each in advice} == {bool(accuracy)}
    assert all(each.confidence == pytest.approx(accuracy, abs=1e-4) for each in advice)


@pytest.mark.parametrize("means", [(-1, 1), (0, 2), (-2, 0), (1, -1)])
def test_the_four_recalibration_conditions_have_their_logit_means(means):
    adviser = LogitNormal(accuracy=0.5, mean_wrong=means[0], mean_right=means[1], sd=0.5)
    right, confidence = outcomes_and_confidence(adviser, options=6)

    when_wrong, when_right = logit(confidence[~right]), logit(confidence[right])
    assert right.mean() == pytest.approx(0.5, abs=0.01)
    assert (when_wrong.mean(), when_right.mean()) == pytest.approx(means, abs=0.015)
    assert (when_wrong.std(), when_right.std()) == pytest.approx((0.5, 0.5), abs=0.015)


@pytest.mark.parametrize(
    ("accuracy", "mean_wrong", "mean_right", "auroc", "mean_shown"),
    [
        (2 / 3, 0.57, 0.57, 0.5, 0.616),
        (2 / 3, -0.07, 0.93, 0.7602, 0.618),
        (2 / 3, -0.57, 1.2, 0.8946, 0.615),
        (2 / 3, -2, 2, 0.9977, 0.615),
        (5 / 9, -2, 2, 0.9977, 0.538),
    ],
)
def test_the_five_sensitivity_conditions(accuracy, mean_wrong, mean_right, auroc, mean_shown):
    adviser = LogitNormal(accuracy=accuracy, mean_wrong=mean_wrong, mean_right=mean_right, sd=1)
    right, confidence = outcomes_and_confidence(adviser)

    assert right.mean() == pytest.approx(accuracy, abs=0.01)
    assert roc_auc_score(right, confidence) == pytest.approx(auroc, abs=0.01)
    assert confidence.round(1).mean() == pytest.approx(mean_shown, abs=0.01)


def test_independent_errors_vary_between_participants_as_a_binomial():
    counts = [len(error_places(Simulated(accuracy=0.75), 16, seed)) for seed in range(1000)]
    assert (np.mean(counts), np.var(counts)) == pytest.approx((4, 3), abs=0.3)


@pytest.mark.parametrize(
    ("accuracy", "trials", "errors"),
    [(0.75, 20, 5), (2 / 3, 100, 33), (0.75, 10, 2), (0.57, 50, 21), (0.9, 1, 0), (0.9, 0, 0)],
)
def test_exact_errors_are_as_many_for_everyone(accuracy, trials, errors):
    adviser = Simulated(accuracy=accuracy, errors="exact")
    assert {len(error_places(adviser, trials, seed)) for seed in range(20)} == {errors}


@pytest.mark.parametrize(
    ("placement", "accuracy", "places"),
    [
        ("anywhere", 0.8, range(10)),
        ("early", 0.8, range(5)),
        ("late", 0.8, range(5, 10)),
        ("early", 0.3, range(7)),
        ("late", 0.3, range(3, 10)),
    ],
)
def test_errors_are_placed(placement, accuracy, places):
    adviser = Simulated(accuracy=accuracy, errors="exact", error_placement=placement)
    used = {place for seed in range(50) for place in error_places(adviser, 10, seed)}
    assert used == set(places)


@pytest.mark.parametrize("accuracy", [None, 0.1, 1])
def test_it_errs_on_the_listed_items_and_no_others(accuracy):
    adviser = Simulated(accuracy=accuracy, wrong_items=["q2", "q7", "q99"])
    assert all(error_places(adviser, 10, seed) == [2, 7] for seed in range(10))


def test_without_an_accuracy_confidence_is_calibrated_to_the_block():
    block = [choice(id=name) for name in "wxyz"]
    advice = advise(Simulated(wrong_items=["x"], auroc=0.5), *block)
    assert [each.confidence for each in advice] == pytest.approx([0.75] * 4)


def test_an_open_question_gets_the_banks_wrong_answer():
    advice = advise(Simulated(accuracy=0.5), *[open_question(wrong_answer="Sydney")] * 30)
    assert {each.answer for each in advice} == {"Canberra", "Sydney"}
    assert advice[0].distribution is None


def test_a_recorded_adviser_repeats_the_bank():
    [advice] = advise(Recorded(), SAMPLE_BANK[0])
    assert (advice.answer, advice.confidence, advice.explanation) == ("A", 0.3, "One more than 0.")


def test_recorded_explanations_are_named_after_their_columns():
    columns = {"explanation_long": "Long.", "Explanation (not sure, long)": "Hm.", "level": "3"}
    [advice] = advise(Recorded(), choice(explanation_short="", **columns))
    assert advice.explanations == {"long": "Long.", "not_sure_long": "Hm."}


@pytest.mark.parametrize("cells", [("0.625", "0.375"), ("0,625", "0,375"), ("62.5%", "37,5 %")])
def test_a_recorded_distribution(cells):
    [advice] = advise(Recorded(), choice(2, p_A=cells[0], p_b=cells[1], p_C=""))
    assert advice.distribution == {"A": 0.625, "B": 0.375}


@pytest.mark.parametrize(
    ("low", "high", "interval"), [("-3,5", "1.200,5", (-3.5, 1200.5)), ("NA", "", None)]
)
def test_a_recorded_interval(low, high, interval):
    [advice] = advise(Recorded(), open_question(ai_low=low, ai_high=high))
    assert advice.interval == interval


def test_the_mmlu_banks_distributions_agree_with_its_confidences(shared_data):
    with read_bank(shared_data / "mmlu-llm" / "items.csv") as reading:
        advice = advise(Recorded(), *reading.items)
    assert [each.distribution[each.answer] for each in advice] == pytest.approx(
        [item.ai_confidence for item in reading.items], abs=1e-5
    )


def estimates(truth, **settings):
    advice = advise(Estimator(**settings), *[open_question(str(truth))] * DRAWS)
    return np.array([(each.interval[0], float(each.answer), each.interval[1]) for each in advice]).T


def test_relative_estimates_have_their_error_and_bias():
    _, estimate, _ = estimates(8849, error=0.2, bias=-0.1)
    assert np.median(estimate) / 8849 == pytest.approx(0.9, abs=0.01)
    assert np.log(estimate).std() == pytest.approx(0.2, abs=0.005)


def test_absolute_estimates_have_their_error_and_bias():
    _, estimate, _ = estimates(1969, error=8, bias=5, scale="absolute")
    assert (estimate.mean(), estimate.std()) == pytest.approx((1974, 8), abs=0.2)


@pytest.mark.parametrize(
    ("truth", "settings"),
    [
        (200, {"error": 0.15, "coverage": 0.5}),
        (0.037, {"error": 1, "bias": 0.5, "coverage": 0.8}),
        (-430, {"error": 0.1, "bias": -0.3, "coverage": 0.95}),
        (0, {"error": 3, "bias": 2, "scale": "absolute", "coverage": 0.7}),
        (27, {"error": 0.1, "decimals": 0, "coverage": 0.9}),
    ],
)
def test_an_interval_holds_the_truth_as_often_as_set(truth, settings):
    low, estimate, high = estimates(truth, **settings)
    assert np.all((low <= estimate) & (estimate <= high))
    covered = (low <= truth) & (truth <= high)
    assert covered.mean() == pytest.approx(settings["coverage"], abs=0.01)


@pytest.mark.parametrize(
    ("truth", "settings", "form"),
    [
        ("384400", {"error": 0.1}, r"\d{3}000"),
        ("5.5", {"error": 0.1}, r"\d(\.\d)?"),
        ("1969", {"error": 5, "scale": "absolute"}, r"\d{4}"),
        ("5.5", {"error": 0.1, "decimals": 0}, r"\d"),
    ],
)
def test_estimates_claim_no_false_precision(truth, settings, form):
    advice = advise(Estimator(**settings), *[open_question(truth)] * 100)
    assert all(re.fullmatch(form, each.answer) for each in advice)


@pytest.mark.parametrize(
    ("adviser", "item", "message"),
    [
        (Simulated(accuracy=0.999), open_question(), "no wrong answer to give"),
        (
            Simulated(accuracy=0.5),
            open_question(accepted="x | ACT", wrong_answer="the act"),
            "as right",
        ),
        (Recorded(), Item(id="q1", answer="4"), "needs an ai_answer"),
        (Recorded(), choice(2, p_A="high", p_B="0.2"), "the p_A 'high' isn't a number"),
        (Recorded(), choice(2, p_A="0.8"), "has no p_B"),
        (Recorded(), choice(2, p_A="0.8", p_B="0.8"), "add up to 1"),
        (Recorded(), choice(2, p_A="1.2", p_B="-0.2"), "add up to 1"),
        (Recorded(), open_question(ai_low="3"), "has no ai_high"),
        (Recorded(), open_question(ai_low="9", ai_high="3"), "is above ai_high"),
        (Recorded(), open_question(ai_low="9", ai_high="1,200"), "decimal comma or a thousands"),
        (Estimator(error=0.1), choice(), "needs open questions"),
        (Estimator(error=0.1), open_question("330 m"), "the answer '330 m' isn't a number"),
        (Estimator(error=0.1), open_question("0"), "scale: absolute"),
    ],
)
def test_an_item_that_it_cannot_advise_on_is_named(adviser, item, message):
    with pytest.raises(BadSetting, match=message) as refusal:
        advise(adviser, item)
    assert refusal.value.setting == "adviser"
    assert "item 'q1'" in str(refusal.value)


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        (Simulated, {}, "needs an `accuracy`"),
        (Simulated, {"wrong_items": ["q1"], "error_placement": "late"}, "already says where"),
        (Simulated, {"accuracy": 0.7, "shift": 1}, "without `calibration: shifted`"),
        (Estimator, {"error": 20}, "such as 0.2 for 20%"),
    ],
)
def test_settings_that_cannot_do_what_was_meant_are_refused(kind, settings, message):
    with pytest.raises(ValidationError, match=message):
        kind(**settings)


def test_the_docs_give_a_working_example_of_each_kind():
    [example] = code_blocks("advisers.md", "yaml")
    advisers = [
        registry.advisers()[settings.pop("kind")](**settings)
        for settings in YAML(typ="safe").load(example)["advisers"].values()
    ]
    assert {type(each) for each in advisers} == set(registry.advisers().values())


def test_balanced_sampling_deals_every_item_equally_often():
    exposure = {}
    for person in range(18):
        draw = Draw(Random(person), {"bank": SAMPLE_BANK}, {}, exposure=exposure)
        dealt = [item.id for item in draw.take("bank", 3) + draw.take("bank", 7)]
        assert len(set(dealt)) == 10
    assert exposure == {"bank": {item.id: 3 for item in SAMPLE_BANK}}
