import io
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relylab import UserError
from relylab.scales import Scale
from tests.support.docs import code_blocks

ITEMS = tuple("abcdef")
SCALE = Scale("trait", ITEMS, 1, 7, reverse=("b", "e"))

IN_PSYCH = """
if (!requireNamespace("psych", quietly = TRUE)) quit(status = 7)
ratings <- read.csv(file("stdin"))
keys <- list(trait = c("a", "-b", "c", "d", "-e", "f"))
score <- function(x, ...) psych::scoreItems(keys, x, min = 1, max = 7, ...)$scores
complete <- na.omit(ratings)
keyed <- psych::reverse.code(c(1, -1, 1, 1, -1, 1), complete, mini = 1, maxi = 7)
found <- psych::alpha(keyed, warnings = FALSE)
for (line in list(
  c(found$total$raw_alpha, unlist(found$feldt[c("lower.ci", "upper.ci")])),
  found$item.stats$r.drop, found$alpha.drop$raw_alpha,
  score(ratings, impute = "none"), score(complete, totals = TRUE)
)) cat("=", sprintf("%.15g", line), "\\n")
"""


def simulated(people=60, seed=1):
    """One trait behind six ratings, of which b and e run the other way."""
    rng = np.random.default_rng(seed)
    loadings = np.array([1.2, -1, 0.8, 0.5, -1.1, 0.9])
    ratings = 4 + rng.normal(size=(people, 1)) * loadings + rng.normal(size=(people, 6))
    return pd.DataFrame(ratings.round().clip(1, 7), columns=ITEMS)


def test_scores_and_reliability_are_those_of_rs_psych():
    table = simulated()
    table.loc[[3, 8], "b"] = table.loc[20, "f"] = np.nan
    if not shutil.which("Rscript"):
        pytest.skip("needs Rscript and psych: apt-get install r-cran-psych")
    done = subprocess.run(
        ["Rscript", "-e", IN_PSYCH], input=table.to_csv(index=False), capture_output=True, text=True
    )
    if done.returncode == 7:
        pytest.skip("needs psych: apt-get install r-cran-psych")
    assert done.returncode == 0, done.stderr
    lines = [line.split()[1:] for line in done.stdout.splitlines() if line.startswith("=")]
    alpha, item_total, without, means, sums = ([*map(float, line)] for line in lines)

    found = SCALE.reliability(table)
    assert found.n == 57
    assert [found.alpha, found.low, found.high] == pytest.approx(alpha)
    assert [item.item_total for item in found.items] == pytest.approx(item_total)
    assert [item.alpha_without for item in found.items] == pytest.approx(without)
    assert list(SCALE.scores(table)) == pytest.approx(means)
    summed = Scale("trait", ITEMS, 1, 7, reverse=("b", "e"), method="sum")
    assert list(summed.scores(table.dropna())) == pytest.approx(sums)


def test_a_forgotten_reverse_key_is_pointed_out_and_noise_is_not():
    def suspects(scale, table):
        return [item.name for item in scale.reliability(table).items if item.seems_miskeyed]

    assert suspects(SCALE, simulated()) == []
    assert suspects(Scale("trait", ITEMS, 1, 7, reverse=("b",)), simulated()) == ["e"]
    # r = -0.14 among five people
    assert (
        suspects(
            Scale("s", ("a", "b"), 1, 5),
            pd.DataFrame({"a": [1, 2, 3, 4, 5], "b": [3, 4, 2, 4, 2.5]}),
        )
        == []
    )


def test_skipped_items():
    five = Scale("s", tuple("abcde"), 1, 5, reverse=("a",), method="sum")
    assert five.score({"a": 1, "b": 4, "c": 4, "d": 3}) == 20  # a mean of 4, five times
    assert five.score({"a": 1, "b": 4, "c": 4, "d": "", "e": float("nan")}) is None
    assert Scale("s", tuple("abcde"), 1, 5, min_answered=0).score({}) is None
    assert Scale("s", tuple(map(str, range(25))), 1, 5, min_answered=0.28).items_needed == 7


@pytest.mark.parametrize(
    "ratings",
    [
        {"a": [], "b": []},
        {"a": [1], "b": [2]},
        {"a": [3, 3], "b": [2, 2]},
        {"a": [1, 5], "b": [5, 1]},
    ],
)
def test_what_is_undefined_is_none(ratings):
    found = Scale("s", ("a", "b"), 1, 5).reliability(pd.DataFrame(ratings))
    assert (found.alpha, found.low, found.high) == (None, None, None)
    assert [item.alpha_without for item in found.items] == [None, None]


def test_one_item_has_a_score_and_no_reliability():
    alone, table = Scale("s", ("a",), 1, 5), pd.DataFrame({"a": [1, 2, 5]})
    assert list(alone.scores(table)) == [1, 2, 5]
    assert alone.reliability(table).alpha is alone.reliability(table).items[0].item_total is None


def test_any_kind_of_column_is_read():
    text = pd.read_csv(io.StringIO("a,b\n1,\n2,5"), dtype=str, keep_default_na=False)
    nullable = pd.DataFrame({"a": [1, 2], "b": pd.array([None, 5], dtype="Int64")})
    for table in (text, nullable):
        scores = Scale("s", ("a", "b"), 1, 5).scores(table)
        assert scores.isna().tolist() == [True, False]
        assert scores[1] == 3.5


def test_mistakes_are_named():
    with pytest.raises(UserError, match=r"'a' holds '-99'.*from 1 to 7"):
        SCALE.score({"a": -99})
    with pytest.raises(UserError, match="no column 'f'"):
        SCALE.reliability(simulated().drop(columns="f"))
    with pytest.raises(UserError, match="no item 'z' to reverse"):
        Scale("s", ITEMS, 1, 7, reverse=("z",))


@given(st.lists(st.integers(1, 7), min_size=6, max_size=6))
def test_mirrored_ratings_give_a_mirrored_score(ratings):
    score = SCALE.score(dict(zip(ITEMS, ratings, strict=True)))
    mirrored = SCALE.score({item: 8 - rating for item, rating in zip(ITEMS, ratings, strict=True)})
    assert 1 <= score <= 7
    assert score + mirrored == pytest.approx(8)


def test_scoring_one_person_imports_no_numpy():
    code = (
        "import sys; from relylab.scales import Scale; "
        "assert Scale('s', ('a',), 1, 5).score({'a': 2}) == 2; assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_docs_example_runs():
    (example,) = code_blocks("questionnaires.md", "python")
    exec(example, names := {})
    assert names["people"]["trust"][0] == pytest.approx(14 / 3)
