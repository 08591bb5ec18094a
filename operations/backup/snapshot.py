"""Read the whole database as it was at one moment, while others go on writing to it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper

from operations.backup.schema import Table, columns_of
from operations.backup.values import kind_of, row_converter, to_backup

ROWS_AT_ONCE = 200


@contextmanager
def snapshot() -> Iterator[BaseDatabaseWrapper]:
    """A connection of its own, so that a job can still report its progress on the usual one."""
    with closing(connection.copy()) as database, database.cursor() as cursor:
        if database.vendor == "sqlite":
            cursor.execute("BEGIN DEFERRED")  # Django's own would take the write lock
        else:
            tables = ", ".join(map(database.ops.quote_name, database.introspection.table_names()))
            cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            # It holds up only migrations. A table that one rewrote meanwhile would seem empty.
            cursor.execute(f"LOCK TABLE {tables} IN ACCESS SHARE MODE")
        yield database


def rows_of(table: Table, database: BaseDatabaseWrapper) -> Iterator[list[Any]]:
    """In the order of their keys, since the order on disk can tell who came when."""
    quote, columns = database.ops.quote_name, columns_of(table)
    kinds = {name: kind_of(field) for name, field in columns.items()}
    selected = ", ".join(
        f"CAST({quote(name)} AS text)" if kind == "other" else quote(name)
        for name, kind in kinds.items()
    )
    order = ", ".join(quote(str(field.column)) for field in table._meta.pk_fields)
    converted = row_converter([to_backup(field, database) for field in columns.values()])
    at_once = 1 if "bytes" in kinds.values() else ROWS_AT_ONCE  # those rows hold whole files
    with database.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {selected} FROM {quote(table._meta.db_table)} ORDER BY {order}")
        while rows := cursor.fetchmany(at_once):
            yield from map(converted, rows)


def last_id(table: Table, database: BaseDatabaseWrapper) -> int | None:
    if (field := table._meta.auto_field) is None:
        return None
    name = table._meta.db_table
    with database.cursor() as cursor:
        if database.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [name])
        else:
            cursor.execute(
                "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))",
                [database.ops.quote_name(name), field.column],
            )
        found: int | None = cursor.fetchone()[0]
        return found
