"""Put a backup's tables into an empty database, and bring them up to date."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from pydantic_core import from_json

from operations.backup import schema
from operations.backup.opening import Backup, Damaged
from operations.backup.saving import Progress
from operations.backup.values import from_backup, row_converter
from relylab.errors import UserError

ROWS_BETWEEN_REPORTS = 5000
ALTERS_TABLES = re.compile(r"\b(ALTER|CREATE|DROP|TRUNCATE)\s", re.IGNORECASE)


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """One transaction, migrations and all, in which nobody else can write."""
    try:
        # SQLite alters tables only with its foreign keys off, which no transaction can switch.
        with (
            connection.constraint_checks_disabled(),
            transaction.atomic(),
            connection.execute_wrapper(_check_before_altering),
        ):
            if connection.vendor != "sqlite" and (names := connection.introspection.table_names()):
                _execute(f"LOCK TABLE {', '.join(map(connection.ops.quote_name, names))}")
            yield
            connection.check_constraints()
    finally:
        ContentType.objects.clear_cache()


def _check_before_altering(execute: Callable[..., Any], sql: Any, *rest: Any) -> Any:
    """PostgreSQL alters no table while checks of its rows are put off until the commit."""
    if connection.vendor != "sqlite" and ALTERS_TABLES.search(str(sql)):
        connection.check_constraints()
    return execute(sql, *rest)


def load(backup: Backup, progress: Progress) -> None:
    _migrate_to(backup)
    present = backup.tables.keys() & connection.introspection.table_names()
    # Migrations may have added rows, which the backup has too.
    for name in present:
        _execute(f"DELETE FROM {connection.ops.quote_name(name)}")

    done, total = 0, backup.manifest.rows

    def report(rows: int) -> None:
        progress((done + rows) / total)

    for name, member in backup.manifest.tables.items():
        _insert(backup, name, report)
        _continue_ids(backup.tables[name], member.last_id)
        done += member.rows
    try:
        connection.check_constraints()
    except IntegrityError as error:
        raise Damaged(backup.path, "a row points to another that is missing") from error

    ContentType.objects.clear_cache()
    call_command("migrate", verbosity=0)
    if connection.vendor != "sqlite":
        _execute("ANALYZE")


def _migrate_to(backup: Backup) -> None:
    executor = MigrationExecutor(connection)
    wanted = schema.in_order(executor.loader, backup.manifest.migrations)
    applied = executor.loader.applied_migrations
    if {*schema.in_order(executor.loader, applied)} - {*wanted}:
        # Not every migration can be undone, but tables that hold nothing can be made afresh.
        existing = connection.introspection.table_names()
        for name in schema.tables_after(executor.loader, applied).keys() & existing:
            cascade = "" if connection.vendor == "sqlite" else " CASCADE"
            _execute(f"DROP TABLE {connection.ops.quote_name(name)}{cascade}")
        executor.recorder.flush()
        executor, applied = MigrationExecutor(connection), {}
    executor.migrate([], [(each, False) for each in wanted if schema.key_of(each) not in applied])

    # Those of apps that have no migrations.
    missing = backup.manifest.tables.keys() - {*connection.introspection.table_names()}
    with connection.schema_editor() as editor:
        for table in (backup.tables[name] for name in sorted(missing)):
            if not table._meta.auto_created:
                editor.create_model(table)


def _insert(backup: Backup, table: str, report: Callable[[int], None]) -> None:
    kinds, quote = backup.manifest.tables[table].columns, connection.ops.quote_name
    converted = row_converter([from_backup(kind, connection) for kind in kinds.values()])
    into = f"{quote(table)} ({', '.join(map(quote, kinds))})"

    def rows() -> Iterator[list[Any]]:
        for number, line in enumerate(backup.lines(table), 1):
            try:
                values = from_json(line, cache_strings=False)
                if not isinstance(values, list) or len(values) != len(kinds):
                    raise ValueError
                yield converted(values)
            except (ValueError, TypeError, AttributeError, OverflowError) as error:
                raise Damaged(backup.path, f"row {number:,} of {table} can't be read") from error
            if number % ROWS_BETWEEN_REPORTS == 0:
                report(number)

    try:
        # The driver's own cursor, since Django's would keep every row in memory.
        with connection.wrap_database_errors, connection.cursor() as cursor:
            if connection.vendor == "sqlite":
                marks = ", ".join("?" * len(kinds))
                connection.connection.executemany(f"INSERT INTO {into} VALUES ({marks})", rows())
            else:
                with cursor.copy(f"COPY {into} FROM STDIN") as copy:
                    for row in rows():
                        copy.write_row(row)
    except (DataError, IntegrityError, OverflowError) as error:
        why = str(error).partition("\n")[0]  # the rest quotes the row
        raise UserError(
            f"{connection.display_name} refuses a row of the table {table}: {why}. Nothing was "
            "restored. Mend that row on the site that made the backup, and make another."
        ) from error


def _continue_ids(table: schema.Table, last: int | None) -> None:
    if (field := table._meta.auto_field) is None:
        return
    quote, name = connection.ops.quote_name, table._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT max({quote(str(field.column))}) FROM {quote(name)}")
        last = max(last or 0, cursor.fetchone()[0] or 0)
    if last and connection.vendor == "sqlite":
        _execute("DELETE FROM sqlite_sequence WHERE name = %s", name)
        _execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", name, last)
    elif last:
        sql = "SELECT setval(pg_get_serial_sequence(%s, %s), %s)"
        _execute(sql, quote(name), field.column, last)


def _execute(sql: str, *values: Any) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql, values or None)
