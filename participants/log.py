"""Read a run and append to its log. Every response passes here, so it speaks plain SQL.

The statements are the same on SQLite and PostgreSQL, and none grows with the length of the run.
"""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db import connection, transaction
from django.db.models import DurationField

from core.fields import to_json
from experiments.engine import Move, Play, Progress
from experiments.paradigms.base import Json
from experiments.planning import Planned
from experiments.studyfile.design import Design
from experiments.versions import design_of
from participants.checks import failed_in
from participants.hints import hint
from participants.models import BrowserError, Event, PlanEntry, Run
from participants.signals import run_ended

# The next entry comes along, since an action usually leads to it.
READ_RUN = """
    SELECT run.id, run.study_id, run.version_id, run.condition, run.seed, run.source, run.code,
           run.started_at, run.progress, run.recruiter, plan.position, plan.entry, plan.preload
    FROM participants_run run
    LEFT JOIN participants_planentry plan
        ON plan.run_id = run.id AND plan.position BETWEEN run.position AND run.position + 1
    WHERE run.token = %s
"""
ADVANCE_RUN = """
    UPDATE participants_run
    SET progress = %s, seq = %s, position = %s, step = %s,
        late = (late OR expires_at <= %s), last_seen_at = %s, expires_at = %s
    WHERE id = %s AND seq = %s AND ending = ''
"""
# A statement of its own, since SQLite rewrites the indexes of every column that is set.
END_RUN = ADVANCE_RUN.replace("SET", "SET ending = %s, duration = %s,")
ADD_EVENT = """
    INSERT INTO participants_event (run_id, seq, step, screen, action, client, received_at)
    VALUES (%s, %s, %s, %s, %s, %s, %s)
"""
ADD_TRIAL = "INSERT INTO participants_trial (run_id, number, data) VALUES (%s, %s, %s)"
ADD_ANSWERS = "INSERT INTO participants_answers (run_id, seq, data) VALUES (%s, %s, %s)"
ADD_FAILED_CHECK = """
    INSERT INTO participants_failedcheck (run_id, step, kind) VALUES (%s, %s, %s)
    ON CONFLICT DO NOTHING
"""


class NoSuchRun(Exception):
    pass


@dataclass(frozen=True)
class OpenRun:
    """A run as it stood when it was read."""

    id: int
    study_id: int
    design: Design
    condition: str
    seed: str
    source: str
    code: str
    recruiter: str
    started_at: datetime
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
    run_id, study_id, version, condition, seed, source, code, started, progress = rows[0][:9]
    recruiter = rows[0][9]
    nearby = {
        position: Planned(json.loads(entry), json.loads(preload))
        for *_, position, entry, preload in rows
        if position is not None
    }
    design, progress = design_of(version), Progress.model_validate_json(progress)
    started = started.replace(tzinfo=started.tzinfo or UTC)  # SQLite's have no zone
    return OpenRun(
        run_id,
        study_id,
        design,
        condition,
        seed,
        source,
        code,
        recruiter,
        started,
        progress,
        nearby,
    )


def append(run: OpenRun, move: Move, action: Json, client: Json, now: datetime) -> bool:
    """Store the move whole, unless the run has moved on or been withdrawn since it was read."""
    seq, after = run.progress.seq, move.progress
    at = connection.ops.adapt_datetimefield_value(now)
    expiry = connection.ops.adapt_datetimefield_value(
        now + timedelta(minutes=run.design.idle_minutes)
    )
    steps = run.design.condition(run.condition).steps
    step = move.step if after.ending else steps[after.order[after.step]].name
    standing = (after.model_dump_json(), after.seq, after.position, step)
    ending = _ending(run, move, now)
    event = (run.id, seq, move.step, to_json(move.screen), to_json(action), to_json(client), at)

    with transaction.atomic(), connection.cursor() as cursor:
        advance = END_RUN if ending else ADVANCE_RUN
        cursor.execute(advance, [*ending, *standing, at, at, expiry, run.id, seq])
        if cursor.rowcount == 0:
            return False
        cursor.execute(ADD_EVENT, event)
        for row in move.rows:
            cursor.execute(ADD_TRIAL, [run.id, row["trial"], to_json(row)])
        if move.answers:
            cursor.execute(ADD_ANSWERS, [run.id, seq, to_json(move.answers)])
            for kind in failed_in(move, left_the_step=bool(after.ending) or step != move.step):
                cursor.execute(ADD_FAILED_CHECK, [run.id, move.step, kind.value])
        if after.ending == "declined":  # only the refusal is kept
            BrowserError.objects.filter(run_id=run.id).delete()
        if after.ending:
            run_ended.send(
                Run, run_id=run.id, source=run.source, recruiter=run.recruiter, ending=after.ending
            )
    hint(run.study_id, run.source)
    return True


def _ending(run: OpenRun, move: Move, now: datetime) -> list[Any]:
    """END_RUN's own parameters, if the move ends the run."""
    if not move.progress.ending:
        return []
    duration = DurationField().get_db_prep_value(now - run.started_at, connection)
    return [move.progress.ending, duration]


def logged_action(run: OpenRun, seq: int) -> Json | None:
    return Event.objects.filter(run_id=run.id, seq=seq).values_list("action", flat=True).first()
