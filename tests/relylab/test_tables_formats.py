"""Workbooks, JSON and Parquet."""

import datetime

import openpyxl
import pandas as pd
import pytest

from relylab.errors import UserError
from relylab.tables import limits, read_table


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_reads_as_its_cells_show(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["My items"])
    book.active.append([])
    book.active.append(list("abcdefg"))
    book.active.append([7, 0.25, 3.0, "007", True, datetime.date(2024, 5, 1), "x_x000D_y"])
    book.active["A4"].number_format = "000"
    book.active["B4"].number_format = "0%"
    book.save(tmp_path / "items.xlsx")

    table = read_table(tmp_path / "items.xlsx")
    assert table.frame.loc[4].tolist() == ["007", "25%", "3", "007", "TRUE", "2024-05-01", "x\ry"]
    assert table.place(4) == "row 4"


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (5.5, "$0.00", "$5.50"),
        (2.675, "0.00", "2.68"),
        (2.5, "0", "3"),
        (1234.5, r"#,##0.00\ [$€-407]", "1,234.50 €"),
        (1234.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$1,234.50"),
        (-3, '"£"#,##0.00', "-£3.00"),
        (-3, r'"$"#,##0_);[Red]\("$"#,##0\)', "($3)"),
        (0.25, "0.0%", "25.0%"),
        (12, '0.0# "kg"', "12.0 kg"),
        (12000, "0.00E+00", None),
        (12000, "#,##0,", None),
    ],
)
def test_a_formatted_number_keeps_its_value_and_its_look(tmp_path, value, number_format, shown):
    book = openpyxl.Workbook()
    book.active.append(["name", "price"])
    book.active.append(["tea", value])
    book.active["B2"].number_format = number_format
    book.save(tmp_path / "items.xlsx")

    table = read_table(tmp_path / "items.xlsx")
    assert table.frame.loc[2, "price"] == ("25%" if "%" in number_format else str(value))
    assert table.formatted == {2: {"price": shown}}


def test_the_first_sheet_with_a_table_is_read_unless_another_is_named(tmp_path):
    path = workbook(
        tmp_path / "items.xlsx",
        Cover=[["About this file"]],
        Main=[["a", "b"], [1, 2]],
        Practice=[["c", "d"], [3, 4]],
    )
    assert read_table(path).columns == ["a", "b"]
    assert "For 'Practice', use --sheet" in read_table(path).notes[0]
    assert read_table(path, sheet="practice").columns == ["c", "d"]
    with pytest.raises(UserError, match="Did you mean 'Practice'"):
        read_table(path, sheet="Practise")


def test_a_workbook_is_known_by_its_content(tmp_path):
    path = workbook(tmp_path / "renamed.csv", Main=[["a", "b"], [1, 2]])
    assert read_table(path).columns == ["a", "b"]


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    path = workbook(tmp_path / "items.xlsx", Main=[["a", "b"], ["x" * 30_000, "y" * 30_000]])
    monkeypatch.setattr(limits, "MOST_BYTES", 20_000)
    with pytest.raises(UserError, match="unpacks to"):
        read_table(path)


@pytest.mark.parametrize(
    ("content", "places"),
    [
        ('[{"id": "007", "p": 1.10}, {"p": null, "id": 8}]', ["record 1", "record 2"]),
        ('{"v": 1, "items": [{"id": "007", "p": 1.10}, {"id": 8}]}', ["record 1", "record 2"]),
        ('{"id": "007", "p": 1.10}\n\n{"id": 8, "p": NaN}\n', ["line 1", "line 3"]),
        ('{"id": "007", "p": 1.10}\r{"id": 8}\r', ["line 1", "line 2"]),
    ],
)
@pytest.mark.parametrize("name", ["items.json", "items.jsonl", "items.txt"])
def test_json_keeps_values_as_written(tmp_path, name, content, places):
    (tmp_path / name).write_bytes(content.encode())
    table = read_table(tmp_path / name)
    assert table.frame.to_dict("list") == {"id": ["007", "8"], "p": ["1.10", ""]}
    assert [table.place(number) for number in table.frame.index] == places


def test_parquet_becomes_text(tmp_path):
    frame = {"id": ["007", None], "n": [1, 2], "p": [0.85, float("nan")], "list": [["a"], []]}
    pd.DataFrame(frame).to_parquet(tmp_path / "trials.parquet")
    assert read_table(tmp_path / "trials.parquet").frame.to_dict("index") == {
        1: {"id": "007", "n": "1", "p": "0.85", "list": '["a"]'},
        2: {"id": "", "n": "2", "p": "", "list": "[]"},
    }


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", b'{"a": 1}\n{"a": }\n', "line 2, character 7: this isn't valid JSON"),
        ("a.json", b'[{"a": 1}, 2]', "record 2: this isn't a record"),
        ("a.json", b'{"a": [{}], "b": [{}]}', r"several lists \(a, b\)"),
        ("a.json", b'[{"a": ' + b"[" * 30 + b"]" * 30 + b"}]", "limit of 20 levels"),
        ("a.json", b"[" * 100_000, "limit of 20 levels"),
        ("a.xlsx", b"PK\x03\x04 cut short", "damaged"),
        ("a.parquet", b"PAR1 cut short", "damaged"),
        ("a.xls", b"\xd0\xcf\x11\xe0", r"old Excel workbook.*save the table as \.xlsx"),
        ("a.ods", b"PK\x03\x04", r"save the table as \.xlsx"),
        ("a.numbers", b"PK\x03\x04", r"save the table as \.xlsx"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_gets_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        read_table(tmp_path / name)
