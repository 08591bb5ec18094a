"""Guesses made at the same moment, each on a connection of its own."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from core.signin import two_factor
from tests.core.signin.visitor import Visitor, app_code

pytestmark = pytest.mark.django_db(transaction=True)
THREADS = 8


def at_once(call):
    gate = Barrier(THREADS)

    def released(_):
        gate.wait()
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(THREADS) as pool:
        return Counter(pool.map(released, range(THREADS)))


def test_no_more_guesses_are_checked_and_no_code_is_taken_twice(ann, recovery_codes):
    rounds = [at_once(lambda: Visitor().mistype(1)[0]) for _ in range(2)]
    assert rounds == [{200: 8}, {200: 2, 429: 6}]
    assert at_once(lambda: two_factor.spend(ann, app_code())) == {True: 1, False: 7}
    assert at_once(lambda: two_factor.spend(ann, recovery_codes[0])) == {True: 1, False: 7}
