"""Scratch databases on TEST_DATABASE_URL's server, or else on a private one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any
from urllib.parse import urlsplit

import click
import psycopg

from benchmarks._rig.services import running_postgres


@contextmanager
def scratch_databases(*names: str) -> Iterator[list[str]]:
    """Their addresses."""
    with ExitStack() as stack:
        given = os.environ.get("TEST_DATABASE_URL") or stack.enter_context(running_postgres()).url()
        yield [stack.enter_context(_database(given, name, "template1")) for name in names]


def copy_of(url: str) -> AbstractContextManager[str]:
    """Nothing may be connected to the original."""
    return _database(url, "copy", urlsplit(url).path.lstrip("/"))


def execute(url: str, statement: str) -> None:
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(statement)


def first_row(url: str, query: str) -> tuple[Any, ...]:
    with psycopg.connect(url) as connection:
        return connection.execute(query).fetchall()[0]


def durable_settings(url: str) -> dict[str, str]:
    names = ("server_version", "fsync", "synchronous_commit", "wal_sync_method")
    settings = {name: first_row(url, f"SHOW {name}")[0] for name in names}
    if "off" in (settings["fsync"], settings["synchronous_commit"]):
        raise click.ClickException(
            "This PostgreSQL's commits are not durable. Turn on fsync and synchronous_commit, "
            "or unset TEST_DATABASE_URL to use a private server."
        )
    return settings


@contextmanager
def _database(beside: str, name: str, like: str) -> Iterator[str]:
    server, database = _beside(beside, "postgres"), f"bench_{name}_{secrets.token_hex(4)}"
    execute(server, f"CREATE DATABASE {database} TEMPLATE {like}")
    try:
        yield _beside(beside, database)
    finally:
        execute(server, f"DROP DATABASE {database} WITH (FORCE)")


def _beside(url: str, database: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}/{database}?{parts.query}".removesuffix("?")
