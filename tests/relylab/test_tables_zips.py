import pytest

from relylab.errors import UserError
from relylab.tables import limits, read_table
from tests.fuzz.files import as_xlsx, unzipped, zipped

TABLE = "a,b\n1,2\n"
SEVERAL = {"s/trials_data.csv": TABLE, "s/trials_data.json": "{}", "s/runs_data.csv": "c\n3\n"}


@pytest.fixture
def read(tmp_path):
    def run(data, **options):
        (tmp_path / "t.zip").write_bytes(data)
        return read_table(tmp_path / "t.zip", **options)

    return run


@pytest.mark.parametrize(
    ("files", "sheet"),
    [
        ({"t.csv": TABLE, "t.csv.codebook.md": "# t"}, None),
        ({"s/T.CSV": TABLE, "__MACOSX/s/._T.CSV": "x", "s/~$t.xlsx": "x"}, None),
        ({"t.jsonl": '{"a": 1, "b": 2}'}, None),
        ({"t.xlsx": as_xlsx([["a", "b"], [1, 2]])}, None),
        (SEVERAL, "Trials"),
    ],
)
def test_a_zips_table_is_read(read, files, sheet):
    assert read(zipped(files), sheet=sheet).frame.to_dict("records") == [{"a": "1", "b": "2"}]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (zipped({"a.png": ""}), "holds no table"),
        (zipped({"a.zip": zipped({"t.csv": TABLE})}), "holds no table"),
        (zipped(SEVERAL), "--sheet .*\n  s/trials_data.csv\n  s/runs_data.csv$"),
        (zipped({"t.csv": TABLE})[:-30], "damaged"),
        (zipped({"t.csv": TABLE}, method=14), "Deflate"),
    ],
    ids=["no table", "nested", "several", "cut short", "LZMA"],
)
def test_other_zips_are_refused(read, data, message):
    with pytest.raises(UserError, match=message):
        read(data)


def test_a_zip_keeps_to_the_limits_on_size(read, monkeypatch):
    large = zipped({"t.csv": TABLE * 100_000})
    # Each of its two layers is within the limit, and together they are not.
    parts = unzipped(as_xlsx([["a", "b"], [1, 2]])) | {f"pad{n}": "x" * 15_000 for n in range(200)}
    twice = zipped({"t.xlsx": zipped(parts)})
    monkeypatch.setattr(limits, "PACKING_FLOOR", 0)
    for data in large, twice:
        with pytest.raises(UserError, match="zip unpacks to more than the limit of 200 times"):
            read(data)
    monkeypatch.setattr(limits, "MOST_BYTES", 100_000)
    with pytest.raises(UserError, match="zip unpacks to 1 MB"):
        read(large)
