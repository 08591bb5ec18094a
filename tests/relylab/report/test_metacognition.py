import pytest

import relylab
from relylab.report.chapters import metacognition
from tests.relylab.fits.test_meta_d import observers
from tests.relylab.report.support import drawn, parts_of

pytestmark = pytest.mark.filterwarnings("error")


def parts(trials):
    return parts_of(metacognition, trials, confidence_scale="ordinal")


def test_the_report_agrees_with_the_fit():
    trials = observers().assign(condition=["_x", "<b>"] * 400)
    found, fit = parts(trials), relylab.fit("meta-d", trials)
    assert list(found) == ["meta-d", "meta-d-by-participant"]
    for name, exhibit in found.items():
        assert exhibit.data.equals(fit.tables[name])
    assert [axes.get_title() for axes in drawn(exhibit).axes] == ["<b>", "_x"]


def test_few_trials_each_give_pooled_values_only():
    found = parts(observers(people=40, trials=20))
    assert list(found) == ["meta-d"]
    assert "only pooled values" in found["meta-d"].cautions[0]


def test_a_bank_with_two_options_has_the_ai_s_meta_d():
    bank = observers(people=1, trials=2_000).drop(columns="participant")
    bank.columns = ["answer", "ai_answer", "ai_confidence"]
    bank["ai_confidence"] = 0.5 + bank["ai_confidence"] / 14
    (row,) = parts(bank.assign(A="yes", B="no"))["meta-d"].data.itertuples()
    assert row.answers == "advice"
    assert row.m_ratio_low < 1 < row.m_ratio_high < 1.3


def test_each_kind_of_answer_stands_or_falls_alone():
    trials = observers(people=2).assign(final=lambda own: own["initial"], final_confidence=4)
    found = parts(trials)
    assert set(found["meta-d"].data["answers"]) == {"initial"}
    assert "4 on every trial" in found["Meta-d′ of final answers"]


def test_a_condition_with_no_wrong_answer_has_no_estimate():
    trials = observers(people=2).assign(condition=lambda own: own["participant"])
    trials.loc[:199, "initial"] = trials["truth"]
    pooled = parts(trials)["meta-d"]
    assert pooled.data["meta_d"].isna().tolist() == [False, True, False]
    assert "lacks right answers, wrong answers" in " ".join(pooled.cautions)


@pytest.mark.parametrize(
    ("trials", "reason"),
    [
        (observers(1, 40).assign(initial=list("ABCD") * 10), "two alternatives"),
        (observers(1, 40).assign(initial="A", truth="A"), "Every answer is right"),
        (observers(1, 40).assign(initial="A", truth="B"), "Every answer is wrong"),
        (observers(1, 1), "Every answer is"),
    ],
)
def test_what_cannot_be_estimated_says_why(trials, reason):
    assert reason in parts(trials)["Meta-d′"]


def test_without_confidence_there_is_no_chapter():
    assert parts(observers(1, 10).drop(columns="initial_confidence")) == {}
