"""Open a Parquet file, in which a few bytes can stand for any number of values."""

import subprocess
import sys

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from relylab.tables import limits, parquet_footer

BATCH_ROWS = 65_536


def read_within_limits(data: bytes, name: str) -> pa.Table:
    file = pq.ParquetFile(pa.BufferReader(data))
    about = file.metadata
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    rows = max(about.num_rows, sum(group.num_rows for group in groups))
    limits.check_shape(name, rows, about.num_columns)
    sizes = [group.total_byte_size for group in groups]
    limits.check_bytes(name, sum(sizes), unpacked=True)

    leaves = [file.schema.column(at) for at in range(about.num_columns)]
    limits.check_bytes(name, rows * sum(max(leaf.length, 0) for leaf in leaves), unpacked=True)
    if any(leaf.max_repetition_level for leaf in leaves):  # one cell's list can have any length
        limits.check_bytes(name, _size_with_lists(data), unpacked=True)
    texts = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
    try:
        # A text that repeats is stored once, so measure them all without spelling any out.
        _check_texts(pq.ParquetFile(pa.BufferReader(data), read_dictionary=texts), name, BATCH_ROWS)
    except (pa.ArrowException, OSError):
        # Some encodings can't be read in that way. No row is longer than its group.
        _check_texts(file, name, min(BATCH_ROWS, limits.MOST_BYTES // max([1, *sizes])))

    table = file.read()
    table.validate(full=True)
    return table


def _size_with_lists(data: bytes) -> int:
    end = data[-12 - int.from_bytes(data[-8:-4], "little") :]
    script = [sys.executable, "-P", parquet_footer.__file__]
    done = subprocess.run(script, input=end, capture_output=True)
    if done.returncode:
        raise ValueError("the footer can't be read")
    return int(done.stdout)


def _check_texts(file: pq.ParquetFile, name: str, batch_rows: int) -> None:
    size = 0
    for batch in file.iter_batches(batch_rows):
        size += sum(map(_text_bytes, batch.columns))
        limits.check_bytes(name, size, unpacked=True)


def _text_bytes(values: pa.Array) -> int:
    if isinstance(values, pa.ExtensionArray):
        return _text_bytes(values.storage)
    if pa.types.is_struct(values.type):
        return sum(map(_text_bytes, values.flatten()))
    if pa.types.is_nested(values.type):
        return _text_bytes(values.values)
    if pa.types.is_dictionary(values.type):
        lengths = pc.binary_length(values.dictionary.cast(pa.large_binary()))
        return int(pc.sum(lengths.take(values.indices), min_count=0).as_py())
    return 0 if pa.types.is_primitive(values.type) else int(values.nbytes)
