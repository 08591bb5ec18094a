from collections import Counter
from itertools import permutations
from random import Random
from statistics import quantiles

import pytest

from stimuli.puzzles.clues import ORDERS, Clue, count_solutions, objects_right, solutions
from stimuli.puzzles.forms import TooFewPuzzles, make_forms
from stimuli.puzzles.generator import difficulty, draw_puzzle, marked_objects

EVERY_ORDER = ["".join(order) for order in permutations("ABCDEF")]
WORKED_EXAMPLE = [
    Clue("before", "BF"),
    Clue("between", "CD", 2),
    Clue("end", "F"),
    Clue("adjacent", "CF"),
    Clue("directly_before", "EA"),
]


def fits(order, kind, objects, number):
    """Shares nothing with the generator: it cuts up text, where that subtracts positions."""
    x, y = objects[0], objects[-1]
    left, _, right = order.partition(x)
    if kind == "before":
        return y in right
    if kind == "directly_before":
        return x + y in order
    if kind == "adjacent":
        return x + y in order or y + x in order
    if kind == "between":
        return y in (right[number : number + 1], left[::-1][number : number + 1])
    if kind == "end":
        return not (left and right)
    assert kind == "not_at"
    return len(left + x) != number


def brute_force(clues):
    orders = EVERY_ORDER
    for clue in clues:
        orders = [order for order in orders if fits(order, *clue)]
    return orders


@pytest.fixture(scope="module")
def forms():
    return make_forms(1, 14.4, 15.9)


@pytest.mark.parametrize(
    ("clue", "allowed"),
    [
        (Clue("before", "AB"), 360),
        (Clue("directly_before", "AB"), 120),
        (Clue("adjacent", "AB"), 240),
        (Clue("between", "AB", 1), 192),
        (Clue("between", "AB", 2), 144),
        (Clue("end", "A"), 240),
        (Clue("not_at", "A", 3), 600),
    ],
    ids=str,
)
def test_how_many_orders_a_clue_allows(clue, allowed):
    assert count_solutions([clue]) == allowed


def test_the_worked_example():
    clues = WORKED_EXAMPLE
    assert solutions(clues) == ["BDEACF"]
    assert [count_solutions(clues[: read + 1]) for read in range(5)] == [360, 72, 24, 6, 1]
    assert [count_solutions(set(clues) - {left_out}) for left_out in clues] == [2, 6, 4, 4, 6]
    assert difficulty(clues) == pytest.approx(15.2288, abs=1e-4)
    scores = Counter(objects_right(order, "BDEACF") for order in ORDERS)
    assert [scores[right] for right in range(7)] == [265, 264, 135, 40, 15, 0, 1]


def test_a_separate_solver_finds_one_solution_for_a_thousand_puzzles_and_their_twins():
    rng = Random(0)
    for _ in range(1000):
        puzzle = draw_puzzle(rng)
        twin = puzzle.twin(rng)
        assert brute_force(puzzle.clues) == [puzzle.solution]
        assert brute_force(twin.clues) == [twin.solution]


def test_difficulty_is_spread_as_calculated():
    rng = Random(0)
    deciles = quantiles([draw_puzzle(rng).difficulty for _ in range(4000)], n=10)
    assert deciles[::4] == pytest.approx([14.5, 15.1, 15.8], abs=0.05)


def test_every_clue_is_needed_and_no_puzzle_is_too_easy_or_too_hard(forms):
    for puzzle in (puzzle for form in forms.values() for puzzle in form.values()):
        assert len(puzzle.clues) == 5
        assert all(len(brute_force(set(puzzle.clues) - {clue})) > 1 for clue in puzzle.clues)
        assert [clue.kind for clue in puzzle.clues].count("directly_before") <= 2
        assert 14.4 <= difficulty(puzzle.clues) <= 15.9


def test_a_clue_that_holds_either_way_round_does_not_give_the_way_away(forms):
    pairs = [
        clue.objects
        for form in forms.values()
        for puzzle in form.values()
        for clue in puzzle.clues
        if clue.kind in ("adjacent", "between")
    ]
    assert pairs
    assert all(first < second for first, second in pairs)


def near_misses(puzzle, mirror=False):
    """For each clue, the orders that it allows, with objects named by their place in the answer."""
    step = -1 if mirror else 1
    places = str.maketrans(puzzle.solution[::step], "123456")
    return frozenset(
        frozenset(order[::step].translate(places) for order in brute_force([clue]))
        for clue in puzzle.clues
    )


def test_the_test_forms_are_twins_and_training_has_no_twin_of_any_puzzle(forms):
    for one, other in zip(forms["A"].values(), forms["B"].values(), strict=True):
        assert near_misses(one) == near_misses(other, mirror=True)
        assert one.clues != other.clues
    others = [*forms["A"].values(), *forms["training"].values()]
    assert len({frozenset([near_misses(p), near_misses(p, mirror=True)]) for p in others}) == 140


def test_a_seed_gives_the_puzzles_that_it_always_has(forms):  # F24
    # A study's version holds only the seed, so a change here would alter studies under way.
    assert forms["A"]["A-01"].solution == "AEFCBD"
    assert forms["B"]["B-01"].solution == "BEACFD"
    assert make_forms(2, 14.4, 15.9)["A"] != forms["A"]


def test_a_range_that_holds_no_puzzles_is_given_up_on(monkeypatch):
    monkeypatch.setattr("stimuli.puzzles.forms.MOST_TRIES", 200)
    with pytest.raises(TooFewPuzzles):
        make_forms(1, 1, 2)


def test_markers_point_to_their_positions_four_times_in_five():
    rng = Random(0)
    draws = [marked_objects(rng, "BDEACF", [4, 1], 0.8) for _ in range(5000)]
    lines, rings = (Counter(marked) for marked in zip(*draws, strict=True))
    assert [lines["A"] / 5000, rings["B"] / 5000] == pytest.approx([0.8, 0.8], abs=0.02)
    assert (set(lines), set(rings)) == (set("ACDEF"), set("BCDEF"))
    assert all(line != ring for line, ring in draws)
