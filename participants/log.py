"""Read a run and append to its log. Every response passes here, so it speaks plain SQL.

The statements are the same on SQLite and PostgreSQL, and none grows with the length of the run.
"""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import connection, transaction

from core.fields import to_json
from experiments.engine import Move, Play, Progress
from experiments.paradigms.base import Json
from experiments.planning import Planned
from experiments.studyfile.design import Design
from experiments.versions import design_of
from participants.models import Event, PlanEntry

# The next entry comes along, since an action usually leads to it.
READ_RUN = """
    SELECT run.id, run.version_id, run.condition, run.seed, run.source, run.code, run.progress,
           plan.position, plan.entry, plan.preload
    FROM participants_run run
    LEFT JOIN participants_planentry plan
        ON plan.run_id = run.id AND plan.position BETWEEN run.position AND run.position + 1
    WHERE run.token = %s
"""
ADVANCE_RUN = """
    UPDATE participants_run
    SET progress = %s, seq = %s, position = %s, ending = %s,
        late = (late OR expires_at <= %s), last_seen_at = %s, expires_at = %s
    WHERE id = %s AND seq = %s
"""
ADD_EVENT = """
    INSERT INTO participants_event (run_id, seq, step, screen, action, client, received_at)
    VALUES (%s, %s, %s, %s, %s, %s, %s)
"""
ADD_TRIAL = "INSERT INTO participants_trial (run_id, number, data) VALUES (%s, %s, %s)"
ADD_ANSWERS = "INSERT INTO participants_answers (run_id, seq, data) VALUES (%s, %s, %s)"


class NoSuchRun(Exception):
    pass


@dataclass(frozen=True)
class OpenRun:
    """A run as it stood when it was read."""

    id: int
    design: Design
    condition: str
    seed: str
    source: str
    code: str
    progress: Progress
    nearby: dict[int, Planned]

    @property
    def play(self) -> Play:
        condition = self.design.condition(self.condition)
        return Play(condition, self.seed, lambda position: self.planned(position).entry)

    def planned(self, position: int) -> Planned:
        if position not in self.nearby:
            stored = PlanEntry.objects.get(run_id=self.id, position=position)
            self.nearby[position] = Planned(stored.entry, stored.preload)
        return self.nearby[position]


def read_run(token: str) -> OpenRun:
    with connection.cursor() as cursor:
        cursor.execute(READ_RUN, [token])
        rows = cursor.fetchall()
    if not rows:
        raise NoSuchRun
    run_id, version, condition, seed, source, code, progress = rows[0][:7]
    nearby = {
        position: Planned(json.loads(entry), json.loads(preload))
        for *_, position, entry, preload in rows
        if position is not None
    }
    progress = Progress.model_validate_json(progress)
    return OpenRun(run_id, design_of(version), condition, seed, source, code, progress, nearby)


def append(run: OpenRun, move: Move, action: Json, client: Json, now: datetime) -> bool:
    """Store the move whole, unless another request has moved the run on since it was read."""
    seq, after = run.progress.seq, move.progress
    at = connection.ops.adapt_datetimefield_value(now)
    expiry = connection.ops.adapt_datetimefield_value(
        now + timedelta(minutes=run.design.idle_minutes)
    )
    standing = (after.model_dump_json(), after.seq, after.position, after.ending or "")
    event = (run.id, seq, move.step, to_json(move.screen), to_json(action), to_json(client), at)

    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(ADVANCE_RUN, [*standing, at, at, expiry, run.id, seq])
        if cursor.rowcount == 0:
            return False
        cursor.execute(ADD_EVENT, event)
        for row in move.rows:
            cursor.execute(ADD_TRIAL, [run.id, row["trial"], to_json(row)])
        if move.answers:
            cursor.execute(ADD_ANSWERS, [run.id, seq, to_json(move.answers)])
    return True


def logged_action(run: OpenRun, seq: int) -> Json | None:
    return Event.objects.filter(run_id=run.id, seq=seq).values_list("action", flat=True).first()
