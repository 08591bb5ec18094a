"""Whether the database keeps what it has acknowledged, and has room for a launch."""

import sqlite3
import time
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.utils import timezone

from operations.doctor.database import open_sqlite, sqlite_file
from operations.doctor.findings import Findings, advice, fault, ok, reason, size

CONNECTIONS_FOR_JOBS = 6
SOME_SKEW, TOO_MUCH_SKEW = timedelta(seconds=5), timedelta(minutes=1)
LARGE_WAL = 500e6
SECONDS_TO_SEARCH = 10

IF_OFF = {
    "fsync": "a power cut can destroy the whole database",
    "full_page_writes": "a power cut can damage the database",
    "synchronous_commit": "a crash can lose responses that participants saw accepted",
}


def durability() -> Findings:
    return _sqlite() if connection.vendor == "sqlite" else _postgresql()


def _sqlite() -> Findings:
    yield advice(
        "SQLite suits building, piloting and a lab room.",
        "For a public launch, use PostgreSQL: set DATABASE_URL, and move the data with "
        "`relylab backup` and `relylab restore`.",
    )
    with open_sqlite() as database:
        if database.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
            yield advice(
                "SQLite's write-ahead log is off, so an export would hold up participants.",
                "`relylab serve` turns it on. If it stays off, move RELYLAB_HOME to a local disk.",
            )
        yield from _search_for_damage(database)
    wal = Path(f"{sqlite_file()}-wal")
    if wal.exists() and wal.stat().st_size > LARGE_WAL:
        yield advice(
            f"SQLite's write-ahead log has grown to {size(wal.stat().st_size)}.",
            "Close any other program that has the database open, and restart `relylab serve`. "
            "Never delete that file: it holds the latest responses.",
        )


def _search_for_damage(database: sqlite3.Connection) -> Findings:
    deadline = time.monotonic() + SECONDS_TO_SEARCH
    database.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
    try:
        verdict = database.execute("PRAGMA quick_check(1)").fetchone()[0]
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
            yield advice(
                f"The file is too large to search for damage in {SECONDS_TO_SEARCH} seconds.",
                "Run `PRAGMA quick_check` on it with the sqlite3 program.",
            )
            return
        verdict = reason(error)
    if verdict == "ok":
        yield ok("SQLite finds no damage in the file.")
    else:
        yield fault(
            f"{sqlite_file()} is damaged ({verdict.splitlines()[-1]}).",
            "Stop the server, keep a copy of the data folder, and use `relylab restore` with the "
            "latest backup.",
        )


def _postgresql() -> Findings:
    with connection.cursor() as cursor:
        cursor.execute("SELECT name, setting FROM pg_settings")
        has = dict(cursor.fetchall())
        cursor.execute(
            "SELECT rolconnlimit, datconnlimit FROM pg_roles, pg_database"
            " WHERE rolname = session_user AND datname = current_database()"
        )
        limits = [limit for limit in cursor.fetchone() if limit >= 0]

    off = [name for name in IF_OFF if has[name] == "off"]
    for name in off:
        yield fault(
            f"PostgreSQL's {name} is off, so {IF_OFF[name]}.",
            f"Have its administrator set {name} = on, for this database and its user too.",
        )
    if not off:
        yield ok("Every response is on disk before it is acknowledged.")
    if has["transaction_read_only"] == "on":
        yield fault(
            "The database is read-only, so no response can be stored.",
            "Point DATABASE_URL at the primary server, and not a replica. A hosted database may "
            "also turn read-only when it is full.",
        )
    if has["server_encoding"] != "UTF8":
        yield fault(
            f"The database's encoding is {has['server_encoding']}, which can't be trusted with "
            "all that people type.",
            "Make one with `createdb --encoding UTF8 --template template0`, and move the data "
            "with `relylab backup` and `relylab restore`.",
        )
    unreserved = int(has["max_connections"]) - int(has["superuser_reserved_connections"])
    yield from _connections(min([unreserved, *limits]))
    yield from _clocks()


def _connections(allowed: int) -> Findings:
    needed = settings.MOST_CONNECTIONS + CONNECTIONS_FOR_JOBS
    if allowed >= needed:
        yield ok(f"PostgreSQL allows {allowed:,} connections, and one server needs {needed}.")
    else:
        yield fault(
            f"PostgreSQL allows {allowed} connections, but one server and its jobs need {needed}, "
            "so some participants would be refused under load.",
            "Raise its max_connections, and any CONNECTION LIMIT on the database or its user.",
        )


def _clocks() -> Findings:
    with connection.cursor() as cursor:
        before = timezone.now()
        cursor.execute("SELECT clock_timestamp()")
        theirs, after = cursor.fetchone()[0], timezone.now()
    skew = max(before - theirs, theirs - after)  # so a slow answer isn't taken for skew
    if skew > SOME_SKEW:
        yield (fault if skew > TOO_MUCH_SKEW else advice)(
            f"The clocks of this computer and the database's differ by {skew.total_seconds():,.0f} "
            "seconds, so recorded times and deadlines may be wrong.",
            "Have both set their clocks from the network (NTP).",
        )
