"""Bring Django and the database up for a command that needs them."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock

from relylab.errors import UserError

START_LOCK = int.from_bytes(b"relylab")  # any number that is the same in every release


def start_django() -> None:
    """Set Django up, and migrate the database if it is behind."""
    set_up_django()
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    with one_at_a_time():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)


def set_up_django() -> None:
    """Create RELYLAB_HOME if it is missing, and open the database as it is."""
    import django
    from django.conf import settings
    from django.db import DatabaseError, connection

    # A researcher's shell may name the settings of another Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    try:
        with _uncollected():
            django.setup()
        settings.HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(
            f"Cannot keep data in {error.filename}: {error.strerror}. "
            "Set RELYLAB_HOME to a folder that you can write to."
        ) from error

    try:
        with one_at_a_time():  # a new SQLite file can't be put into WAL mode by two at once
            connection.introspection.table_names()
    except DatabaseError as error:
        remedy = "DATABASE_URL, and that PostgreSQL is running"
        if connection.vendor == "sqlite":
            remedy = str(connection.settings_dict["NAME"])
        raise UserError(f"Cannot open the database ({error}). Check {remedy}.") from error


@contextmanager
def _uncollected() -> Iterator[None]:
    """What is imported lasts as long as the process, so the garbage collector can pass it by."""
    from django.apps import apps

    first_time = not apps.ready
    gc.disable()
    try:
        yield
    finally:
        if first_time:
            gc.freeze()
        gc.enable()


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Wait for any other process that is setting this database up, on whichever machine."""
    from django.conf import settings
    from django.db import connection

    if connection.vendor == "sqlite":
        with FileLock(settings.HOME / ".lock"):
            yield
        return

    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [START_LOCK])
    try:
        yield
    finally:
        if connection.is_usable():  # or else the lock went with the connection
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [START_LOCK])
