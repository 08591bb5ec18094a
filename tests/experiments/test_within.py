"""Within-participant factors: loops, their order, and mixed trials."""

from collections import Counter
from datetime import timedelta
from decimal import Decimal
from itertools import pairwise, permutations

import pytest
from django.utils import timezone

from analysis.tables import study_table
from experiments.orders import latin_square
from experiments.paradigms.base import InvalidAction
from experiments.studyfile.reader import read_study
from participants import playing
from relylab.errors import UserError
from tests.support.database import Person, opened
from tests.support.studies import CONSENT, DEBRIEF, advice, study_text, survey

WITHIN = {"display": ["none", "percent"], "size": ["s", "m", "l"]}
DISPLAY = {"by": "display", "values": {"none": "none", "percent": "percent"}}


@pytest.mark.parametrize("size", range(1, 10))
def test_a_latin_square_balances_places_and_what_follows_what(size):
    rows = latin_square(size)
    times = len(rows) // size
    assert all(sorted(row) == list(range(size)) for row in rows)
    assert all(
        Counter(column) == dict.fromkeys(range(size), times) for column in zip(*rows, strict=True)
    )
    follows = Counter(pair for row in rows for pair in pairwise(row))
    assert follows == dict.fromkeys(permutations(range(size), 2), times)


@pytest.mark.django_db
def test_finishers_cover_the_square_whoever_drops_out():
    loop = {"for_each": "size", "steps": [advice(trials=1), advice(name="more", trials=1)]}
    study, now = opened(loop, within=WITHIN), timezone.now() - timedelta(days=1)
    for number in range(9):
        person = Person(study, str(number), now := now + timedelta(hours=1))
        if number % 3:
            person.answer_all(now=now)

    rows = list(study_table(study, "trials", "live").rows)
    people = [rows[first : first + 6] for first in range(0, 36, 6)]
    assert {tuple(row["size"] for row in own[::2]) for own in people} == set(permutations("sml"))
    for own in people:
        assert [row["block_order"] for row in own] == [1, 1, 2, 2, 3, 3]
        assert [row["block"] for row in own[:2]] == [
            f"{name}-{own[0]['size']}" for name in ("main", "more")
        ]
        assert len({row["item"] for row in own}) == 6


@pytest.mark.django_db
def test_a_step_in_a_loop_can_depend_on_its_level_and_on_its_own_passs_answer():
    steps = [
        survey({"type": "single", "name": "q", "options": ["y", "n"]}),
        {"type": "instructions", "text": "Said yes", "when": {"survey.q": "y"}},
        {"type": "debrief", "text": "Second", "when": {"display": "percent"}},
    ]
    person = Person(
        opened({"for_each": "display", "order": "listed", "steps": steps}, within=WITHIN)
    )
    seen = [
        person.act(answers={"q": "y"}),
        person.act(),
        person.act(answers={"q": "n"}),
        person.act(),
    ]
    assert [screen["type"] for screen in seen] == ["instructions", "survey", "debrief", "end"]
    [row] = study_table(person.run.study, "participants", "live").rows
    assert (row["survey-none.q"], row["survey-percent.q"]) == ("y", "n")


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (advice(show_confidence=DISPLAY | {"otherwise": "none"}), "one that has `mix: display`"),
        (advice(mix="dispaly"), "Did you mean 'display'?"),
        (
            advice(mix="display", trials={"by": "display", "values": {"none": 1, "percent": 2}}),
            "`trials` can't change",
        ),
        (DEBRIEF | {"mix": "display"}, "no trials to `mix`"),
        ({"for_each": "display", "steps": [advice(mix="display")]}, "in `for_each` too"),
        (
            {"for_each": "display", "steps": [{"for_each": "size", "steps": [DEBRIEF]}]},
            "can't nest",
        ),
        ({"for_each": "display", "steps": [CONSENT]}, "Move consent up"),
        ({"for_each": "display"}, "`steps` is missing"),
        (advice(when={"display": "none"}), "neither a factor nor"),
    ],
)
def test_a_misused_within_factor_is_explained(step, message):
    with pytest.raises(UserError, match=message):
        read_study(study_text(step, within=WITHIN), "s.yaml")


@pytest.mark.django_db
def test_a_break_lasts_by_the_servers_clock():  # F11
    start = timezone.now()
    person = Person(opened({"type": "break", "seconds": 10}, DEBRIEF), now=start)
    assert (person.screen["ready"], person.state["wake_in_ms"]) == (False, 10_000)
    reloaded = playing.current_state(person.run.token, start + timedelta(seconds=4))
    assert reloaded["wake_in_ms"] == 6000
    with pytest.raises(InvalidAction, match="isn't over"):
        person.act(start + timedelta(seconds=9.9), client={"rt_ms": 99_000})
    assert person.act(start + timedelta(seconds=10))["type"] == "debrief"


@pytest.mark.parametrize(
    ("earned", "cents"),
    [
        ({"one": "3", "two": "7.74", "three": "9"}, 311),
        ({"one": "1", "two": "-4", "three": "1"}, 18),
        ({"one": "20", "other": "2.5"}, 203),
    ],
)
def test_parts_of_a_bonus_have_their_own_rates_caps_and_floors(earned, cents):
    parts = [
        {"steps": ["one", "two"], "cents_per_point": 15, "cap_cents": 200},
        {"steps": ["three"], "cents_per_point": 18, "cap_cents": 150},
    ]
    steps = [advice(name=name) for name in ("one", "two", "three")]
    design = read_study(
        study_text(*steps, bonus={"cents_per_point": 1, "parts": parts}), "s"
    ).design
    assert design.bonus.cents({name: Decimal(points) for name, points in earned.items()}) == cents
