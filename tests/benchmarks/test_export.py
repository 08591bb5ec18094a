import pytest

from benchmarks._export.timing import Export
from benchmarks.export import speed_ratio


def test_the_ratio_is_for_each_row_and_against_the_rivals_best():
    theirs = [Export(100, 9, 6, 1), Export(100, 9, 4, 1), Export(1000, 9, 50, 1)]
    assert speed_ratio(Export(1000, 9, 10, 1), theirs) == pytest.approx(4)


@pytest.mark.parametrize("rows", ["1,2\n", "1,2\n3\n", "1,2\n3,4\n5,6\n"])
def test_an_export_without_exactly_its_rows_fails_the_benchmark(tmp_path, rows):
    file = tmp_path / "trials.csv"
    file.write_text('a,b\n1,2\n3,"two\nlines"\n')
    assert Export.of(file, 2, 1, 1) == (2, 2, 1, 1)
    file.write_text(f"a,b\n{rows}")
    with pytest.raises(RuntimeError, match="should have 2 whole rows"):
        Export.of(file, 2, 1, 1)
