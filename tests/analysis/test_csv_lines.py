"""Copying cells out of stored JSON must give what reading them and writing them again would."""

import csv
import io
import re
from itertools import groupby
from operator import itemgetter

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from analysis import stored
from analysis.csv_lines import csv_lines
from analysis.stored import StoredRows
from analysis.tables import Table, study_table
from core.fields import to_json
from experiments.declare import Column
from tests.support.database import Person, opened
from tests.support.studies import advice

TYPES = {"who": str, "level": str, "text": str, "number": float, "flag": bool, "status": str}
COLUMNS = [Column(name, kind, "") for name, kind in TYPES.items()]
OWN = ["text", "number", "flag"]

texts = st.text("a0e=+-@'\",\\[]{}: \t\r\n\0é＝＋－＠😀", max_size=4) | st.just("null") | st.text()
values = st.one_of(
    texts, st.none(), st.booleans(), st.integers(), st.floats(allow_nan=False, allow_infinity=False)
)
trials = st.fixed_dictionaries(
    {}, optional=dict.fromkeys(OWN, values) | {"levels": st.fixed_dictionaries({"level": texts})}
)


def join(shared, row):
    return shared | row | row.get("levels", {})


def lines(pairs, guard=True, join=join):
    blocks = (
        (shared, "\n".join(to_json(row) for _, row in run))
        for shared, run in groupby(pairs, itemgetter(0))
    )
    rows = StoredRows(blocks, OWN, join)
    return "".join(csv_lines(Table("trials", None, "live", [], COLUMNS, rows), guard))


def as_the_codebook_says(row, guard):
    for name, kind in TYPES.items():
        value = row.get(name)
        if isinstance(value, bool) or (kind is str and not isinstance(value, str | None)):
            value = str(value).lower()
        if guard and isinstance(value, str) and not re.fullmatch(r"-[0-9]+(\.[0-9]+)?", value):
            value = re.sub(r"^(?='*[=+\-@＝＋－＠\t\r\n\0])", "'", value)
        yield value


@settings(max_examples=200)
@given(st.lists(st.tuples(st.sampled_from(["ann", "=bo,b"]), trials), max_size=4), st.booleans())
@example([(sign, {"text": sign + "x"}) for sign in "=+-@\t\r\n\0＝＋－＠"], True)
@example([(repr(text), {"text": text}) for text in ("'=", "a,b", 'a"b', "null", "", None)], True)
@example(
    [(f"n{number}", {"text": number, "number": number}) for number in (-1e-7, -1e22, 2**70)], True
)
@example([("ann", {"text": ["A"]}), ("bo", {"text": {}}), ("cy", {"status": "its own"})], True)
@example([("ann", {"levels": {"level": "a"}}), ("ann", {"levels": {"level": "b"}})], True)
def test_lines_are_those_of_the_csv_module(rows, guard):
    pairs = [({"who": who, "status": "done"}, row) for who, row in rows]
    expected = io.StringIO()
    csv.writer(expected).writerows(as_the_codebook_says(join(*pair), guard) for pair in pairs)
    assert lines(pairs, guard) == expected.getvalue()


def test_plain_rows_are_copied_without_being_read():
    def join_unread(shared, row):
        assert "text" not in row
        return join(shared, row)

    row = {"flag": True, "number": -0.5, "text": "naïve judge-advisor", "levels": {"level": "b"}}
    copied = lines([({"who": "ann"}, row)], join=join_unread)
    assert copied == "ann,b,naïve judge-advisor,-0.5,true,\r\n"


@pytest.mark.django_db
@pytest.mark.parametrize("page", [1, 2, 3, 4, 9])
def test_no_trial_is_lost_or_repeated_between_pages(monkeypatch, page):
    monkeypatch.setattr(stored, "TRIALS_AT_ONCE", page)
    study = opened(advice(trials=3))
    people = [Person(study, name).answer_all().run.pseudonym for name in "abc"]
    rows = study_table(study, "trials", "live").rows
    expected = [(person, trial) for person in people for trial in (1, 2, 3)]
    assert [(row["participant"], row["trial"]) for row in rows] == expected
