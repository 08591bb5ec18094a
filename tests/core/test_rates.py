from hypothesis import given
from hypothesis import strategies as st

from core.rates import RateLimit


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 12)), max_size=80))
def test_it_agrees_with_a_bucket_of_tokens(requests):
    limit, now = RateLimit(burst=3, per_second=0.1), 0
    tenths = {"a": 30, "b": 30}
    for key, pause in requests:
        now += pause
        tenths = {name: min(30, held + pause) for name, held in tenths.items()}
        allowed = tenths[key] >= 10
        tenths[key] -= 10 * allowed
        assert limit.allows(key, now) == allowed


def test_keys_are_forgotten_once_they_have_rested_and_not_before():
    limit = RateLimit(burst=1, per_second=1)
    for number in range(20_000):
        assert limit.allows(str(number), number / 100)
        assert not limit.allows(str(max(0, number - 50)), number / 100)
    assert len(limit._rested) < 1500
