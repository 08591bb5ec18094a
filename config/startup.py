"""Bring Django and the database up for a command that needs them."""

import os

from filelock import FileLock

from relylab.errors import UserError


def start_django() -> None:
    """Create RELYLAB_HOME if it is missing, and migrate the database if it is behind."""
    import django
    from django.conf import settings
    from django.core.management import call_command
    from django.db import DatabaseError, connection
    from django.db.migrations.executor import MigrationExecutor

    # A researcher's shell may name the settings of another Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    try:
        django.setup()
        settings.HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(
            f"Cannot keep data in {error.filename}: {error.strerror}. "
            "Set RELYLAB_HOME to a folder that you can write to."
        ) from error

    with FileLock(settings.HOME / ".lock"):
        try:
            executor = MigrationExecutor(connection)
        except DatabaseError as error:
            remedy = "DATABASE_URL, and that PostgreSQL is running"
            if connection.vendor == "sqlite":
                remedy = str(connection.settings_dict["NAME"])
            raise UserError(f"Cannot open the database ({error}). Check {remedy}.") from error
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
