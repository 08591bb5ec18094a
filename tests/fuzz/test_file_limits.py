"""Small tables, zips and images that would unpack without end, or reach outside their folder."""

import io
import json
import stat
import zipfile

import pyarrow as pa
import pytest
import xlsxwriter

from relylab.errors import UserError
from relylab.tables import limits, read_table
from stimuli.images import Image
from stimuli.reading import read_bank
from tests.fuzz.campaign import cpu_limit
from tests.fuzz.files import as_csv, as_image, as_parquet, as_xlsx, unzipped, zipped
from tests.fuzz.test_tables import TRIALS

SHEET, BOOK = "xl/worksheets/sheet1.xml", "xl/workbook.xml"
ITEMS = "question,answer,image\nWhat is it?,teal,a.png\n"


def workbook(old, new, part=SHEET, method=zipfile.ZIP_DEFLATED):
    parts = unzipped(as_xlsx([["question", "answer"], ["Two?", 2]]))
    assert old.encode() in parts[part]
    return zipped(parts | {part: parts[part].replace(old.encode(), new.encode())}, method)


def with_rows(rows):
    return workbook("</sheetData>", f"{rows}</sheetData>")


def repeated(value, count):
    return pa.DictionaryArray.from_arrays(pa.array([0] * count), pa.array([value]))


def parquet(column):
    return as_parquet(pa.table({"a": column}), store_schema=False)


def read(folder, ending, content):
    (file := folder / f"file.{ending}").write_bytes(content)
    with cpu_limit(), read_bank(file) as reading:
        return reading


LONG = "x" * 500_000
BOMBS = {
    "one wide line": ("csv", lambda: b"a," * 9000 + b"\n1" * 20_000, "nearly all gaps"),
    "a key for each record": (
        "json",
        lambda: json.dumps([{n: 1} for n in range(9000)]).encode(),
        "nearly all gaps",
    ),
    "an unclosed fence": ("csv", lambda: b"```" + b"a" * 900_000, "no rows"),
    "padding in a sheet": ("xlsx", lambda: with_rows(" " * 21_000_000), "200 times its size"),
    "entities": (
        "xlsx",
        lambda: workbook("<worksheet", '<!DOCTYPE a [<!ENTITY b "c">]><worksheet'),
        "damaged",
    ),
    "one part for two sheets": (
        "xlsx",
        lambda: workbook("</sheets>", '<sheet name="b" sheetId="2" r:id="rId1"/></sheets>', BOOK),
        "damaged",
    ),
    "BZip2 in a workbook": ("xlsx", lambda: workbook("", "", method=zipfile.ZIP_BZIP2), "Deflate"),
    "LZMA in a zip": ("zip", lambda: zipped({"a.csv": ITEMS}, zipfile.ZIP_LZMA), "Deflate"),
    "deep folders": ("zip", lambda: zipped({"a/" * 1500 + "a.png": ""}), "20 levels"),
    "a way out": ("zip", lambda: zipped({"a/../../a.csv": ITEMS}), "leads out"),
    "a repeated text": ("parquet", lambda: parquet(repeated(LONG, 50_000)), "1,000 MB"),
    "the same in a list": (
        "parquet",
        lambda: parquet(pa.ListArray.from_arrays([0, 50_000], repeated(LONG, 50_000))),
        "1,000 MB",
    ),
    "a date past the calendar": (
        "parquet",
        lambda: parquet(pa.array([[2**31 - 1]], pa.list_(pa.date32()))),
        "damaged",
    ),
    "text that isn't UTF-8": (
        "parquet",
        lambda: parquet(pa.array([b"\xff"]).view(pa.string())),
        "damaged",
    ),
    "SVG named as PNG": (
        "zip",
        lambda: zipped({"a.csv": ITEMS, "a.png": "<svg><script>alert(1)</script></svg>"}),
        "isn't one of PNG",
    ),
    "a giant picture": (
        "zip",
        lambda: zipped({"a.csv": ITEMS, "a.png": b"GIF89a\xff\xff\xff\xff" + as_image("GIF")[10:]}),
        "50 megapixels",
    ),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_with_its_cause(tmp_path, name):
    ending, make, message = BOMBS[name]
    with pytest.raises(UserError, match=message):
        read(tmp_path, ending, make())


@pytest.mark.parametrize(
    ("limit", "ending", "make"),
    [
        ("MOST_ROWS", "xlsx", lambda: with_rows('<row r="2000000000"/>')),
        ("MOST_CELLS", "xlsx", lambda: with_rows('<row><c r="XFD3"/></row>' * 50)),
        ("MOST_BYTES", "parquet", lambda: parquet(pa.array([[0] * 200_000]))),
        ("MOST_FILES", "zip", lambda: zipped(dict.fromkeys(map(str, range(11)), ""))),
    ],
)
def test_what_takes_no_room_in_the_file_still_counts(tmp_path, monkeypatch, limit, ending, make):
    monkeypatch.setattr(limits, limit, 10 if limit == "MOST_FILES" else 100_000)
    with pytest.raises(UserError, match="limit"):
        read(tmp_path, ending, make())


def test_cells_that_share_a_text_each_count(tmp_path, monkeypatch):
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved) as book:
        book.add_worksheet().write_column(0, 0, ["x" * 30_000] * 10)
    monkeypatch.setattr(limits, "MOST_BYTES", 100_000)
    with pytest.raises(UserError, match="limit"):
        read(tmp_path, "xlsx", saved.getvalue())


def test_a_sheet_that_is_formatted_to_its_edges_is_read(tmp_path):
    content = with_rows('<row r="1048576"><c r="XFD1048576" s="0"/></row>')
    assert [item.answer for item in read(tmp_path, "xlsx", content).items] == ["2"]


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_parquet_is_read_however_its_texts_are_stored(tmp_path, encoding):
    table = pa.table({"a": ["one", None], "c": [{"d": "e"}, None]})
    file = tmp_path / "a.parquet"
    file.write_bytes(as_parquet(table, use_dictionary=False, column_encoding={"a": encoding}))
    assert read_table(file).frame.to_numpy().tolist()[0] == ["one", '{"d": "e"}']


def test_a_damaged_parquet_column_ends_no_process(tmp_path):
    """A required column made optional no longer fits the counts that its footer holds."""
    schema = pa.schema([pa.field("zz", pa.list_(pa.field("element", pa.int8(), nullable=False)))])
    sound = as_parquet(pa.table({"zz": [[1]]}, schema), store_schema=False)
    required, optional = b"\x25\x00\x18\x07element", b"\x25\x02\x18\x07element"
    assert required in sound
    with pytest.raises(UserError, match="damaged"):
        read(tmp_path, "parquet", sound.replace(required, optional))


def test_an_image_with_damaged_exif_has_a_thumbnail(tmp_path):
    sound = as_image("WEBP")
    assert b"MM\0*" in sound
    (file := tmp_path / "a.webp").write_bytes(sound.replace(b"MM\0*", b"MM\7*"))
    assert Image("a", file).thumbnail().startswith("data:image/png")


def test_a_link_in_a_zip_is_not_followed(tmp_path):
    (elsewhere := tmp_path / "private.png").write_bytes(as_image("PNG"))
    saved, link = io.BytesIO(zipped({"a.csv": ITEMS})), zipfile.ZipInfo("a.png")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with zipfile.ZipFile(saved, "a") as archive:
        archive.writestr(link, str(elsewhere))
    with pytest.raises(UserError, match="is damaged"):
        read(tmp_path, "zip", saved.getvalue())


def test_an_image_that_is_also_a_page_is_served_only_as_an_image(tmp_path, cli, client, db):
    items, both = ITEMS.replace(".png", ".html"), as_image("GIF") + b"<script>alert(1)</script>"
    (file := tmp_path / "a.zip").write_bytes(zipped({"a.csv": items, "a.html": both}))
    cli("bank", "import", file, "--name", "both")
    [item] = json.loads(cli("bank", "show", "both", "--json").stdout)["items"]
    reply = client.get(f"/media/{item['image']}")
    assert (reply["Content-Type"], reply["X-Content-Type-Options"]) == ("image/gif", "nosniff")
    assert reply.getvalue() == both


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_an_error_too_large_to_add_up_is_still_reported(tmp_path, cli, options):
    header, *rows = TRIALS[1]
    rows = [[*row[:7], 1e308, *row[8:]] for row in rows]
    (file := tmp_path / "a.csv").write_text(as_csv([header, *rows]))
    result = cli("analyze", file, *options)
    assert result.exit_code == 0
    assert "Infinity" not in result.stdout  # which isn't JSON
