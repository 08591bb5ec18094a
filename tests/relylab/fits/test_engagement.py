"""Fitting the engagement model to pilots."""

import json
import shlex
import textwrap
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

import relylab
from benchmarks.recovery.engagement import Design, pilot
from experiments.timing_policies.pomdp import Belief, Pomdp
from relylab.models.engagement import Seen
from relylab.models.engagement.likelihood import LAPSE, Offers, Record

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr("relylab.fits.engagement.movement.RESAMPLES", 12)
    monkeypatch.setattr("relylab.report.chapters.learning.cells.RESAMPLES", 50)


@cache
def simulated(people=12, *, first_answers=True, **design):
    return pilot(np.random.default_rng(0), Design(people, first_answers, **design))


def fit(table, **options):
    return relylab.fit("engagement", table, **options)


@cache
def usual():
    return fit(simulated())


def estimates(found):
    return {name: found.to_dict()[name] for name in ("unaided_accuracy", "start", "movement")}


def policy_in(found):
    """Read from the very text that the command prints."""
    settings = YAML().load(found.text()[found.text().rindex("\ntiming:") :])["timing"]
    assert settings == found.values["timing"]
    assert settings.pop("policy") == "pomdp"
    return Pomdp.model_validate(settings)


@pytest.mark.parametrize("pace", [0, 0.4, 1])
def test_the_likelihood_is_the_sum_over_every_path(pace):
    outcomes, h, q = [True, False, True], 0.6, 0.8
    records = [Record(0, Seen(True, False)), Record(0, Seen(True, True))]
    offers = Offers(records, np.array([[1, 0], [0, -1], [1, -1]]))
    likelihood, scale = offers.by_start(offers.matrices([h], q, pace))

    def over_paths(level, outcomes):
        if not outcomes:
            return 1
        total, attends = 0, LAPSE + (1 - 2 * LAPSE) * level / 10
        for alone, advice, attended, moves in product((False, True), repeat=4):
            facts = zip((alone, advice, attended, moves), (h, q, attends, pace), strict=True)
            chance = np.prod([p if fact else 1 - p for fact, p in facts])
            step = attended * moves * (1 if advice and not alone else -1)
            if chance and (advice if attended else alone) == outcomes[0]:
                total += chance * over_paths(min(max(level + step, 0), 10), outcomes[1:])
        return total

    for (person, own), level in product(enumerate([outcomes, [False]]), (0, 4, 10)):
        found = likelihood[0, person, level] * np.exp(scale[0, person])
        assert found == pytest.approx(over_paths(level, own))


@pytest.mark.parametrize("first_answers", [True, False])
def test_known_parameters_are_recovered(first_answers):
    found = fit(simulated(400, first_answers=first_answers)).to_dict()
    for estimate, true, within in [
        (found["unaided_accuracy"]["familiar"], 0.9, 0.03),
        (found["unaided_accuracy"]["unfamiliar"], 0.45, 0.06),
        (found["advice_accuracy"], 0.9, 0.02),
        (found["next_kind"]["familiar"]["unfamiliar"], 0.15, 0.02),
        (found["next_kind"]["unfamiliar"]["familiar"], 0.3, 0.04),
        (found["start"], 0.7, 0.07),
    ]:
        assert estimate["value"] == pytest.approx(true, abs=within)
        assert estimate["low"] < estimate["value"] < estimate["high"]
    assert found["movement"]["pace"]["value"] == pytest.approx(1, abs=0.15)
    assert found["movement"]["p"] < 0.001
    assert found["not_estimated"] == []


@pytest.mark.parametrize(
    ("people", "pace", "verdict"),
    [(80, 1, "moves"), (80, 0.4, "moves_slowly"), (80, 0, "constant"), (1, 0.4, "unclear")],
)
def test_whether_engagement_moves(people, pace, verdict):
    found = fit(simulated(people, pace=pace))
    assert found.values["movement"]["verdict"] == verdict
    is_cautioned = "which these people don't keep" in " ".join(found.text().split())
    assert is_cautioned == (verdict in ("moves_slowly", "constant"))


def test_counts_are_the_tables_own():
    table, found = simulated(first_answers=False), fit(simulated(first_answers=False)).values
    alone = table[~table["advice_shown"] & (table["item_kind"] == "unfamiliar")]
    unfamiliar = found["unaided_accuracy"]["unfamiliar"]
    assert unfamiliar["value"] == pytest.approx((alone["final"] == alone["truth"]).mean())
    assert unfamiliar["n"] == len(alone)


def test_the_printed_settings_load_and_the_printed_command_runs(cli):
    names = {"familiar": "no: 1, #2", "unfamiliar": 'très "dur"'}
    found = fit(simulated().replace({"item_kind": names}))
    policy, hard = policy_in(found), usual().values["unaided_accuracy"]["unfamiliar"]["value"]
    assert policy.unaided_accuracy['très "dur"'] == pytest.approx(hard, abs=5e-4)
    middle = (policy.lowest_engagement + policy.highest_engagement) / 2
    assert middle == pytest.approx(found.values["start"]["value"], abs=0.05)
    on_the_page = found.tables["engagement-settings"]["Text"][1]
    assert YAML().load(on_the_page) == YAML().load(found.block)

    _, *command = shlex.split(found.values["simulate"])
    ran = json.loads(cli(*command, "--people=10", "--map-points=2", "--json").stdout)
    assert ran["parameters"]["unaided"] == list(policy.unaided_accuracy.values())


def test_another_platforms_file(cli, tmp_path):
    names = {"participant": "Subject", "truth": "Key", "final": "Resp 2", "initial": "Resp 1"}
    names |= {"item_kind": "Difficulty", "advice_shown": "AI on", "trial": "Nr"}
    table = simulated().sample(frac=1, random_state=0).assign(practice="no")
    table.loc[::50, "item_kind"] = table["item_kind"].str.upper().str.replace("F", "Ｆ") + ". "
    table = pd.concat([table, table.head(30).assign(practice="yes", item_kind="warm-up")])
    table["advice_shown"] = table["advice_shown"].map({True: "Yes", False: "No"})
    table.rename(columns=names).to_csv(tmp_path / "t.csv", sep=";", index=False)
    maps = [f"--map={role}={column}" for role, column in names.items()]
    found = json.loads(cli("fit", "engagement", tmp_path / "t.csv", *maps, "--json").stdout)
    assert found["timing"] == usual().values["timing"]
    assert found["movement"]["statistic"] == pytest.approx(usual().values["movement"]["statistic"])
    assert "Left out 30 trials marked as practice." in found["notes"]


def test_an_unaided_condition_can_be_declared():
    table = simulated(first_answers=False)
    table = table.assign(condition=table["advice_shown"].map({True: "ai", False: "alone"}))
    declared = fit(table.drop(columns="advice_shown"), unaided_conditions="alone")
    assert estimates(declared) == estimates(fit(table))


def test_dismissals_narrow_the_start_and_do_not_drag_it_down():
    table = simulated(120, first_answers=False, dismissing=0.7)
    found, without = (fit(own).values["start"] for own in (table, table.drop(columns="dismissed")))
    assert found["value"] == pytest.approx(0.7, abs=0.06)
    assert found["high"] - found["low"] < without["high"] - without["low"]


def test_the_dismissal_rate_is_printed_for_the_policy_only_where_people_could_dismiss():
    found = fit(simulated(120, dismissing=0.7))
    assert policy_in(found).dismissal_rate == pytest.approx(0.7, abs=0.06)
    assert "Unattended advice dismissed" in found.text()
    assert "dismissal_rate" not in usual().block
    assert "Unattended advice dismissed" not in usual().text()


def test_kinds_that_some_blocks_spell_another_way_are_one_column():
    table = simulated()
    kinds, is_early = table["item_kind"], table["trial"] < 10
    split = table.assign(item_Kind=kinds.where(is_early), item_kind=kinds.mask(is_early))
    assert fit(split).values["timing"] == usual().values["timing"]
    with pytest.raises(relylab.UserError, match="could both be the item_kind"):
        fit(split.assign(item_Kind="easy"))


def test_switching_off_counts_as_dismissing_and_may_be_marked_only_where_it_happened():
    table = simulated(dismissing=0.7)
    marked = table.assign(off=table["dismissed"].map({True: "yes", False: ""}))
    found = fit(marked.drop(columns="dismissed"), map={"ai_off": "off"})
    assert estimates(found) == estimates(fit(table))


def test_someone_who_does_what_the_model_rules_out():
    """They follow wrong advice 35 times, which would have switched them off after 10."""
    devoted = simulated().query("participant == 0").assign(participant=99, advice_shown=True)
    found = fit(pd.concat([simulated(), devoted.assign(truth="A", advice="B", final="B")]))
    assert np.isfinite([found.values["start"]["low"], found.values["movement"]["statistic"]]).all()


@pytest.mark.parametrize(
    ("change", "unknown", "settings"),
    [
        (
            lambda t: t.drop(columns="initial").assign(advice_shown=True),
            "Unaided accuracy, and so engagement",
            None,
        ),
        (
            lambda t: t.drop(columns="initial").assign(advice_shown=t["item_kind"] != "familiar"),
            "Unaided accuracy on 'unfamiliar'",
            {"unaided_accuracy", "other_accuracy", "lowest_engagement"},
        ),
        (lambda t: t.assign(advice_shown=False), "Engagement", {"unaided_accuracy"}),
        (
            lambda t: t.assign(advice=t["initial"], final=t["initial"]),
            "Engagement",
            {"unaided_accuracy"},
        ),
        (
            lambda t: t.drop(columns="advice"),
            "The advice's accuracy, and so engagement",
            {"unaided_accuracy"},
        ),
        (
            lambda t: t.drop(columns="item_kind"),
            "Which kind of item follows which",
            {"unaided_accuracy", "other_accuracy", "lowest_engagement"},
        ),
        (
            lambda t: t.assign(item_kind="easy"),
            "Which kind of item follows which",
            {"unaided_accuracy", "lowest_engagement"},
        ),
    ],
)
def test_it_says_what_a_pilot_cannot_identify(change, unknown, settings):
    found = fit(change(simulated()))
    assert [each["what"] for each in found.to_dict()["not_estimated"]] == [unknown]
    assert "cannot be estimated" in " ".join(found.text().split())
    if settings is None:
        assert "timing:" not in found.text()
    else:
        given = policy_in(found).model_fields_set
        assert given & {"unaided_accuracy", "other_accuracy", "lowest_engagement"} == settings


HEADINGS = {
    "participant": "Subject ID",
    "trial": "Trial Nr",
    "item_kind": "Difficulty",
    "truth": "Correct Answer",
    "initial": "First response",
    "advice": "AI suggestion",
    "advice_shown": "AI",
    "final": "Final response",
    "dismissed": "Closed",
}


def foreign():
    """As another platform might write it, which keeps no withheld advice."""
    table = simulated(dismissing=0.5)[list(HEADINGS)]
    flags = {role: table[role].map({True: "yes", False: "no"}) for role in table.columns[[6, 8]]}
    advice = table["advice"].where(table["advice_shown"])
    return table.assign(advice=advice, **flags).rename(columns=HEADINGS)


def test_final_answers_alone_do_not_pass_for_unaided_and_the_likely_columns_are_named():
    with pytest.raises(relylab.UserError, match="no column says whether there was advice") as stop:
        fit(foreign())
    suggested = dict(shlex.split(each)[1].split("=") for each in stop.value.problems)
    unknown = HEADINGS.keys() - {"participant", "truth", "final"}
    assert suggested == {role: HEADINGS[role] for role in unknown}


@pytest.mark.parametrize("column", ["final", "Final response"])
def test_a_pilot_without_advice_can_say_so_as_the_refusal_tells_it_to(column):
    table = simulated()[["participant", "truth", "final"]].rename(columns={"final": column})
    with pytest.raises(relylab.UserError, match=f'say so with --map "?initial={column}'):
        fit(table)
    found = fit(table, map={"initial": column}).values
    assert found["offers"] == 0
    assert found["timing"]["other_accuracy"] == round((table[column] == table["truth"]).mean(), 3)


def test_with_no_column_for_when_advice_came_the_answers_show_it():
    table = simulated(dismissing=0.5)
    found = fit(foreign(), map={"advice": "AI suggestion"})
    assert found.values["offers"] == table["advice_shown"].sum()
    notes = " ".join(found.notes)
    assert "every trial that has something in 'AI suggestion'" in notes
    assert "Perhaps add --map advice_shown=AI." in notes
    assert '--map "initial=First response" --map dismissed=Closed' in notes
    assert "--map item_kind=Difficulty" in found.values["not_estimated"][0]["why"]
    assert "on the harder items, it is too high" in " ".join(found.text().split())

    two_answers = table[["participant", "truth", "initial", "final"]]
    assert fit(two_answers).values["offers"] == len(table)


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"advice": "AI"}, 'no, yes.*advice_shown=AI instead.*"advice=AI suggestion"'),
        ({"advice": "Difficulty"}, "read as advice.*as 'Correct Answer' does"),
        ({"initial": "Closed"}, 'read as initial.*"initial=First response"'),
    ],
)
def test_a_column_that_never_holds_an_answer_is_refused(roles, message):
    with pytest.raises(relylab.UserError, match=message):
        fit(foreign(), map=roles)


def test_an_adviser_who_is_always_wrong_is_not_refused():
    table = simulated().assign(truth="A", advice="B")
    assert fit(table).values["advice_accuracy"]["value"] == 0


def test_one_accuracy_for_all_items_overrides_the_policys_usual_kinds():
    found = fit(simulated().drop(columns="item_kind"))
    bank = Belief(shares={"familiar": 0.5, "unfamiliar": 0.5}, advice_accuracy=1)
    alone = (simulated()["initial"] == simulated()["truth"]).mean()
    assert policy_in(found).model(bank, 5).unaided == pytest.approx((alone, alone), abs=5e-4)


def test_the_advices_accuracy_can_be_stated_in_place_of_the_advice():
    found = fit(simulated(120).drop(columns="advice"), advice_accuracy=0.9).values
    assert found["start"]["value"] == pytest.approx(0.7, abs=0.07)


def test_predictions_are_drawn_over_the_data():
    found = fit(simulated(120))
    curve = found.tables["engagement-following"]
    model, constant = (
        (curve[name] - curve["value"]).abs().mean() for name in ("model", "constant")
    )
    assert model < 0.05 < constant
    (axes,) = found.report.figure("engagement-following").axes
    drawn = {line.get_label(): list(line.get_ydata()) for line in axes.lines}
    assert (drawn["People"], drawn["Model"]) == (list(curve["value"]), list(curve["model"]))


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"item_kind": lambda t: t["trial"]}, {}, "has 35 values.*up to 12 kinds"),
        ({"dismissed": "perhaps"}, {}, "'dismissed' should hold true or false"),
        ({}, {"map": {"item_kind": "item_knd"}}, "Did you mean 'item_kind'"),
        ({"final": ""}, {}, "lacks final"),
        ({"item_kind": "NA"}, {}, "no trial with a truth, a kind and an answer"),
        ({}, {"advice_accuracy": 90}, "from 0 to 1"),
        ({}, {"options": 1}, "at least 2"),
    ],
)
def test_refusals(change, options, message):
    with pytest.raises(relylab.UserError, match=message):
        fit(simulated().assign(**change), **options)


@pytest.mark.django_db
def test_the_preset_needs_no_options_and_takes_the_settings(cli, tmp_path):
    cli("study", "new", "advice-timing", "--slug", "pilot")
    cli("bots", "pilot", "-n", 4)
    printed = cli("fit", "engagement", "--study", "pilot", "--source", "simulated").stdout
    assert "140 trials from 4 participants" in printed

    study = cli("study", "dump", "pilot").stdout
    assert "under the level that has the pomdp policy" in " ".join(printed.split())
    start, end = study.index("          policy: pomdp"), study.index("        by-kind:")
    before, after = study[:start], study[end:]
    pasted = textwrap.indent(printed.rpartition("\ntiming:\n")[2], " " * 8)
    (tmp_path / "next.yaml").write_text(before + pasted + after, encoding="utf-8")
    for command in ("load", tmp_path / "next.yaml"), ("check", "pilot"):
        result = cli("study", *command)
        assert not result.exit_code, result.stderr
    assert "next_kind" in cli("study", "dump", "pilot").stdout
