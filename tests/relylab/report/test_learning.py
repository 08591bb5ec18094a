"""The report's learning curves."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from relylab.report.chapters import learning
from relylab.report.chapters.learning.bins import MOST_BINS, bin_edges
from tests.relylab.report.support import drawn, parts_of

pytestmark = pytest.mark.filterwarnings("error")


def trials(people=20, length=30):
    """People follow the advice more as they go."""
    generator = np.random.default_rng(0)
    person, trial = np.indices((people, length)).reshape(2, -1)
    confidence = generator.uniform(0.2, 1, len(trial))
    advice = generator.random(len(trial)) < confidence
    initial = generator.random(len(trial)) < 0.5
    follows = generator.random(len(trial)) < 0.2 + 0.6 * trial / length
    names = {"participant": person, "trial": trial + 1, "condition": np.where(person % 2, "b", "a")}
    answers = {"initial": initial, "advice": advice, "final": np.where(follows, advice, initial)}
    judged = {"advice_confidence": confidence, "judged_right": follows}
    return pd.DataFrame(names | answers | judged).assign(truth=True)


def rows(exhibit, query):
    return exhibit.data.query(query)


@pytest.fixture(scope="module")
def parts():
    return parts_of(learning, trials().sample(frac=1, random_state=0))


def test_curves_pool_each_bin_of_trials(parts):
    disagreed = trials().query("condition == 'b' and initial != advice")
    switched = (disagreed["final"] == disagreed["advice"]).groupby((disagreed["trial"] - 1) // 5)

    found = rows(parts["learning-curves"], "measure == 'switch' and condition == 'b'")

    assert found["first"].to_list() == [1, 6, 11, 16, 21, 26]
    assert found["value"].to_list() == pytest.approx(switched.mean().to_list())
    assert found["n"].to_list() == switched.size().to_list()
    assert rows(parts["learning-curves"], "measure == 'agreement'").empty


def test_the_change_is_paired_within_people():
    table = trials(60).drop(columns="condition")
    table["final"] |= table["participant"] < 30  # large differences between people, which cancel
    early, late = (
        table.query(third).groupby("participant")["final"].mean()
        for third in ("trial <= 10", "trial > 20")
    )

    exhibit = parts_of(learning, table)["learning-change"]

    found = rows(exhibit, "measure == 'accuracy_final' and stage == 'change'").iloc[0]
    assert found["value"] == pytest.approx((late - early).mean())
    expected = stats.ttest_rel(late, early).confidence_interval()
    assert (found["low"], found["high"]) == pytest.approx(expected, abs=0.006)


def test_judgements_are_set_against_the_confidence_that_was_displayed():
    table = trials().drop(columns="condition")
    high = table["advice_confidence"] > 0.6
    table["advice_confidence_shown"] = np.where(high, 0.8, 0.4)

    exhibit = parts_of(learning, table)["judgements-by-confidence"]

    for measure, column in [("judged_right", "judged_right"), ("advice_right", "advice")]:
        found = rows(exhibit, f"measure == '{measure}'")
        assert found["confidence"].to_list() == [0.4, 0.8]
        assert found["value"].to_list() == pytest.approx(
            table[column].groupby(high).mean().to_list()
        )


def test_estimates(shared_data):
    path = shared_data / "house-prices" / "trials.csv"
    table = pd.read_csv(path)
    opening = table.groupby("participant").head(2)

    roles = {"initial": "human_response", "final": "hai_response"}
    curves = parts_of(learning, path, estimates=True, map=roles)["learning-curves"]

    assert set(curves.data["measure"]) == {"final_mae", "weight_of_advice"}
    error = (opening["hai_response"] - opening["truth"]).abs().mean()
    assert rows(curves, "measure == 'final_mae'")["value"].iloc[0] == pytest.approx(error)
    assert "order of their rows" in curves.cautions[0]


def test_bins_cover_any_number_of_trials_about_evenly():
    for length in range(1, 500):
        edges = bin_edges(length)
        widths = np.diff(edges)
        assert (edges[0], edges[-1]) == (0, length)
        assert min(length, 3) <= len(widths) <= MOST_BINS
        assert widths.max() <= 2 * widths.min()


def test_cautions(parts):
    table = trials(40, 60).query("participant == 0 or trial <= 10 + 20 * (participant < 20)")

    cautions = parts_of(learning, table.assign(item=table["trial"]))["learning-curves"].cautions

    assert not parts["learning-curves"].cautions
    for words in "one order", "who is left", "leave out 30 later trials":
        assert words in " ".join(cautions)


def test_figures_keep_their_legends_on_the_page(parts):
    table = trials(24, 6)[["participant", "trial", "truth", "final"]]
    table["condition"] = "_a long name/$1 or $2/<b> " + (table["participant"] % 12).astype(str)
    crowded = parts_of(learning, table)["learning-curves"]

    for exhibit, entries in [(crowded, 12), (parts["judgements-by-confidence"], 2)]:
        figure = drawn(exhibit)
        (legend,) = figure.legends
        assert len(legend.get_texts()) == entries
        assert legend.get_window_extent().width <= figure.bbox.width
    assert len(drawn(parts["learning-curves"]).axes) == 6


CURVES = {"learning-curves", "learning-change"}
BY_CONFIDENCE = {"judgements-by-confidence"}
NO_LEVELS = {"Judgements against the adviser's confidence"}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda t: t.head(1), {"Learning curves"} | NO_LEVELS),
        (lambda t: t.head(2), CURVES | NO_LEVELS),
        (lambda t: t.drop(columns="participant"), BY_CONFIDENCE),
        (lambda t: t.assign(initial=True, advice=True, final=True), CURVES | BY_CONFIDENCE),
        (lambda t: t.assign(advice=False, final=False), CURVES | BY_CONFIDENCE),
        (lambda t: t.assign(advice_confidence=0.7), CURVES | NO_LEVELS),
        (lambda t: t.assign(advice_confidence_shown="high"), CURVES | NO_LEVELS),
        (lambda t: t.assign(advice=t["advice"].where(t.condition == "a")), CURVES | BY_CONFIDENCE),
        (lambda t: t.assign(objects_right=3, seconds=20), set()),
    ],
    ids=[
        "one trial",
        "two trials",
        "no participants",
        "all right",
        "all wrong",
        "constant confidence",
        "unreadable confidence",
        "an unaided control",
        "puzzles",
    ],
)
def test_thin_tables(change, expected):
    assert set(parts_of(learning, change(trials(8, 20)))) == expected


def test_ordinal_confidence_has_no_levels():
    found = parts_of(learning, trials(4, 6), confidence_scale={"advice_confidence": "ordinal"})
    assert "a rating" in found["Judgements against the adviser's confidence"]
