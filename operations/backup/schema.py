"""The tables as a set of migrations leaves them, which may not be as today's models have them."""

from collections.abc import Collection
from typing import Any

from django.db.migrations import Migration
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.state import ProjectState
from django.db.models import Field, Model

Key = tuple[str, str]
"""A migration's app and name."""
Table = type[Model]

RECORD = "django_migrations"
LEFT_OUT = {"django_session", "signin_tally"}
"""Who is signed in, and who guessed a password wrongly. Neither should outlive its site."""


def unknown(loader: MigrationLoader, keys: Collection[Key]) -> list[Key]:
    squashed = {key for each in loader.disk_migrations.values() for key in each.replaces}
    return sorted(set(keys) - loader.disk_migrations.keys() - squashed)


def in_order(loader: MigrationLoader, keys: Collection[Key]) -> list[Migration]:
    """These migrations, in an order that they can be applied in."""
    graph, wanted = loader.graph, set(keys)
    order = dict.fromkeys(key for leaf in graph.leaf_nodes() for key in graph.forwards_plan(leaf))
    migrations = [loader.disk_migrations[key] for key in order]
    return [each for each in migrations if wanted >= {*(each.replaces or [key_of(each)])}]


def key_of(migration: Migration) -> Key:
    return migration.app_label, migration.name


def tables_after(loader: MigrationLoader, keys: Collection[Key]) -> dict[str, Table]:
    """By name. Apps that have no migrations count with today's models."""
    state = ProjectState(real_apps=loader.unmigrated_apps)
    for migration in in_order(loader, keys):
        migration.mutate_state(state, preserve=False)
    return {
        model._meta.db_table: model
        for model in state.apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy
    }


def columns_of(table: Table) -> dict[str, "Field[Any, Any]"]:
    fields = table._meta.local_concrete_fields
    return {str(field.column): field for field in fields if not field.generated}
