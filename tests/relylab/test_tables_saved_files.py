"""Files that other programs really saved, against values worked out without this reader."""

import json

from relylab.tables import read_table


def test_every_saved_file_reads_as_expected(shared_data, subtests):
    folder = shared_data / "saved-files"
    files = json.loads((folder / "expected.json").read_text(encoding="utf-8"))["files"]
    assert len(files) == 15

    for name, expected in files.items():
        with subtests.test(name):
            table = read_table(folder / name)
            assert table.columns == expected["header"]
            assert len(table.frame) == expected["rows"]
            assert table.frame.iloc[0].tolist() == [str(cell) for cell in expected["first_row"]]
            assert table.encoding == expected.get("encoding")
            assert table.separator == expected.get("delimiter")
            broken = sum("\n" in cell for cell in table.frame.to_numpy().flat)
            assert broken == expected.get("cells_with_line_break", 0)
            assert bool(table.notes) == (
                table.encoding == "mac_roman" or expected["filled_cells_in_unnamed_columns"] > 0
            )
