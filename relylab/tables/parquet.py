"""Open a Parquet file, in which a few bytes can stand for any number of values."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from relylab.tables import limits

BATCH_ROWS = 65_536
VALUE_BYTES = 4  # the least that a value takes, even an empty one


def read_within_limits(data: bytes, name: str) -> pa.Table:
    file = pq.ParquetFile(pa.BufferReader(data))
    about = file.metadata
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    rows = max(about.num_rows, sum(group.num_rows for group in groups))
    limits.check_shape(name, rows, about.num_columns)
    limits.check_bytes(name, sum(group.total_byte_size for group in groups), unpacked=True)

    leaves = [file.schema.column(at) for at in range(about.num_columns)]
    chunks = [(leaf, group.column(at)) for group in groups for at, leaf in enumerate(leaves)]
    # A cell can hold a list of any length, and `length` is that of a fixed-width value.
    least = sum(chunk.num_values * max(leaf.length, VALUE_BYTES) for leaf, chunk in chunks)
    limits.check_bytes(name, least, unpacked=True)
    _check_texts(data, name, [chunk for _, chunk in chunks if chunk.physical_type == "BYTE_ARRAY"])

    table = file.read()
    table.validate(full=True)
    return table


def _check_texts(data: bytes, name: str, chunks: list[pq.ColumnChunkMetaData]) -> None:
    """A text that repeats is stored once, so measure them all without spelling any out."""
    # These store only how each text differs from the last, and can't be read as a dictionary.
    by_delta = [chunk for chunk in chunks if any("DELTA" in each for each in chunk.encodings)]
    paths = {each.path_in_schema for each in chunks} - {each.path_in_schema for each in by_delta}
    longest = max((chunk.total_uncompressed_size for chunk in by_delta), default=1)
    batch_rows = min(BATCH_ROWS, limits.MOST_BYTES // max(longest, 1) + 1)

    size = 0
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=paths)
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
