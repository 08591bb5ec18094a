"""What the server makes of plays."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from experiments.paradigms.advice.clips import play_if_needed
from experiments.paradigms.base import InvalidAction
from participants import playing
from relylab.errors import UserError
from stimuli.banks import import_bank
from tests.support.clips import wav, write_bank
from tests.support.database import Person, opened
from tests.support.studies import advice

ANSWER = {"answer": "A", "confidence": 0.5}
BEGAN = timezone.now()


def after(seconds):
    return BEGAN + timedelta(seconds=seconds)


@pytest.fixture
def listener(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"
    import_bank(write_bank(tmp_path, {"high.wav": wav(4)}), name="tones")
    return lambda **own: Person(opened(advice(bank="tones", trials=1, **own)), now=BEGAN)


def cells(person):
    row = person.run.trials.get().data
    return [row[name] for name in ("clip_plays", "clip_finished", "clip_seconds")]


def test_the_last_play_can_be_finished_but_not_repeated(listener):
    person = listener(play_to_end=True, most_plays=1)
    assert "high.wav" not in str(person.state)
    for early in (ANSWER, {"clip": "end", "at": 4}):
        with pytest.raises(InvalidAction):
            person.act(**early)
    person.act(clip="play")
    assert person.act(clip="pause", at=1.5)["playback"]["position"] == 1.5
    with pytest.raises(InvalidAction, match="no plays are left"):
        person.act(clip="play")
    person.act(clip="resume", at=1.5)
    person.act(clip="end", at=4)
    assert person.act(**ANSWER)["stage"] == "final"
    with pytest.raises(InvalidAction, match="no plays are left"):
        person.act(clip="play")
    person.act(**ANSWER)
    assert cells(person) == [1, True, 4]


@pytest.mark.parametrize(("at", "seconds"), [(0.5, 3.5), ("far", 3), (-1, 3), (1e300, 3)])
def test_seconds_add_up_over_plays_that_were_cut_short(listener, at, seconds):
    person = listener(flow="with_question")
    person.act(clip="play")
    person.act(clip="play", at=3)
    person.act(client={"clip_at": at}, **ANSWER)
    assert cells(person) == [2, False, seconds]


def test_a_transcript_that_is_not_offered_is_not_sent(listener):
    person = listener(offer_transcript=False)
    assert "steady" not in str(person.state)
    with pytest.raises(InvalidAction, match="no transcript"):
        person.act(clip="transcript")


@pytest.mark.parametrize("play_to_end", [False, True])
@pytest.mark.parametrize(
    ("timing", "before", "then"),
    [
        ({"deadline_seconds": 9}, "initial", "timed_out"),  # and one second for the network
        ({"flow": "after_wait", "wait_seconds": 10}, "wait", "final"),
    ],
)
def test_time_starts_once_one_can_respond(listener, play_to_end, timing, before, then):
    person = listener(play_to_end=play_to_end, **timing)
    assert person.state["wake_in_ms"] is None
    while action := play_if_needed(person.screen):
        person.act(after(100), **action)
    for again in ("ready", "play"):  # neither buys time
        person.act(after(105), clip=again)
    person.act(after(106), clip="end", at=4)
    states = [playing.current_state(person.run.token, after(at)) for at in (109, 111)]
    assert [state["screen"]["stage"] for state in states] == [before, then]


def test_bots_play_each_clip_and_the_report_counts_it(listener, cli, tmp_path):
    import_bank(write_bank(tmp_path, {"long.wav": wav(2), "short.wav": wav(1)}), name="pair")
    rules = {"play_to_end": True, "most_plays": 1, "deadline_seconds": 600}
    slug = opened(advice(bank="pair", trials=2, **rules)).slug
    assert cli("bots", slug, "-n", 3, "--seed", 1).exit_code == 0
    said = cli("analyze", "--study", slug, "--source", "simulated", "--json").stdout
    metrics = json.loads(said)["overall"]["metrics"]
    assert [each["value"] for key, each in metrics.items() if "clip_" in key] == [1, 1, 1.5]


def test_a_rule_for_clips_needs_a_bank_that_has_some(db):
    with pytest.raises(UserError, match="no item has audio or video"):
        opened(advice(most_plays=2))
