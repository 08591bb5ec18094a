"""CSV and its relatives."""

import contextlib
import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from relylab.errors import UserError
from relylab.tables import limits, read_table


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "items.csv"

    def read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


def rows(table):
    return [table.columns, *table.frame.to_numpy().tolist()]


@pytest.mark.parametrize(
    "content",
    [
        'id,text,n\n007,"a, b",NA\n8,None,1/2\n',
        'id,text,n\r007,"a, b",NA\r8,None,1/2',
        "id;text;n\r\n007;a, b;NA\r\n8;None;1/2\r\n",
        "id\ttext\tn\n007\ta, b\tNA\n8\tNone\t1/2\n",
        "id|text|n\n007|a, b|NA\n8|None|1/2\n",
        "sep=;\nid;text;n\n007;a, b;NA\n8;None;1/2\n",
        "My items;;\nMay 2024\n\nid;text;n\n007;a, b;NA\n8;None;1/2\n",
        ',id,,text,n,\n\n,007,,"a, b",NA,\n,,,,,\n  \n,8,,None,1/2,\n',
        ' id , text,n\n007\xa0, "a, b" , NA\n8,None ,1/2\n',
        'id,text,n\n007,"a, b",NA,\n8,None,1/2,\n',
        'id,text,n\n007,"a, b",NA\nid,text,n\n8,None,1/2\n',
        '```csv\nid,text,n\n007,"a, b",NA\n8,None,1/2\n```\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    assert rows(read(content)) == [["id", "text", "n"], ["007", "a, b", "NA"], ["8", "None", "1/2"]]


@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "mac_roman"]
)
def test_accents_survive_any_common_encoding(read, encoding, separator):  # F20
    expected = [["question", "réponse"], ["Où est l’hôtel ?", "À Zürich"], ["¿Qué año?", "“1999”"]]
    table = read("\r\n".join(map(separator.join, expected)).encode(encoding))

    assert rows(table) == expected
    said = [f"guess: {encoding}" in note and "--encoding" in note for note in table.notes]
    assert said == ([] if encoding.startswith("utf") else [True])


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "A informação não é ação"),
        ("cp1250", "Które miasto było stolicą Polski? Łódź się myli"),
        ("cp1251", "Какой город является столицей России и стоит на реке?"),
        ("cp932", "日本の首都はどこですか。次の中から選んでください。"),
        ("gb18030", "中国的首都是哪一个城市，请从下面的选项中选择。"),
    ],
)
def test_other_languages_encodings_are_guessed(read, encoding, text):
    assert rows(read(f"id,question\n1,{text}\n".encode(encoding)))[1] == ["1", text]


def test_a_named_encoding_overrides_the_guess(read):
    table = read(b"id,text\n1,sister\xd5s\n", encoding="cp1252")
    assert rows(table)[1] == ["1", "sisterÕs"]
    assert table.notes == []


def test_utf8_with_a_stray_byte_is_refused_rather_than_garbled(read):  # F20
    with pytest.raises(UserError, match=r"items\.csv, line 3: .*CSV UTF-8"):
        read("id,text\n1,crème brûlée\n".encode() + b"2,caf\xe9\n")


def test_rows_keep_the_line_on_which_they_start(read):
    table = read('Title\n\nid,text\n1,"two\nlines"\n\n2,b\n')
    assert table.frame["text"].to_dict() == {4: "two\nlines", 7: "b"}
    assert table.place(7) == "line 7"
    assert "line 3" in table.notes[0]


def test_the_header_row_and_the_separator_can_be_named(read):
    table = read("x y\na b\n1 2\n", header_row=2, separator="space")
    assert rows(table) == [["a", "b"], ["1", "2"]]


def test_a_cell_may_begin_with_a_quotation(read):
    table = read('question\tanswer\n"Emma" is by whom?\tAusten\n')
    assert rows(table)[1] == ['"Emma" is by whom?', "Austen"]


def test_short_rows_are_padded_and_named(read):
    table = read("a,b,c\n1,2\n3,4,5\n")
    assert rows(table)[1] == ["1", "2", ""]
    assert "line 2" in table.notes[0]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b\n1,2\n3,4,5\n6,7\n", {}, "line 3: 3 cells"),
        ('a,b\n1,2\n"3,4\n5,6\n', {}, "line 3: a cell opens with a quotation mark"),
        ('a,b\n"1,2\n3,"4"\n', {}, "line 2: a cell opens with a quotation mark"),
        ("a,b,c\n1,2,3\n4,5", {}, "line 3: the file stops"),
        ("a,b,a\n1,2,3\n", {}, "line 1: two columns are called 'a'"),
        ("", {}, "is empty"),
        (",,\n", {}, "is empty"),
        ("a,b\n", {}, "no rows of data"),
        ("\v", {}, "no rows of data"),
        (bytes(range(256)) * 4, {}, "isn't .*text"),
        ("a,b\n1,2\n", {"encoding": "klingon"}, "no encoding called 'klingon'"),
        ("a,b\n1,2\n", {"separator": ";;"}, "one character"),
        ("a,b\n1,2\n", {"header_row": 9}, "nothing in line 9"),
    ],
)
def test_a_bad_file_gets_its_place_and_cause(read, content, options, message):
    with pytest.raises(UserError, match=message):
        read(content, **options)


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_ROWS", "MOST_COLUMNS", "MOST_CELLS"])
def test_each_limit_is_stated_when_it_is_passed(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(UserError, match="limit"):
        read("a,b,c\n1,2,3\n4,5,long\n")


def test_a_cell_may_be_long_but_not_endless(read):
    assert len(rows(read(f"a,b\n1,{'x' * 1_000_000}\n"))[1][1]) == 1_000_000
    with pytest.raises(UserError, match="line 2: a cell runs past the limit of 1,000,000"):
        read(f"a,b\n1,{'x' * 1_000_001}\n")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"absent\.csv: No such file"):
        read_table(tmp_path / "absent.csv")


cells = st.text('ab1é日 ,;|\t"\n', max_size=8).map(lambda text: f"x{text}x")


@given(
    body=st.lists(st.lists(cells, min_size=3, max_size=3), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_whatever_a_csv_writer_saves_reads_back(read, body, separator, line_end, encoding):
    expected = [["one", "two", "three"], *body]
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator, lineterminator=line_end).writerows(expected)
    assert rows(read(saved.getvalue().encode(encoding))) == expected


@given(st.binary(max_size=60) | st.text('a1,;"\n\r{}[]: ', max_size=40))
def test_any_content_gives_text_or_a_user_error(read, content):
    with contextlib.suppress(UserError):
        assert all(isinstance(cell, str) for row in rows(read(content)) for cell in row)
