"""Effects planted in bots, and their recovery by the analysis and the report."""

from statistics import correlation, mean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit

import relylab
from benchmarks.recovery import planted
from experiments.effects import Effect, read_effect
from experiments.simulation import Population
from relylab.errors import UserError
from relylab.models.judge import Judge
from tests.support.crowds import crowd, design_of, likert, rows_of
from tests.support.studies import advice, survey

DESIGN = design_of(
    survey(likert(), likert("trust")),
    advice(),
    factors={"display": ["hidden", "shown"], "reasons": ["none", "text and bars"]},
    conditions=[
        {"levels": {"display": "hidden", "reasons": "none"}},
        {"levels": {"display": "shown", "reasons": "none"}},
        {"levels": {"display": "shown", "reasons": "text and bars"}},
        {"name": "control"},
    ],
)
SHOWN = {"display": "shown"}


@pytest.mark.parametrize(
    ("text", "effect"),
    [
        ("trust +1", Effect("trust", 1)),
        (" skill  −.5 when display = shown ", Effect("skill", -0.5, SHOWN)),
        ("trust+1 when condition=control", Effect("trust", 1, {"condition": "control"})),
        ("trust-1", Effect("trust", -1)),
        ("calm 2 when step=survey", Effect("scale:calm", 2, {"step": "survey"})),
        ("scale:trust -1 per calm", Effect("scale:trust", -1, per="scale:calm")),
        ("trust 1 when display=shown per scale:trust", Effect("trust", 1, SHOWN, "scale:trust")),
        (
            "trust 1 when reasons=text and bars and display=shown",
            Effect("trust", 1, SHOWN | {"reasons": "text and bars"}),
        ),
    ],
)
def test_an_effect_is_read(text, effect):
    assert read_effect(text, DESIGN) == effect


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("trust", 'as in "trust +0.8 when display=shown"'),
        ("trust nan", "what shifts and by how much"),
        ("trsut +1", "Did you mean 'trust'?"),
        ("mood +1", "Choose from: trust, skill, scale:calm, scale:trust."),
        ("trust +1 per clam", "Did you mean 'scale:calm'?"),
        ("trust +11", "from -10 to 10"),
        ("trust +1 when shown", "FACTOR=LEVEL"),
        ("trust +1 when arm=a", "Choose from: display, reasons, condition, step."),
        ("trust +1 when display=on", "Choose from: hidden, shown."),
        ("trust +1 when display=shown, display=hidden", "an effect for each"),
        ("trust +1 when display=hidden and reasons=text and bars", "No part of the study"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(text, remedy):
    with pytest.raises(UserError) as refusal:
        read_effect(text, DESIGN)
    assert text in str(refusal.value)
    assert remedy in str(refusal.value)


@given(st.lists(st.sampled_from([*"+-=., 1", "trust", " per ", " when ", "calm", "display"])))
def test_any_text_is_read_or_refused(words):
    try:
        assert str(read_effect("".join(words), DESIGN)).endswith(".")
    except UserError as refusal:
        assert "can't be planted" in str(refusal)  # noqa: PT017


def test_effects_add_up_where_they_apply_and_change_nothing_else():
    written = ["trust +1 when display=shown", "trust -0.5 per calm when reasons=none", "skill -2"]
    effects = [read_effect(text, DESIGN) for text in [*written, "calm +3 when display=shown"]]
    plain, shifted = (Population(DESIGN, {}, Judge(), each) for each in ([], effects))
    for condition in DESIGN.conditions:
        before, after = (each.member(condition.name, "1") for each in (plain, shifted))
        shown, none = condition.name.startswith("shown"), condition.name.endswith("none")
        calm = before.traits["calm"]
        assert logit(after.judge.trust) - logit(before.judge.trust) == pytest.approx(
            shown - 0.5 * calm * none
        )
        assert logit(after.judge.skill) - logit(before.judge.skill) == pytest.approx(-2)
        assert after.traits == before.traits | {"calm": calm + 3 * shown}


@pytest.mark.parametrize(
    "step", [advice(trials=20, mix="pace"), {"for_each": "pace", "steps": [advice(trials=10)]}]
)
def test_an_effect_follows_the_levels_within_a_participant(step):
    effects = ["skill +10 when pace=slow", "skill -10 when pace=fast"]
    runs = crowd(step, within={"pace": ["slow", "fast"]}, effects=effects, judge=Judge(noise=0))
    found = {(row["levels"]["pace"], row["initial"] == row["truth"]) for row in rows_of(runs)}
    assert found == {("slow", True), ("fast", False)}


def test_a_scale_can_shift_at_one_step():
    steps = [survey(likert()) | {"name": name} for name in ("before", "after")]
    runs = crowd(*steps, size=200, effects=["scale:calm +1 when step=after"])
    before, after = ([run.answers[f"{name}.calm"] for run in runs] for name in ("before", "after"))
    assert mean(before) == pytest.approx(3, abs=0.2)
    assert mean(after) - mean(before) == pytest.approx((0.8 * 0.6) ** 0.5, abs=0.15)
    assert correlation(before, after) > 0.5


def holds(row, value):
    """A 95% interval misses in one study in 20 whatever its size, so this stretches it to 99.9%."""
    return abs(row["value"] - value) < (row["high"] - row["low"]) / 2 * 3.29 / 1.96


def played(effects, people):
    return planted.trials_of(effects.population(), people, 0, planted.through_the_engine)


def test_the_analysis_and_the_report_recover_an_interaction_and_a_moderator():
    effects = planted.Planted(interaction=-2, moderator=1.2)
    trials, truth = played(effects, 400), effects.truth()
    found = planted.planted_terms(relylab.analyze(trials, moderator=planted.MODERATOR).to_dict())
    assert found["interaction"]["high"] < 0 < found["moderator"]["low"]
    for term, row in found.items():
        assert holds(row, truth[term])
        assert not holds(row, 0)

    exhibits = relylab.make_report(trials, moderator=planted.MODERATOR).exhibits
    for term, name in ("interaction", "effects"), ("moderator", "moderation-1-effects"):
        row, data = found[term], exhibits[name].data
        shown = data[(data["metric"] == "switch") & (data["comparison"] == row["comparison"])]
        bounds = ["value", "low", "high"]
        assert shown[bounds].to_numpy().tolist() == [pytest.approx([row[key] for key in bounds])]
        assert f"[{row['low']:+.3f}, {row['high']:+.3f}]" in exhibits[name].table.to_string()


def test_with_nothing_planted_neither_is_found():
    results = relylab.analyze(played(planted.Planted(), 120), moderator=planted.MODERATOR)
    for row in planted.planted_terms(results.to_dict()).values():
        assert holds(row, 0)


def test_the_benchmarks_shortcut_has_the_true_rates_too():
    effects = planted.Planted(interaction=-2, moderator=1.2)
    trials = planted.trials_of(effects.population(), 1200, 0, planted.without_screens)
    results = relylab.analyze(trials, moderator=planted.MODERATOR, resamples=200)
    truth = effects.truth()
    for term, row in planted.planted_terms(results.to_dict()).items():
        assert holds(row, truth[term])
