"""What PostgreSQL alone can do: a response's read and write, on relylab's tables, from pgbench."""

import re
import subprocess

from benchmarks._databases import execute, first_row
from benchmarks._processes import cpu_seconds
from benchmarks._responses.platforms import TRIALS, Relylab
from benchmarks._responses.rounds import Round
from benchmarks._rig.services import postgres_program

# The writes are one statement, which is their fastest form. Each response is its own commit.
SCRIPT = rf"""
SELECT run.id, run.seq, run.study_id, run.version_id, run.condition, run.seed, run.source, run.code,
       run.started_at, run.progress AS stored, run.recruiter,
       plan.position, plan.entry, plan.preload
FROM participants_run run
LEFT JOIN participants_planentry plan
    ON plan.run_id = run.id AND plan.position BETWEEN run.position AND run.position + 1
WHERE run.token = :client_id \aset
WITH advanced AS (
    UPDATE participants_run
    SET progress = :progress, seq = seq + 1, position = (seq + 1) / 2 % {TRIALS - 1}, step = 'main',
        late = (late OR expires_at <= now()), last_seen_at = now(),
        expires_at = now() + interval '30 minutes'
    WHERE id = :id AND seq = :seq AND ending = ''
    RETURNING id, seq
), event AS (
    INSERT INTO participants_event (run_id, seq, step, screen, action, client, received_at)
    SELECT id, seq - 1, 'main', :screen, :action, :client, now() FROM advanced
)
INSERT INTO participants_trial (run_id, number, data)
SELECT id, seq / 2, :data FROM advanced WHERE seq % 2 = 0;
"""
# Of the median length among those that relylab stored.
PAYLOADS = {
    "progress": "participants_run WHERE seq > 0",
    "screen": "participants_event",
    "action": "participants_event",
    "client": "participants_event",
    "data": "participants_trial",
}


class Pgbench:
    def __init__(self, site: Relylab, most_clients: int) -> None:
        """Takes over the site's newest runs, one for each client."""
        self.site, self.url = site, site.database_url
        self.payloads = []
        for column, rows in PAYLOADS.items():
            sample = f"SELECT {column} FROM {rows} LIMIT 101"
            middle = f"SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY length({column})) FROM s"
            query = f"WITH s AS ({sample}) SELECT * FROM s WHERE length({column}) = ({middle})"
            self.payloads.append(f"--define={column}={first_row(self.url, query)[0]}")
        execute(
            self.url,
            f"""
            UPDATE participants_run run SET token = newest.place - 1
            FROM (
                SELECT id, row_number() OVER (ORDER BY id DESC) AS place FROM participants_run
            ) newest
            WHERE run.id = newest.id AND newest.place <= {most_clients}
            """,
        )

    def play(self, clients: int, seconds: int) -> Round:
        command = [
            postgres_program("pgbench"), "--no-vacuum", "--protocol=prepared", "--file=-",
            f"--client={clients}", f"--time={seconds}", *self.payloads, self.url,
        ]  # fmt: skip
        postgres, before = self.site.postmaster, self.site.stored().responses
        used = cpu_seconds(postgres)
        report = subprocess.check_output(command, input=SCRIPT, text=True)
        used = cpu_seconds(postgres) - used
        done = int(re.findall(r"actually processed: (\d+)", report)[0])
        if (stored := self.site.stored().responses - before) != done:
            raise RuntimeError(f"pgbench counted {done} transactions, but stored {stored}.")
        rate = float(re.findall(r"tps = ([\d.]+)", report)[0])
        return Round(done, done / rate, {"postgres": used})
