import csv
import io
import json
import re
import tracemalloc
import zipfile
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape
from pyarrow import parquet

from analysis.exports import codebook_path, export_file, export_zip
from analysis.tables import study_table
from experiments.studies import load_study, new_study
from participants.bots import run_bots
from participants.models import Trial
from relylab.errors import UserError
from relylab.files import guarded
from tests.support.database import Person, opened
from tests.support.studies import advice, study_text, survey

pytestmark = pytest.mark.django_db

RUN_TABLES = ["trials", "participants", "events"]
TYPED = [
    *('a, "b"', "one\ntwo\r\nthree", "😀 שלום", "007", "1-2", "NA", " padded ", "-0.5"),
    *("=1+1", "+1", "-x", "@me", "\tx", "＝1", "'=1", "'quoted'", "{=1+1}", "<r>x</r>"),
    "https://example.org",
]


def unguarded(text):
    """The undoing that the codebook describes."""
    return re.sub(r"^'(?='*[=+\-@＝＋－＠\t\r\n\0])", "", text)


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def export(study, path, table="trials", source="live", with_ids=False, **options):
    rows = study_table(study, table, source, with_ids=with_ids)
    export_file(rows, path, path.suffix[1:], **options)
    return path


@pytest.fixture
def typed_study():
    study = opened(survey({"type": "text", "name": "t"}, {"type": "number", "name": "n"}))
    for number, text in enumerate(TYPED):
        Person(study, str(number)).act(answers={"t": text, "n": -1.5})
    return study


def test_csv_guards_formulas_reversibly(typed_study, tmp_path):  # F19
    rows = read_csv(export(typed_study, tmp_path / "p.csv", "participants"))
    cells = [row["survey.t"] for row in rows]
    assert [unguarded(cell) for cell in cells] == TYPED
    assert [cell for cell in cells if cell[0] in "=+-@\t＝"] == ["-0.5"]
    assert {row["survey.n"] for row in rows} == {"-1.5"}
    assert "apostrophe" in codebook_path(tmp_path / "p.csv").read_text()

    plain = read_csv(export(typed_study, tmp_path / "p.csv", "participants", guard=False))
    assert [row["survey.t"] for row in plain] == TYPED


@given(st.text("'=+-@\t\n1.a＝"))
def test_the_guard_can_always_be_undone(text):
    assert unguarded(guarded(text)) == text


def test_parquet_and_xlsx_hold_text_exactly(typed_study, tmp_path):  # F19
    frame = pd.read_parquet(export(typed_study, tmp_path / "p.parquet", "participants"))
    assert frame["survey.t"].tolist() == TYPED
    assert frame["survey.n"].dtype == float

    sheet = openpyxl.load_workbook(export(typed_study, tmp_path / "p.xlsx", "participants")).active
    columns = {cells[0].value: cells[1:] for cells in sheet.columns}
    assert [unescape(cell.value) for cell in columns["survey.t"]] == TYPED
    assert {cell.data_type for cell in columns["survey.t"]} == {"s"}
    assert {cell.value for cell in columns["survey.n"]} == {-1.5}


def test_parquet_and_xlsx_keep_each_type_even_in_empty_columns(tmp_path):
    kinds = {"trial": int, "practice": bool, "final_confidence": float, "truth": str}
    empty = {"final_rt_ms": "double", "explanation_words": "int64", "fault": "string"}
    study = opened(advice(trials=1, show_explanation=False, flow="never", wording="plain"))
    Person(study).answer_all()
    stored = parquet.read_table(export(study, tmp_path / "t.parquet"))
    assert {name: type(stored[name][0].as_py()) for name in kinds} == kinds
    assert {name: str(stored[name].type) for name in empty if stored[name].null_count} == empty

    sheet = openpyxl.load_workbook(export(study, tmp_path / "t.xlsx")).active
    cells = {header.value: cell for header, cell in sheet.columns}
    codes = {int: "n", float: "n", bool: "b", str: "s"}
    assert [cells[name].data_type for name in kinds] == [codes[kind] for kind in kinds.values()]
    assert {cells[name].value for name in empty} == {None}


def test_text_too_long_for_excel_is_refused_and_not_cut(tmp_path):  # F23
    study = opened(survey({"type": "text", "name": "t", "max_length": 100_000}))
    Person(study).act(answers={"t": "x" * 100_000})
    with pytest.raises(UserError, match=r"100,000 characters.*survey\.t.*32,767.*CSV or Parquet"):
        export(study, tmp_path / "p.xlsx", "participants")
    assert list(tmp_path.iterdir()) == []
    assert (
        len(read_csv(export(study, tmp_path / "p.csv", "participants"))[0]["survey.t"]) == 100_000
    )


@pytest.mark.parametrize("table", RUN_TABLES)
def test_recruiters_ids_stay_out_unless_asked_for_and_tokens_always(table, tmp_path):
    study = opened()
    run = Person(study, "WORKER-7", recruiter="mturk", params={"hitId": "HIT-9"}).answer_all().run
    without = export(study, tmp_path / "t.csv", table).read_text()
    assert run.pseudonym in without
    assert not any(secret in without for secret in ("WORKER-7", "HIT-9", run.code, run.token))
    asked = export(study, tmp_path / "t.csv", table, with_ids=True).read_text()
    assert "WORKER-7" in asked
    assert run.token not in asked


@pytest.mark.parametrize("table", RUN_TABLES)
def test_the_codebook_describes_every_column_and_counts_the_rows(table, tmp_path):  # F22
    study = new_study("judge-advisor", slug="s").study
    list(run_bots(study, 2, seed=1))
    rows = read_csv(export(study, tmp_path / "t.csv", table, "simulated"))
    codebook = (tmp_path / "t.csv.codebook.md").read_text()
    assert re.findall(r"(?m)^\| `(.+?)` \| [a-z ]+ \| \w.+ \|$", codebook) == list(rows[0])
    assert f"Rows: {len(rows)}," in codebook
    assert "These data are simulated" in codebook
    assert {row["source"] for row in rows} == {"simulated"}
    assert read_csv(export(study, tmp_path / "t.csv", table)) == []


def test_each_row_names_its_version_even_when_a_question_changes_type(tmp_path):  # F18
    study = opened(survey({"type": "number", "name": "q"}))
    Person(study, "old").act(answers={"q": 5})
    study = load_study(study_text(survey({"type": "text", "name": "q"})), "s.yaml").study
    Person(study, "new").act(answers={"q": "five"})
    frame = pd.read_parquet(export(study, tmp_path / "p.parquet", "participants"))
    assert frame["survey.q"].tolist() == ["5", "five"]
    assert frame["version"].tolist() == [str(version) for version in study.versions.all()]


def test_a_factor_cannot_displace_a_column(tmp_path):
    study = opened(factors={"advice": ["early"], "size": ["big"]})
    Person(study).answer_all()
    row = read_csv(export(study, tmp_path / "t.csv"))[0]
    assert (row["factor_advice"], row["size"], row["condition"]) == ("early", "big", "early/big")
    assert row["advice"] in "ABCD"


def test_an_event_holds_the_screen_that_it_answered(tmp_path):
    study = opened()
    person = Person(study)
    screen = person.screen
    person.act(answer="B", confidence=0.25, client={"rt_ms": 12, "novel": [1]})
    [event] = read_csv(export(study, tmp_path / "e.csv", "events"))
    assert json.loads(event["screen"]) == screen
    assert json.loads(event["action"]) == {"answer": "B", "confidence": 0.25}
    assert json.loads(event["client"]) == {"rt_ms": 12, "novel": [1]}


def test_the_item_table_holds_what_each_version_showed(tmp_path):
    study = opened()
    person = Person(study)
    shown = person.screen["item"]
    person.answer_all()
    trial = read_csv(export(study, tmp_path / "t.csv"))[0]
    items = read_csv(export(study, tmp_path / "i.csv", "items"))
    [item] = [
        row for row in items if all(row[key] == trial[key] for key in ("version", "bank", "item"))
    ]
    assert (item["question"], item["option_C"]) == (shown["question"], shown["options"][2]["text"])
    assert len(items) == 60


def with_many_trials(study, name, count):
    person = Person(study, name).answer_all()
    data = person.run.trials.first().data
    Trial.objects.bulk_create(
        Trial(run=person.run, number=n, data=data) for n in range(4, count + 1)
    )


def failing_halfway(table):
    def rows():
        for number, row in enumerate(table.rows):
            if number == 3000:
                raise OSError(28, "No space left on device")
            yield row

    return replace(table, rows=rows())


@pytest.mark.parametrize("file_format", ["csv", "xlsx", "parquet"])
def test_an_export_that_fails_halfway_says_so_and_leaves_no_part(tmp_path, file_format):  # F22
    study = opened()
    with_many_trials(study, "someone", 3500)
    path = tmp_path / "t"
    path.write_text("yesterday's export")
    with pytest.raises(UserError, match="No space left"):
        export_file(failing_halfway(study_table(study, "trials", "live")), path, file_format)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["yesterday's export"]


def test_a_download_that_is_cut_short_does_not_open():  # F22
    study, received = opened(), []
    with_many_trials(study, "someone", 3500)
    with pytest.raises(OSError, match="No space"):
        received.extend(export_zip(failing_halfway(study_table(study, "trials", "live")), "csv"))
    assert received
    assert not zipfile.is_zipfile(io.BytesIO(b"".join(received)))


def test_memory_stays_flat_and_people_can_answer_meanwhile(tmp_path):  # F21
    study = opened(advice(trials=3))
    answering = Person(study, "answering")

    def peak_bytes():
        reports = []

        def on_progress(rows):
            if not reports:
                answering.act(answer="A", confidence=0.5)
            reports.append(rows)

        tracemalloc.start()
        export(study, tmp_path / "t.csv", on_progress=on_progress)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert len(reports) > 1
        return peak

    with_many_trials(study, "first", 6000)
    small = peak_bytes()
    with_many_trials(study, "second", 24_000)
    assert peak_bytes() < 1.3 * small
    assert answering.state["seq"] == 2
