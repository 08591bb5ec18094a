"""The Method of a live panel of experts."""

import re

import pytest

from experiments.studies import close_study, load_study, rehearsal_version
from tests.participants.panel.support import NO, YES, Bench, panel_text

pytestmark = pytest.mark.django_db


def edit(**step):
    return load_study(panel_text(**step), "study.yaml").study


@pytest.mark.parametrize("early", ["abc", "ab", "a"])
def test_it_gives_the_rules_that_the_panel_followed_whichever_version_most_began_on(cli, early):
    bench = Bench(error_rate=0.05)
    for name in early:
        bench.join(name)
    bench.study = edit(error_rate=0.02, absent_after_minutes=10)
    for name in "abc".removeprefix(early):
        bench.join(name)

    method = cli("study", "methods", bench.study.slug).stdout
    assert re.findall(r"error was at most (\S+),", method) == ["2%"]
    assert "silent for 10 min" in method
    assert "the error rate was changed from 5% to 2%" in method
    assert "the time until absence was changed from 30 min to 10 min" in method
    assert ("The rules for asking are the panel's last" in method) == (early != "abc")


def test_it_tells_of_a_change_that_was_undone_and_of_none_that_experts_never_met(cli):
    bench = Bench(error_rate=0.05)
    bench.join("a")
    assert "While the panel ran" not in cli("study", "methods", bench.study.slug).stdout
    edit(error_rate=0.02)
    close_study(edit(error_rate=0.05))
    rehearsal_version(edit(error_rate=0.2))

    method = cli("study", "methods", bench.study.slug).stdout
    assert "at most 5%" in method
    assert "the error rate was changed from 5% to 2% and then to 5%." in method


def test_it_counts_labels_and_ties_and_speaks_of_experts(cli):
    bench = Bench(items=3, warm_up=2, experts=["a", "b"], error_rate=0)
    a, b = bench.join("a"), bench.join("b")
    a.label(YES).label(YES)
    b.label(YES).label(NO)
    bench.tend()

    method = cli("study", "methods", bench.study.slug).stdout
    assert "gave 4 labels, where asking everyone about every item would have taken 6." in method
    assert (
        "Of the 3 items, 1 had a majority that no further label could change, 1 ended in a tie "
        "and so had no consensus, and 1 had yet to be finished."
    ) in method
    assert "number of labels" not in method
    assert "participant" not in method.lower()
    assert "## Design" not in method
