"""A few runs played on each platform, and then copied in SQL as often as is needed."""

import asyncio
import subprocess
import sys

from benchmarks._databases import execute, first_row
from benchmarks._otree.server import running_otree
from benchmarks._responses.platforms import ITEMS, SLUG, TRIALS, OTree, Platform, Relylab
from benchmarks._responses.rounds import play
from benchmarks._rig.site import Site, advice_study, bank_items

RUNS_PLAYED = 4
TRIALS_PLAYED = RUNS_PLAYED * TRIALS
STRIDE = 1000
"""Between one copy's IDs and the next's. No table has that many rows to begin with."""

# For each table, the columns that differ in copy `n`. The first is its key.
Copies = dict[str, dict[str, str]]
ID, RUN = ({name: f"{name} + n * {STRIDE}"} for name in ("id", "run_id"))
RELYLAB: Copies = {
    "participants_run": ID | {
        "pseudonym": "upper(left(md5(id || ' ' || n), 10))",
        "token": "md5(token || n)",
        "recruiter_id": "recruiter_id || ' ' || n",
    },
    "participants_trial": ID | RUN,
    "quality_assessment": RUN,
}  # fmt: skip
PARTICIPANT, PLAYER = ({name: f"{name} + n * {STRIDE}"} for name in ("participant_id", "player_id"))
OTREE: Copies = {
    "otree_participant": ID | {"code": "left(md5(code || n), 12)"},
    "live_player": ID | PARTICIPANT,
    "live_trial": ID | PLAYER,
    "rounds_player": ID | PARTICIPANT,
}

# A server does this within half a minute of a run's end.
ASSESS = """
from config.startup import start_django
start_django()
from participants.quality.assessing import assess, due
assess(list(due()))
"""
FILL_ROUNDS = """
    WITH place AS (
        SELECT id, condition, row_number() OVER (ORDER BY id) AS number FROM live_player
    )
    UPDATE rounds_player player
    SET (condition, item, truth, initial, initial_confidence, advice, advice_confidence, final,
         final_confidence, initial_rt_ms, final_rt_ms) = (
        SELECT condition, item, truth, initial, initial_confidence, advice, advice_confidence,
               final, final_confidence, initial_rt_ms, final_rt_ms
        FROM live_trial JOIN place ON place.id = player_id
        WHERE place.number = player.id_in_group AND trial = player.round_number
    )
"""


def play_on_relylab(site: Site) -> None:
    site.import_bank(ITEMS)
    site.open_study(advice_study(SLUG, trials=TRIALS))
    web = site.serve()
    asyncio.run(_play(Relylab(web.port, web.process.pid, site.database_url)))
    web.process.terminate()
    web.process.wait()
    subprocess.run([sys.executable, "-c", ASSESS], env=site.environment, check=True)


def play_on_otree(url: str) -> None:
    with running_otree(url, bank_items(ITEMS), TRIALS) as server:
        otree = OTree(server.port, server.pid, url)
        asyncio.run(_play(otree))
        otree.new_session("rounds", RUNS_PLAYED)
    execute(url, FILL_ROUNDS)


async def _play(platform: Platform) -> None:
    await platform.enrol(RUNS_PLAYED)
    await play(platform, RUNS_PLAYED)
    await platform.dismiss()
    platform.checked_counts()


def fill(url: str, copies: Copies, trials: int) -> None:
    """Copy what was played, to make that many trials."""
    for table, changes in copies.items():
        key = next(iter(changes))
        [names] = first_row(
            url,
            "SELECT array_agg(column_name::text) FROM information_schema.columns "
            f"WHERE table_name = '{table}'",
        )
        values = {f'"{name}"': changes.get(name, f'"{name}"') for name in names}
        execute(
            url,
            f"""
            INSERT INTO {table} ({", ".join(values)}) SELECT {", ".join(values.values())}
            FROM generate_series(1, {trials // TRIALS_PLAYED - 1}) n, {table} played
            ORDER BY n, played.{key}
            """,
        )
        execute(url, f"VACUUM ANALYZE {table}")
