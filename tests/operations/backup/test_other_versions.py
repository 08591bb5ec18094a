"""The same JSON is expected from either database, so what one writes the other reads."""

import math
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from operations.backup.saving import save
from tests.operations.backup.sites import lose_everything, rows_in

MARK = "12345678-9abc-def0-1234-56789abcdef0"
AWKWARD = "\\N\t'é'\r\n\u2028😀 "
VALUES = {
    "whole": (-(2**63), -(2**63)),
    "real": (0.1 + 0.2, 0.30000000000000004),
    "flag": (False, False),
    "moment": (datetime(2024, 2, 29, 23, 59, 59, 1, UTC), "2024-02-29T23:59:59.000001Z"),
    "day": (date(999, 1, 2), "0999-01-02"),
    "clock": (time(0, 0, 0, 500000), "00:00:00.500000"),
    "span": (timedelta(days=-400, microseconds=1), -34_559_999_999_999),
    "mark": (UUID(MARK), MARK),
    "blob": (b"\0\xff\n", "AP8K"),
    "nested": ({"a": [1, None]}, '{"a": [1, null]}'),
    "address": ("2001:db8::1", "2001:db8::1"),
    "price": (Decimal("-12345678.1200"), "-12345678.1200"),
}
"""Each as Python has it, and as a backup does."""


def lab_models():
    apps = MigrationLoader(connection).project_state(("lab", "0003_rename")).apps
    return apps.get_model("lab", "Room"), apps.get_model("lab", "Sample")


@pytest.fixture
def first_models(settings):
    settings.INSTALLED_APPS = [*settings.INSTALLED_APPS, "tests.operations.backup.lab"]
    call_command("migrate", "lab", "0001", verbosity=0)
    apps = MigrationLoader(connection).project_state(("lab", "0001_initial")).apps
    yield apps.get_model("lab", "Room"), apps.get_model("lab", "Sample")
    call_command("migrate", "lab", "zero", verbosity=0)


def test_every_kind_of_value_comes_through_later_migrations_exactly(first_models, file, cli):
    room_model, sample_model = first_models
    room = room_model.objects.get()
    given = {name: value for name, (value, _) in VALUES.items()}
    sample_model.objects.create(**given, words=AWKWARD, room=room).also_in.add(room)
    sample_model.objects.create()
    sample_model.objects.create(real=-math.inf, words="", blob=b"")
    sample_model.objects.create().delete()
    save(file)

    full, nulls, edges = rows_in(file, "lab_sample")
    written = {name: value for name, (_, value) in VALUES.items()}
    assert full == written | {"id": 1, "words": AWKWARD, "room_id": 1}
    assert full["flag"] is False
    assert {*nulls.values()} == {2, None}
    assert (edges["real"], edges["words"], edges["blob"]) == ("-inf", "", "")

    # A later version, whose server has already migrated its empty database.
    call_command("migrate", verbosity=0)
    with connection.cursor() as cursor:
        for table in ("lab_sample_also_in", "lab_sample", "lab_room"):
            cursor.execute(f"DELETE FROM {table}")
    lose_everything()
    result = cli("restore", file)
    assert result.exit_code == 0, result.stderr

    room_model, sample_model = lab_models()
    assert [each.name for each in room_model.objects.order_by("pk")] == [room.name, "annex"]
    full, nulls, edges = sample_model.objects.order_by("pk").values()
    assert full == given | {"id": 1, "text": AWKWARD, "room_id": 1, "added": 7}
    assert nulls == dict.fromkeys(full) | {"id": 2, "room_id": 2, "added": 7}
    assert (edges["real"], edges["text"], edges["blob"]) == (-math.inf, "", b"")
    assert sample_model.objects.get(also_in=room.pk, moment=given["moment"], mark=MARK).pk == 1
    assert sample_model.objects.create().pk > 3
