"""Ids for the rows that have none. Each is made from content, so it survives reordering."""

import hashlib
import json
from collections import Counter
from typing import Any

from relylab.tables import Table, plain_name
from stimuli.advisers import without_advice
from stimuli.items import LONGEST_ID
from stimuli.rows import Row


def fill_ids(rows: list[Row], table: Table, *, cases: bool) -> None:
    """`cases` share their wording, so their other columns tell them apart."""
    nameless = [row for row in rows if not row["id"]]
    if cases:  # twins are numbered by what else they hold, and not by their order
        nameless.sort(key=lambda row: sorted((row.cells | row.extra).items()))
    made: Counter[str] = Counter()
    for row in nameless:
        content = _case(row) if cases else [row["question"], row.options, row["image"]]
        content += [row.clip.file] if row.clip else []
        code = f"q-{hashlib.sha256(json.dumps(content).encode()).hexdigest()[:10]}"
        made[code] += 1
        row.cells["id"] = code if made[code] == 1 else f"{code}-{made[code]}"

    first_seen: dict[str, int] = {}
    for row in rows:
        if len(row["id"]) > LONGEST_ID:
            row.problems.append(f"the id is longer than the limit of {LONGEST_ID} characters.")
        elif (first := first_seen.setdefault(row["id"], row.number)) != row.number:
            row.problems.append(
                f"the id '{row['id']}' is already used in {table.place(first)}. Change one."
            )


def _case(row: Row) -> list[Any]:
    own = [(plain_name(c), row.extra[c]) for c in without_advice(row.extra) if row.extra[c]]
    return [row["question"], row.options, row["topic"], sorted(own)]
