"""Fitting the recalibration model to tables."""

import json

import numpy as np
import pandas as pd
import pytest

import relylab
from benchmarks.recovery import recalibration as recovery
from relylab.models.recalibration import Learner, population

pytestmark = pytest.mark.filterwarnings("error")


def simulated(people=8, trials=12, advisers=("reverse",)):
    generator, tables = np.random.default_rng(0), []
    for adviser in advisers:
        free = recovery.draw_people(generator, people, 0.3)
        tables.append(
            recovery.table_of(recovery.play(generator, free, adviser, trials=trials), adviser)
        )
    return pd.concat(tables, ignore_index=True)


def fit(table, **options):
    return relylab.fit("recalibration", table, **options)


def values(found):
    return {name: each["value"] for name, each in found["parameters"].items()}


@pytest.fixture(scope="module")
def small():
    """A table without conditions, which is the quickest to fit, and its JSON."""
    table = simulated().drop(columns="condition")
    return table, fit(table).to_dict()


def test_a_whole_study():
    table = simulated(30, 50, ("standard", "reverse"))

    found = fit(table)

    printed = json.loads(json.dumps(found.to_dict(), allow_nan=False))
    assert (printed["overall"]["participants"], printed["overall"]["trials"]) == (60, 3000)
    assert printed["participants"]["standard-3"]["condition"] == "standard"
    models = printed["conditions"]["reverse"]["comparison"]["models"]
    assert models["fixed"]["high"] < 0
    assert all(each["held_out"] < each["log_likelihood"] for each in models.values())
    curve = found.tables["recalibration-curves"].query("condition == 'reverse'")
    assert curve["model"].to_list() == pytest.approx(curve["value"].to_list(), abs=0.07)
    assert np.ptp(curve["without_learning"]) < 0.05 < 0.3 < np.ptp(curve["model"])
    mapping = found.tables["recalibration-mapping"].query("n >= 50")
    assert mapping["model"].to_list() == pytest.approx(mapping["value"].to_list(), abs=0.15)
    assert max(map(len, found.text().splitlines())) <= 80
    for name in "curves", "mapping", "participants":
        assert found.report.figure(f"recalibration-{name}").axes


def test_where_people_differ_the_typical_weight_is_found_and_the_pooled_one_is_too_small():
    generator = np.random.default_rng(0)
    histories = recovery.play(generator, recovery.draw_people(generator, 200, 1), "reverse")

    found = fit(recovery.table_of(histories, "all").drop(columns="condition"))

    overall = found.to_dict()["overall"]
    typical, pooled = overall["population"]["weight"], overall["parameters"]["weight"]
    assert pooled["high"] < 1
    assert typical["low"] < 1 < typical["high"]
    assert (typical["value"], typical["sd"]) == pytest.approx((1, 1), abs=0.2)
    assert found.tables["recalibration-parameters"]["value"][1] == pytest.approx(typical["value"])


def test_the_typical_participant_of_a_big_table_comes_from_a_sample(small, monkeypatch):
    table, whole = small
    monkeypatch.setattr(population, "MOST_TRIALS_EACH", 10)
    monkeypatch.setattr(population, "MOST_CELLS", 40)

    found = fit(table).to_dict()

    assert found["overall"]["population"] != whole["overall"]["population"]
    assert found["overall"]["parameters"] == whole["overall"]["parameters"]
    assert len(found["participants"]) == 8
    assert any("picked at random" in note for note in found["notes"])


def test_a_persons_likelihood_follows_their_trials_one_by_one():
    table = simulated().drop(index=range(17, 24))  # the second person leaves after five
    table.loc[13, "judged_right"] = np.nan

    found = fit(table).to_dict()["participants"]["reverse-1"]

    learner, total = Learner(**values(found)), 0
    for row in table.query("participant == 'reverse-1'").itertuples():
        belief = learner.belief(row.advice_confidence)
        total += {1: np.log(belief), 0: np.log(1 - belief)}.get(row.judged_right, 0)
        learner = learner.after(row.advice_confidence, row.advice == 1)
    assert (found["trials"], found["log_likelihood"]) == (4, pytest.approx(total))


def test_the_order_of_rows_does_not_matter(small):
    table, expected = small
    assert fit(table.sample(frac=1, random_state=0)).to_dict() == expected


def test_the_displayed_confidence_is_used_unless_another_is_mapped(small):
    table, expected = small
    shown = table.assign(advice_confidence_shown=table["advice_confidence"], advice_confidence=0.7)
    hidden = table.assign(advice_confidence_shown=0.7)

    assert fit(shown).to_dict()["overall"] == expected["overall"]
    mapped = fit(hidden, map={"advice_confidence": "advice_confidence"}).to_dict()
    assert mapped["overall"] == expected["overall"]


def test_following_the_advice_stands_in_for_a_verdict(small):
    table, expected = small
    final = table["advice"].where(table["judged_right"] == 1, 1 - table["advice"])

    found = fit(table.assign(final=final).drop(columns="judged_right")).to_dict()

    assert (found["response"], found["overall"]) == ("final", expected["overall"])
    assert any("stands in" in note for note in found["notes"])


def test_unseen_advice_is_left_out_and_counted(small):
    table, expected = small
    control = table.assign(participant="c" + table["participant"], advice_shown=False, arm="none")
    both = pd.concat([table.assign(advice_shown=True, arm="ai"), control], ignore_index=True)

    found = fit(both, by="arm").to_dict()

    assert found["conditions"] == {"ai": expected["overall"]}
    assert "Left out 96 trials on which the advice wasn't seen." in found["notes"]
    assert "There is nothing to fit in 'none'." in found["notes"]


def test_a_split_within_people_starts_each_part_afresh(small):
    table = small[0].assign(block=np.where(small[0]["trial"] > 6, "second", "first"))

    found = fit(table, by="block").to_dict()

    assert found["conditions"]["second"] == fit(table.query("trial > 6")).to_dict()["overall"]
    assert found["participants"]["reverse-0"]["condition"] is None
    assert any("several conditions" in note for note in found["notes"])


def test_a_simpler_variant(small):
    found = values(fit(small[0], variant="symmetric").to_dict()["overall"])
    assert found["weight_rate_right"] == found["weight_rate_wrong"] != found["baseline_rate_right"]


def test_what_the_trials_cannot_tell_is_marked(small):
    found = fit(small[0].assign(advice=1, advice_confidence=0.9))

    parameters = found.to_dict()["overall"]["parameters"]
    assert parameters["baseline_rate_wrong"]["value"] is None
    assert found.to_dict()["overall"]["population"]["baseline_rate_wrong"]["sd"] is None
    assert parameters["baseline"]["mostly_prior"]
    assert parameters["baseline"]["high"] - parameters["baseline"]["low"] > 4
    assert "Trust against confidence, early and late" in found.report.missing


@pytest.mark.parametrize("rows", [1, 12], ids=["one trial", "one participant"])
def test_one_person_has_no_pooled_interval(small, rows):
    found = fit(small[0].head(rows))
    assert found.to_dict()["overall"]["parameters"]["baseline"]["low"] is None
    assert found.to_dict()["comparison"]["criterion"] == "bic"
    assert "nobody to hold out" in found.text()


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"participant": None}, {}, "--map participant="),
        ({"judged_right": None}, {}, "--map judged_right="),
        ({"advice_confidence": None}, {}, "--map advice_confidence="),
        ({"advice_shown": False}, {}, "no trial on which the advice was seen"),
        ({"advice_confidence_shown": "high"}, {}, "advice_confidence_shown"),
        ({}, {"estimates": True}, "numeric estimates"),
        ({}, {"confidence_scale": {"advice_confidence": "ordinal"}}, "ordinal"),
        ({}, {"variant": "symetric"}, "symmetric"),
    ],
)
def test_mistakes_are_explained(small, change, options, message):
    with pytest.raises(relylab.UserError, match=message):
        fit(small[0].assign(**change), **options)


def test_the_card_game(shared_data):
    folder = shared_data / "human-alignment"
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))["overall"]

    found = fit(folder / "trials.csv", map={"truth": "outcome"}, variant="constant").to_dict()

    trust = Learner(values(found["overall"])["baseline"], weight=0).belief(0.5)
    assert trust == pytest.approx(expected["agreement"]["value"], abs=1e-3)


@pytest.mark.django_db
def test_the_preset_needs_no_options(cli):
    cli("study", "new", "recalibration", "--slug", "dots")
    cli("bots", "dots", "-n", 2)

    result = cli("fit", "recalibration", "--study", "dots", "--source", "simulated", "--json")

    found = json.loads(result.stdout)
    assert (found["response"], found["confidence"]) == ("judged_right", "advice_confidence_shown")
    assert [person["trials"] for person in found["participants"].values()] == [50, 50]
