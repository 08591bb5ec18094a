"""Databases that are damaged, unsafe or out of reach."""

import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from django.db.utils import ConnectionHandler
from django.utils import timezone

from benchmarks._rig.services import running_postgres
from operations.doctor import database, durability
from tests.operations.doctor.said import levels, said


@pytest.fixture
def using(monkeypatch, django_db_blocker):
    """Points the checks at another database than the tests' own."""
    made = []

    def use(engine, **options):
        entry = {"ENGINE": f"django.db.backends.{engine}", **options}
        made.append(ConnectionHandler({"default": entry})["default"])
        for module in (database, durability):
            monkeypatch.setattr(module, "connection", made[-1])

    with django_db_blocker.unblock():
        yield use
        for each in made:
            each.close()


@pytest.fixture
def file(tmp_path, using):
    path = tmp_path / "a #1.sqlite3"
    with closing(sqlite3.connect(path)) as made, made:
        made.execute("CREATE TABLE rows (text)")
        made.executemany("INSERT INTO rows VALUES (?)", [["x" * 100]] * 2000)
    using("sqlite3", NAME=path)
    return path


def test_sqlite_with_no_log_or_a_swollen_one(file, monkeypatch):
    assert "log is off" in said(durability.durability, "advice")
    with closing(sqlite3.connect(file, isolation_level=None)) as other:
        other.executescript("PRAGMA journal_mode=WAL; UPDATE rows SET text = 'y'")
        assert "write-ahead" not in said(durability.durability, "advice")
        monkeypatch.setattr(durability, "LARGE_WAL", 1000)
        assert "log has grown" in said(durability.durability, "advice")


def test_sqlite_that_is_damaged_or_no_database(file, monkeypatch):
    assert "no damage" in said(durability.durability, "ok")
    with monkeypatch.context() as hurried:
        hurried.setattr(durability, "SECONDS_TO_SEARCH", -1)
        assert "too large to search" in said(durability.durability, "advice")
    whole = file.read_bytes()
    file.write_bytes(whole[:20480] + bytes(4096) + whole[24576:])
    assert levels(database.answers) == {"ok"}
    assert "is damaged" in said(durability.durability, "fault")
    file.write_bytes(b"participant,answer\n" * 100)
    assert "not a database" in said(database.answers, "fault")


def test_sqlite_that_is_too_old(file, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    assert "3.33 or later" in said(database.answers, "fault")


def test_postgresql_with_everything_wrong(using, monkeypatch):
    with running_postgres() as postgres:
        options = {"HOST": "127.0.0.1", "PORT": postgres.port, "USER": "relylab"}
        using("postgresql", NAME="postgres", **options)
        assert levels(database.answers) == levels(durability.durability) == {"ok"}
        assert "is empty" in said(database.tables, "advice")
        with monkeypatch.context() as later:
            ahead = timezone.now() + timedelta(hours=1)
            later.setattr(timezone, "now", lambda: ahead)
            later.setattr(database, "OLDEST_POSTGRESQL", 99)
            assert "clocks" in said(durability.durability, "fault")
            assert "too old" in said(database.answers, "fault")

        with database.connection.cursor() as cursor:
            for statement in [
                "ALTER SYSTEM SET fsync = off",
                "ALTER SYSTEM SET full_page_writes = off",
                "ALTER SYSTEM SET max_connections = 15",
                "CREATE DATABASE western ENCODING LATIN1 TEMPLATE template0",
                "ALTER DATABASE western SET synchronous_commit = off",
                "ALTER DATABASE western SET default_transaction_read_only = on",
            ]:
                cursor.execute(statement)
        postgres.stop()
        using("postgresql", NAME="western", PASSWORD="canary-password", **options)
        assert "can't be reached" in said(database.answers, "fault")
        assert "canary" not in said(database.answers, "fault")

        postgres.start()
        faults = said(durability.durability, "fault")
    for words in ["fsync is off", "full_page_writes is off", "synchronous_commit is off"]:
        assert words in faults
    for words in ["is read-only", "encoding is LATIN1", "allows 12 connections"]:
        assert words in faults
