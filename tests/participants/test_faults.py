"""The fault command in short, and proof that its comparison can fail."""

import json
import shutil
import sys

import click
import pytest
from click.testing import CliRunner

from benchmarks import faults
from benchmarks.__main__ import main
from benchmarks._faults.compare import differences
from benchmarks._faults.people import Person, Response
from benchmarks._rig.services import postgres_program

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the faults need Linux")


def test_nothing_is_lost_or_doubled_through_each_kind_of_fault():
    try:
        postgres_program("initdb")
    except click.ClickException as missing:
        pytest.skip(missing.message)
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed")

    figures = faults.measure(faults.SHORT)

    assert figures["problems"] == []
    production, embedded = figures["postgresql"]["faults"], figures["sqlite"]["faults"]
    for met in (production, embedded):
        assert met["web_process_killed"]["cut_off"]
        assert met["disk_full"]["told_to_retry"]
    assert production["postgresql_restarted"]["told_to_retry"]
    assert production["postgresql_crashed"]["told_to_retry"]
    assert production["redis_down"]["acknowledged"]
    assert production["worker_killed"]["attempts_at_the_job"] == 2
    assert production["deploy"]["acknowledged"]


def one_finisher():
    responses = [
        Response({"stage": stage}, {"answer": answer, "confidence": 0.5}, {"rt_ms": 900})
        for stage, answer in [("initial", "A"), ("final", "B")]
    ]
    ann = {"recruiter_id": "ann"}
    run = {"version": "v1-0a", "status": "completed", "completion_code": "K7", "condition": "shown"}
    events = [
        {
            "seq": seq,
            "screen": f'{{"stage": "{stage}"}}',
            "action": f'{{"answer": "{answer}", "confidence": 0.5}}',
            "client": '{"rt_ms": 900}',
        }
        for seq, stage, answer in [("0", "initial", "A"), ("1", "final", "B")]
    ]
    trial = {"initial": "A", "initial_confidence": "0.5", "final": "B", "final_confidence": "0.5"}
    export = {
        "participants": [ann | run],
        "events": [ann | event for event in events],
        "trials": [ann | trial],
    }
    return [Person("ann", {1}, {"/r/a/"}, responses, "K7")], export


@pytest.mark.parametrize(
    ("table", "spoil", "found"),
    [
        ("events", lambda rows: rows.pop(), "response 1 is lost"),
        ("events", lambda rows: rows.append(rows[1]), "response 1 is stored 2 times"),
        ("events", lambda rows: rows.append(rows[1] | {"seq": "2"}), "never acknowledged"),
        ("events", lambda rows: rows.reverse(), "out of order"),
        ("events", lambda rows: rows[0].update(action="{}"), "another action"),
        ("trials", lambda rows: rows.pop(), "trials don't match"),
        ("trials", lambda rows: rows.append(rows[0]), "trials don't match"),
        ("participants", lambda rows: rows.pop(), "has 0 stored"),
        ("participants", lambda rows: rows.append(rows[0]), "has 2 stored"),
        ("participants", lambda rows: rows.append(rows[0]), "out of balance"),
        ("participants", lambda rows: rows[0].update(recruiter_id="bo"), "bo: stored, but never"),
        ("participants", lambda rows: rows[0].update(status="active"), "did not finish"),
        ("participants", lambda rows: rows[0].update(completion_code="Z"), "another code"),
        ("participants", lambda rows: rows[0].update(version="v2-1b"), "version that they began"),
    ],
)
def test_the_comparison_finds_what_is_planted(table, spoil, found):
    people, export = one_finisher()
    assert differences(people, export, {1: 1, 2: 1}) == []
    spoil(export[table])
    assert found in "\n".join(differences(people, export, {1: 1, 2: 1}))


@pytest.mark.parametrize(("problems", "status"), [([], 0), (["ann: response 1 is lost"], 1)])
def test_the_command_fails_on_any_problem(monkeypatch, problems, status):
    monkeypatch.setattr(faults, "measure", lambda: {"problems": problems})
    done = CliRunner().invoke(main, ["faults", "--json"])
    assert (done.exit_code, json.loads(done.stdout)) == (status, {"problems": problems})
