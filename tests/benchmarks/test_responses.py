import asyncio
import math
from typing import Any

import pytest

from benchmarks._responses.platforms import RESPONSES, Counts, Participant, Platform
from benchmarks._responses.rounds import Round, play, summary


class Listener(Participant):
    def __init__(self, seq: int = 0, step: int = 1) -> None:
        self.seq, self.step = seq, step

    async def send(self, response: dict[str, Any]) -> Any:
        return {"seq": response["seq"] + self.step}

    async def pause(self) -> None: ...

    async def leave(self) -> None: ...


class Claiming(Platform):
    name = "claiming"

    def __init__(self, seqs: list[int], stored: Counts) -> None:
        self.enrolled, self.claim = [Listener(seq) for seq in seqs], stored

    async def enrol(self, count: int) -> None: ...

    def stored(self) -> Counts:
        return self.claim


def test_counts_pass_when_every_acknowledged_response_is_stored():
    assert Claiming([3, 5, 0], Counts(8, 3)).checked_counts() == (8, 3)


@pytest.mark.parametrize("stored", [Counts(7, 3), Counts(9, 3), Counts(8, 2), Counts(8, 4)])
def test_a_lost_or_doubled_row_fails_the_benchmark(stored):
    with pytest.raises(RuntimeError, match="acknowledged"):
        Claiming([3, 5, 0], stored).checked_counts()


def test_a_reply_that_does_not_advance_is_no_acknowledgement():
    participant = Listener(seq=4, step=0)
    with pytest.raises(RuntimeError, match="Response 4"):
        asyncio.run(participant.respond())
    assert participant.seq == 4


def test_a_round_counts_only_its_own_responses():
    platform = Claiming([RESPONSES - 7, RESPONSES, RESPONSES - 2], Counts(0, 0))
    platform.pid, platform.postmaster = 0, None
    assert asyncio.run(play(platform, clients=2)).responses == 9


def test_figures_are_medians_and_unreadable_cpu_time_is_not_zero():
    rounds = [
        Round(responses, seconds, {"server": cpu, "postgres": math.nan})
        for responses, seconds, cpu in [(100, 1, 0.2), (9000, 3, 4.5), (400, 2, 0.4)]
    ]
    assert summary(rounds) == {
        "responses_per_second": 200,
        "each_round": [100, 3000, 200],
        "cpu_ms_per_response": {"server": 1, "postgres": None},
    }
