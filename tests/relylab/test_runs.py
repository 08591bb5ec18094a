"""Which runs are counted: by status, by version, and after a failed attention check."""

import pytest

from relylab import UserError
from tests.relylab.support import analyze, notes

EXPORT = (
    "participant,status,version,attention,truth,final",
    "ann,completed,v1-0a1b2c3d,false,A,A",
    "ann,completed,v1-0a1b2c3d,true,B,b",
    *["bo,expired,v1-0a1b2c3d,false,A,B"] * 2,
    "bo,expired,v1-0a1b2c3d,true,B,A",
    *["cy,active,v12-99aabbcc,false,A,A"] * 4,
)


def test_doubtful_runs_are_counted_and_named():
    results = analyze(*EXPORT)
    assert results.overall.trials == 7
    assert "(active, expired) are counted: 2 participants with 6 trials" in notes(results)
    assert "attention check are counted: 1 participant with 2 trials" in notes(results)
    assert "--version v12-99aabbcc" in notes(results)


def test_completed_runs_alone_need_none_of_those_notes():
    results = analyze(*EXPORT, status="completed")
    assert results.overall.trials == 1
    assert "whose run isn't completed" in notes(results)
    assert "are counted" not in notes(results)
    assert "versions" not in notes(results)


@pytest.mark.parametrize(
    ("options", "trials"),
    [
        ({"status": ["completed", "active", "declined"]}, 5),
        ({"version": 1}, 3),
        ({"version": "v12"}, 4),
        ({"version": ["v12-99aabbcc", "1"]}, 7),
        ({"version": 1, "status": "expired"}, 2),
    ],
)
def test_runs_are_chosen(options, trials):
    assert analyze(*EXPORT, **options).overall.trials == trials


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"status": "complete"}, "Did you mean 'completed'"),
        ({"status": "declined"}, "Its runs are: active, completed, expired"),
        ({"version": 2}, "no version '2'. It has: v1-0a1b2c3d, v12-99aabbcc"),
        ({"status": "completed", "map": {"status": ""}}, "--map status=COLUMN"),
    ],
)
def test_a_choice_that_fits_nothing_is_refused(options, message):
    with pytest.raises(UserError, match=message):
        analyze(*EXPORT, **options)


def test_another_platforms_status_gets_no_note_and_can_split():
    results = analyze("status,truth,final", "student,A,A", "staff,A,B", by="status")
    assert list(results.conditions) == ["staff", "student"]
    assert "not completed" not in notes(results)
