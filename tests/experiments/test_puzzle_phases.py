"""The puzzles step, played through the engine on a clock that the test moves."""

import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from experiments.conformance import check_paradigm
from experiments.engine import Play, begin
from experiments.paradigms.base import Client, InvalidAction
from experiments.planning import draw_plan
from experiments.studyfile.check import find_problems
from experiments.studyfile.reader import read_study
from relylab.errors import UserError
from tests.stimuli.test_puzzle_generator import brute_force
from tests.support.studies import DEBRIEF, study_text

ASK = {"request": True}


def puzzles(**settings):
    return {"type": "puzzles", "phase": "during"} | settings


def condition_of(*timeline):
    return read_study(study_text(*timeline, DEBRIEF), "study").design.conditions[0]


class Solver:
    """A participant who knows only what the screen shows."""

    def __init__(self, condition, seed="seed"):
        self.now, self.rows, self.answers = datetime(2030, 1, 1, tzinfo=UTC), [], {}
        plan = draw_plan(condition, {}, seed=seed)
        self.play = Play(condition, seed, lambda position: plan.entries[position].entry)
        self.progress = begin(condition, plan, self.now)

    @classmethod
    def of(cls, **settings):
        return cls(condition_of(puzzles(**settings)))

    @property
    def screen(self):
        return self.play.scene(self.progress, self.now).screen

    @property
    def right(self):
        [order] = brute_force(clue.values() for clue in self.screen["clues"])
        return order

    @property
    def four_right(self):
        return self.right[1::-1] + self.right[2:]

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)

    def act(self, action, after=0, **measured):
        self.wait(after)
        move = self.play.act(self.progress, action, Client(**measured), self.now)
        self.progress = move.progress
        self.rows += move.rows
        self.answers |= move.answers

    def finish_puzzle(self, after=0, solved=True, requests=0):
        for _ in range(requests):
            self.act(ASK)
        order = self.right if solved else self.four_right
        self.act({"submit": order}, after)
        if not solved:
            self.act({"submit": order})
        self.act({})


def holds(row, **expected):
    return {name: row.get(name) for name in expected} == expected


@pytest.mark.parametrize(
    "settings",
    [
        {"ai": True, "objects_per_request": 3, "request_limit": 1, "charge": "if_solved"},
        {"ai": True, "repeat_hints": True, "hints_move_objects": True, "show_solution": False},
        {"minutes": 3, "hard_stop_minutes": 3, "pause_on_results": True, "ai": True},
        {"attention_check_after": 0, "attempts": 1, "markers": [2, 3, 6], "practice": True},
    ],
)
def test_it_conforms(settings):
    check_paradigm("puzzles", {"phase": "after", "puzzles": 4} | settings, runs=3)


def test_a_puzzle_with_moves_requests_and_a_revision():
    solver = Solver.of(ai=True, request_cost=0.18)
    a, b, c, d, e, f = solver.screen["order"]
    solver.act({"move": a, "to": 5}, after=10, hidden_ms=700)
    assert solver.screen["order"] == e + b + c + d + a + f
    solver.act(ASK, after=20, hidden_ms=700)
    solver.act(ASK, after=15)
    solver.act({"submit": solver.four_right}, after=15, hidden_ms=50, reloaded=True)
    assert solver.screen["attempt"] == {"order": solver.four_right, "right": 4}
    assert solver.right not in json.dumps(solver.screen)
    solver.act({"submit": solver.right}, after=60)

    assert holds(solver.screen, stage="result", solution=solver.right, points=0.64)
    assert solver.progress.points == Decimal("0.64")
    [row] = solver.rows
    assert holds(row, objects_right=6, solved=True, seconds=120, solo_seconds=30, requests=2)
    assert holds(row, attempts=2, first_objects_right=4, first_seconds=60, moves=1, fault=None)
    assert holds(row, hidden_ms=750, reloaded=True, phase="during", attention=False)


def test_keeping_an_answer_ends_the_puzzle_and_is_no_second_attempt():
    solver = Solver.of(attempts=3)
    solver.act({"submit": solver.four_right}, after=80)
    solver.act({"submit": solver.four_right}, after=10)
    assert holds(solver.rows[0], objects_right=4, solved=False, attempts=1, points=0)
    assert holds(solver.rows[0], seconds=90, solo_seconds=90, requests=None)


def test_a_right_answer_can_be_offered_for_revision_and_the_solution_withheld():
    solver = Solver.of(stop_when_solved=False, show_solution=False)
    solver.act({"submit": solver.right})
    assert solver.screen["stage"] == "solving"
    solver.act({"submit": solver.four_right})
    assert holds(solver.screen, stage="result", solution=None, points=0)


@pytest.mark.parametrize(("per_request", "requests"), [(1, 6), (3, 2), (4, 2)])
def test_every_hint_is_true_and_new(per_request, requests):
    solver = Solver.of(puzzles=100, ai=True, objects_per_request=per_request)
    first_revealed = set()
    for _ in range(100):
        for _ in range(requests):
            solver.act(ASK)
        ai = solver.screen["ai"]
        told = sorted((hint["position"], hint["object"]) for hint in ai["hints"])
        assert told == list(enumerate(solver.right, start=1))
        assert not ai["can_ask"]
        first_revealed.add(ai["hints"][0]["position"])
        solver.finish_puzzle()
    assert first_revealed == {1, 2, 3, 4, 5, 6}


@pytest.mark.parametrize("moved", [True, False])
def test_hints_move_objects_only_if_set_to(moved):
    solver = Solver.of(ai=True, objects_per_request=6, hints_move_objects=moved)
    start = solver.screen["order"]
    solver.act(ASK)
    assert solver.screen["order"] == (solver.right if moved else start)


@pytest.mark.parametrize(
    ("settings", "points"),
    [({}, "-0.2"), ({"charge": "if_solved"}, "0"), ({"practice": True}, "0")],
)
def test_what_a_request_costs_on_an_unsolved_puzzle(settings, points):
    solver = Solver.of(ai=True, request_cost=0.2, **settings)
    solver.finish_puzzle(solved=False, requests=1)
    assert solver.progress.points == Decimal(points)


@pytest.mark.parametrize(
    "action",
    [
        {},
        ASK,
        {"submit": "AABCDE"},
        {"submit": "ABC"},
        {"move": "G", "to": 1},
        {"move": "A\n", "to": 1},
        {"move": "A", "to": 0},
        {"move": "A", "to": 7},
    ],
    ids=str,
)
def test_an_action_that_does_not_fit_is_refused(action):
    with pytest.raises(InvalidAction):
        Solver.of().act(action)


def test_a_request_beyond_the_limit_is_refused():
    solver = Solver.of(ai=True, request_limit=1)
    solver.act(ASK)
    with pytest.raises(InvalidAction, match="any more"):
        solver.act(ASK)


@pytest.mark.parametrize(
    ("settings", "seconds_each", "finished"),
    [
        ({}, 70, 7),
        ({}, 200, 4),
        ({"ends_after": "either"}, 70, 4),
        ({"ends_after": "either"}, 200, 3),
        ({"min_puzzles": None}, 250, 2),
        ({"puzzles": 5}, 10, 5),
    ],
)
def test_when_a_phase_ends(settings, seconds_each, finished):
    solver = Solver.of(**{"minutes": 8, "min_puzzles": 4, "hard_stop_minutes": 16} | settings)
    while solver.screen["type"] == "puzzles":
        solver.finish_puzzle(after=seconds_each)
    assert [row["seconds"] for row in solver.rows] == [seconds_each] * finished


@pytest.mark.parametrize(("pause", "left_ms"), [(False, 320_000), (True, 420_000)])
def test_the_clock_and_a_result_screen(pause, left_ms):
    solver = Solver.of(minutes=8, pause_on_results=pause)
    solver.act({"submit": solver.right}, after=60)
    solver.act({}, after=100)
    assert solver.screen["clock"]["left_ms"] == left_ms


def test_the_hard_stop_follows_real_time_and_ignores_a_late_answer():  # F11
    solver = Solver.of(minutes=8, hard_stop_minutes=16, ai=True, request_cost=0.1)
    solver.finish_puzzle(after=60)
    solver.act(ASK, after=40)
    assert solver.play.scene(solver.progress, solver.now).wake_in_ms == 860_000
    solver.act({"submit": solver.right}, after=3600)
    assert solver.screen == {"type": "puzzles", "stage": "stopped"}
    solver.act({}, hidden_ms=3_600_000)

    assert solver.screen["type"] == "debrief"
    assert holds(solver.rows[1], fault="unfinished", objects_right=None, solved=None, seconds=900)
    assert holds(solver.rows[1], requests=1, hidden_ms=3_600_000)
    assert solver.progress.points == Decimal("0.9")


@pytest.mark.parametrize(("follows", "failed"), [("wanted", 0), ("order", 1)])
def test_an_attention_check_earns_nothing_and_is_not_a_finished_puzzle(follows, failed):
    solver = Solver.of(attention_check_after=1, min_puzzles=2, ai=True)
    solver.finish_puzzle()
    assert "ai" not in solver.screen
    solver.act({"submit": solver.screen[follows]})
    solver.finish_puzzle()
    assert [row["attention"] for row in solver.rows] == [False, True, False]
    assert solver.answers == {"puzzles.failed_checks": failed}
    assert (solver.screen["type"], solver.progress.points) == ("debrief", 2)


def test_forms_are_counterbalanced_and_nobody_sees_a_puzzle_twice():
    condition = condition_of(
        puzzles(phase="before", practice=True, puzzles=2),
        puzzles(phase="before"),
        puzzles(puzzles=30),
        puzzles(puzzles=30),
        puzzles(phase="after"),
    )
    plans = [draw_plan(condition, {}, seed=str(slot), slot=slot) for slot in range(4)]
    dealt = [[planned.entry for planned in plan.entries[:-1]] for plan in plans]
    assert [each[2]["form"] + each[-1]["form"] for each in dealt] == ["AB", "BA", "AB", "BA"]
    for entries in dealt:
        assert len({str(sorted(entry["clues"])) for entry in entries}) == 102
        for entry in entries:
            assert sum(map(str.__eq__, entry["start"], entry["solution"])) <= 1
    assert dealt[0][2:22] != dealt[2][2:22]
    assert len({(entry["item"], str(entry["markers"])) for entry in dealt[0] + dealt[1]}) == 102


@pytest.mark.parametrize(
    ("timeline", "complaint"),
    [
        ([puzzles(phase="before", puzzles=41)], "40 left of 40"),
        ([puzzles(puzzles=60), puzzles(puzzles=60)], "40 left of 100"),
        ([puzzles(), puzzles(seed=2)], "another `seed`"),
        ([puzzles(easiest=16, hardest=15)], "must be below"),
        ([puzzles(markers=[1, 1])], "a position twice"),
        ([puzzles(puzzles=3, min_puzzles=4)], "more than `puzzles`"),
        ([puzzles(minutes=8, hard_stop_minutes=5)], "less than `minutes`"),
    ],
)
def test_settings_that_cannot_work_are_explained(timeline, complaint):
    with pytest.raises(UserError, match=complaint):
        find_problems(read_study(study_text(*timeline), "study"), {}).refuse_if_any()
