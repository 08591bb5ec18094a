"""Whether the database answers, and has the tables that this relylab expects."""

import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from operations.doctor.findings import (
    SECONDS_TO_WAIT,
    Findings,
    counted,
    fault,
    fault_if_public,
    ok,
    reason,
)

OLDEST_POSTGRESQL = 14
OLDEST_SQLITE = (3, 33)


def sqlite_file() -> Path:
    return Path(connection.settings_dict["NAME"]).resolve()


def open_sqlite() -> closing[sqlite3.Connection]:
    """Unlike Django's connection, this makes no file and sets no mode."""
    # Read-only, it would leave its -wal and -shm files behind.
    address = f"{sqlite_file().as_uri()}?mode=rw"
    return closing(sqlite3.connect(address, uri=True, timeout=SECONDS_TO_WAIT))


def answers() -> Findings:
    return _sqlite_answers() if connection.vendor == "sqlite" else _postgresql_answers()


def _sqlite_answers() -> Findings:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        yield fault(
            f"This Python has SQLite {sqlite3.sqlite_version}, which can't store responses.",
            "Install a newer Python, with SQLite {}.{} or later.".format(*OLDEST_SQLITE),
        )
        return
    if not sqlite_file().exists():
        yield fault_if_public("There is no database yet.", "`relylab serve` makes one.")
        return
    try:
        with open_sqlite() as database:
            database.execute("SELECT count(*) FROM sqlite_master")
    except sqlite3.Error as error:
        yield fault(
            f"{sqlite_file()} can't be read ({reason(error)}).",
            "Check that this account may open it, and close any other program that has it open. "
            "If it is damaged, keep a copy, and use `relylab restore` with the latest backup.",
        )
    else:
        yield ok(f"SQLite {sqlite3.sqlite_version} answers.")


def _postgresql_answers() -> Findings:
    # Django's own connection refuses an old server before we could ask its version.
    options = connection.get_connection_params()
    options["connect_timeout"] = SECONDS_TO_WAIT
    try:
        with psycopg.connect(**options) as database:
            version = database.info.server_version // 10_000
    except psycopg.Error as error:
        yield fault(
            f"PostgreSQL can't be reached, so no response can be stored ({reason(error)}).",
            "Check that it is running, and the host, name, user and password in DATABASE_URL.",
        )
        return
    if version < OLDEST_POSTGRESQL:
        yield fault(
            f"PostgreSQL {version} is too old.", f"Upgrade it to {OLDEST_POSTGRESQL} or later."
        )
    else:
        yield ok(f"PostgreSQL {version} answers.")


def tables() -> Findings:
    executor = MigrationExecutor(connection)
    loader = executor.loader
    known = {*loader.disk_migrations}
    known |= {old for each in loader.disk_migrations.values() for old in each.replaces}
    # An app that we don't have at all is more likely a plug-in that was removed.
    ours = {each for each in loader.applied_migrations if each[0] in loader.migrated_apps}
    if unknown := sorted(ours - known):
        yield fault(
            f"A newer relylab has changed this database ({'.'.join(unknown[-1])}), and this one "
            "may misread it.",
            "Upgrade relylab here, or use `relylab restore` with a backup from before the upgrade.",
        )
    elif not loader.applied_migrations:
        yield fault_if_public("The database is empty.", "`relylab serve` sets it up.")
    elif pending := executor.migration_plan(loader.graph.leaf_nodes()):
        yield (fault if settings.REDIS_URL else fault_if_public)(
            f"The database is {counted(len(pending), 'update')} behind this relylab.",
            "Restart `relylab serve`, which brings it up to date, and then any workers.",
        )
    else:
        yield ok("The tables are up to date.")
