import json
from typing import Any

from django.db import models

_encoder = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def to_json(value: Any) -> str:
    return _encoder.encode(value)


class JSONTextField(models.Field[Any, Any]):
    """JSON kept as text, so that both databases return exactly what was stored.

    PostgreSQL's jsonb reorders keys and refuses the NUL character, which people do paste.
    """

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str:
        return to_json(value)

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return None if value is None else json.loads(value)
