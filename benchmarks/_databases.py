"""Scratch databases on TEST_DATABASE_URL's server, or else on a private one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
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
        server, urls = _beside(given, "postgres"), []
        for name in names:
            database = f"bench_{name}_{secrets.token_hex(4)}"
            execute(server, f"CREATE DATABASE {database}")
            stack.callback(execute, server, f"DROP DATABASE {database} WITH (FORCE)")
            urls.append(_beside(given, database))
        yield urls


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


def _beside(url: str, database: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}/{database}?{parts.query}".removesuffix("?")
