"""Turn a column's values into JSON that means the same on both databases, and back."""

import math
from base64 import b64decode, b64encode
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import Any
from uuid import UUID

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Field, ForeignKey

from operations.backup.manifest import Kind

Convert = Callable[[Any], Any]
"""Never given None."""

MICROSECOND = timedelta(microseconds=1)
PLAIN = ("Char", "Text", "Slug", "File", "FilePath", "GenericIPAddress", "JSON", "Boolean")
KINDS: dict[str, Kind] = {
    **{f"{name}Field": "plain" for name in PLAIN},
    "FloatField": "float",
    "DecimalField": "decimal",
    "DateTimeField": "datetime",
    "DateField": "date",
    "TimeField": "time",
    "DurationField": "duration",
    "UUIDField": "uuid",
    "BinaryField": "bytes",
}


def kind_of(field: "Field[Any, Any]") -> Kind:
    """Of a type that Django doesn't have, the database's own text is kept."""
    while isinstance(field, ForeignKey):
        field = field.target_field
    name = field.get_internal_type()
    return "plain" if name.endswith(("IntegerField", "AutoField")) else KINDS.get(name, "other")


def to_backup(field: "Field[Any, Any]", database: BaseDatabaseWrapper) -> Convert | None:
    """None if the value will do as it is. The field's own conversions are left out on purpose."""
    kind = kind_of(field)
    if kind == "bytes":
        return lambda value: b64encode(value).decode()
    if kind == "float":
        return lambda value: value if math.isfinite(value) else str(value)
    if kind == "duration":
        return (lambda value: value // MICROSECOND) if database.vendor != "sqlite" else None
    column = field.get_col(field.model._meta.db_table)
    if kind != "other" and (converters := database.ops.get_db_converters(column)):
        return lambda value: converters[0](value, column, database)
    return None


def from_backup(kind: Kind, database: BaseDatabaseWrapper) -> Convert | None:
    adapt = database.ops
    converters: dict[Kind, Convert] = {
        "float": float,
        "datetime": lambda text: adapt.adapt_datetimefield_value(datetime.fromisoformat(text)),
        "date": lambda text: adapt.adapt_datefield_value(date.fromisoformat(text)),
        "time": lambda text: adapt.adapt_timefield_value(time.fromisoformat(text)),
        "uuid": lambda text: UUID(text).hex,
        "bytes": lambda text: b64decode(text, validate=True),
    }
    if database.vendor != "sqlite":
        converters["duration"] = lambda count: count * MICROSECOND
    return converters.get(kind)


def row_converter(columns: list[Convert | None]) -> Callable[[Any], list[Any]]:
    needed = [(place, convert) for place, convert in enumerate(columns) if convert]

    def converted(values: Any) -> list[Any]:
        row = list(values)
        for place, convert in needed:
            if row[place] is not None:
                row[place] = convert(row[place])
        return row

    return converted
