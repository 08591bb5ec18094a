"""A script: given a Parquet file's end, print the fewest bytes that its values can take.

It runs in a process of its own, since Arrow aborts on being asked about a damaged column.
"""

import sys

import pyarrow as pa
import pyarrow.parquet as pq

VALUE_BYTES = 4  # even an empty one

if __name__ == "__main__":
    about = pq.read_metadata(pa.BufferReader(sys.stdin.buffer.read()))
    print(
        sum(
            about.row_group(group).column(at).num_values
            * max(about.schema.column(at).length, VALUE_BYTES)
            for group in range(about.num_row_groups)
            for at in range(about.num_columns)
        )
    )
