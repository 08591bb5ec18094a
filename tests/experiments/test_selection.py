"""Which items a participant is dealt."""

from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.declare import BadSetting
from experiments.paradigms.draw import Draw
from experiments.paradigms.selection import Selection
from stimuli.items import Item

# Ten topics, each with 5, 10, 10 and 10 items in four bins of confidence.
BANK = [
    Item(
        id=f"{topic}-{confidence}-{copy}",
        topic=str(topic),
        answer="A",
        ai_answer="AB"[copy % 2],
        ai_confidence=confidence,
        extra={"Hard Item": str(copy % 3)},
    )
    for topic in range(10)
    for confidence, copies in [(0.4, 5), (0.41, 10), (0.8, 10), (0.99, 10)]
    for copy in range(copies)
]
BY_TOPIC_AND_BIN = {
    "spread": ["topic", "ai_confidence"],
    "bins": {"ai_confidence": [0.4, 0.6, 0.8]},
}


def deal(*blocks, seed=0, exposure=None):
    draw = Draw(Random(seed), {"b": BANK}, {}, exposure={} if exposure is None else exposure)
    selections = [Selection(bank="b", **block) for block in blocks]
    for selection in selections:
        selection.reserve(draw)
    return [selection.deal(draw) for selection in selections]


def test_everyone_gets_one_item_of_each_topic_and_bin_and_exposure_stays_even():
    exposure = {}
    for person in range(20):
        [items] = deal({"trials": 40} | BY_TOPIC_AND_BIN, seed=person, exposure=exposure)
        assert len({(item.topic, item.ai_confidence) for item in items}) == 40
    assert exposure["b"] == {item.id: 4 if item.ai_confidence == 0.4 else 2 for item in BANK}


@pytest.mark.parametrize("seed", range(5))
def test_with_fewer_trials_than_cells_each_column_is_still_even(seed):
    [items] = deal({"trials": 20} | BY_TOPIC_AND_BIN, seed=seed)
    assert set(Counter(item.topic for item in items).values()) == {2}
    assert set(Counter(item.ai_confidence for item in items).values()) == {5}


def test_quotas_over_any_columns():
    quotas = [
        {"trials": 7, "where": {"ai_right": "true", "hard_item": {"at_least": 1}}},
        {"trials": 3, "where": {"ai_right": "false"}},
    ]
    [items] = deal({"quotas": quotas, "where": {"topic": ["1", "2"]}})
    assert Counter(item.ai_answer for item in items) == {"A": 7, "B": 3}
    assert {item.topic for item in items} <= {"1", "2"}
    assert all(item.extra["Hard Item"] != "0" for item in items if item.ai_answer == "A")


def test_listed_items_keep_their_order_and_no_earlier_block_takes_them():
    listed = [BANK[9].id, BANK[0].id]
    others, named = deal({"trials": len(BANK) - 2}, {"items": listed, "sampling": "in_order"})
    assert [item.id for item in named] == listed
    assert not {item.id for item in others} & set(listed)


BLOCKS = st.lists(
    st.fixed_dictionaries(
        {
            "trials": st.integers(1, 60),
            "where": st.sampled_from(
                [{}, {"topic": "1"}, {"topic": ["1", "2"]}, {"hard_item": "0"}]
            ),
        }
    ),
    max_size=4,
)


@given(BLOCKS)
def test_a_design_fails_for_everyone_or_for_nobody_and_never_repeats_an_item(blocks):
    outcomes = set()
    for seed in range(4):
        try:
            dealt = deal(*blocks, seed=seed)
        except BadSetting as fault:
            outcomes.add(str(fault))
            continue
        outcomes.add("dealt")
        assert len({item.id for items in dealt for item in items}) == sum(
            block["trials"] for block in blocks
        )
    assert len(outcomes) == 1
