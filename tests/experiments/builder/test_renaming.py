"""No edit of the factors crashes, and a new name changes nothing that participants meet."""

from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.builder.draft import Draft
from experiments.builder.parts import STUDY_PARTS
from tests.support.studies import DEBRIEF, advice, study_text

FACTORS = {"arm": ["a", "b"], "pay": ["low", "high"]}
LISTED = [{"levels": {"arm": "a", "pay": "low"}}, {"levels": {"arm": "b"}}, {"name": "control"}]
NAMES = st.sampled_from(["a", "b", "low", "high", "arm", "pay", "x", "y z", "a/b", "condition"])


def study(*, listed):
    both = {"by": ["arm", "pay"], "values": {"a": {"low": 1}}, "otherwise": 2}
    by_name = {"by": "condition", "values": {"a/low": 5}, "otherwise": 6}
    steps = advice(trials=both, points=by_name), DEBRIEF | {"when": {"arm": {"none_of": "a"}}}
    return Draft.of(study_text(*steps, factors=FACTORS, conditions=LISTED if listed else []))


@settings(max_examples=60)
@given(st.booleans(), st.dictionaries(NAMES, st.lists(NAMES, max_size=3), max_size=3))
def test_any_factors_are_taken_or_refused_with_a_reason(listed, factors):
    data = study(listed=listed).data
    STUDY_PARTS["factors"].put(data, {"factors": factors})
    assert Draft(data).design or Draft(data).faults()


@given(st.booleans(), st.lists(st.booleans(), min_size=6, max_size=6))
@settings(max_examples=20)
def test_renaming_changes_no_conditions_steps(listed, which):
    old, renames = study(listed=listed), iter(which)
    factors = {
        name + "2" * next(renames): [level + "2" * next(renames) for level in levels]
        for name, levels in FACTORS.items()
    }
    data = deepcopy(old.data)
    STUDY_PARTS["factors"].put(data, {"factors": factors})
    steps = [[each.steps for each in draft.design.conditions] for draft in (old, Draft(data))]
    assert steps[0] == steps[1]


@pytest.mark.parametrize(
    ("factors", "now"),
    [
        ({"arm": ["a", "c"]}, "c"),
        ({"arm": ["b", "a", "c"]}, "b"),
        ({"arm": ["a", "b"], "pay": ["low", "high"]}, "b/low"),
        ({"arm": ["a"]}, None),
    ],
)
def test_the_reference_follows_its_condition(factors, now):
    data = Draft.of(study_text(advice(), factors={"arm": ["a", "b"]}, reference="b")).data
    STUDY_PARTS["factors"].put(data, {"factors": factors})
    assert Draft(data).design.reference == now
