"""A large log, made in SQL from a few finished runs."""

import subprocess
import sys

from benchmarks._databases import execute, first_row
from benchmarks._export.filling import ASSESS
from benchmarks._rig.site import Site

TABLES = [
    "participants_planentry",
    "participants_event",
    "participants_trial",
    "quality_assessment",
]
UNIQUE = {
    "pseudonym": "upper(left(md5(id || ' ' || n), 12))",
    "token": "md5(token || n)",
    "recruiter_id": "'copy ' || id || ' ' || n",
}


def copy_runs(site: Site, slug: str, *, runs: int) -> None:
    """Add at least that many. A copy keeps its original's seed, which pairs the two."""
    url = site.database_url
    subprocess.run([sys.executable, "-c", ASSESS], env=site.environment, check=True)
    finished = f"""
        participants_run WHERE ending = 'completed' AND recruiter_id NOT LIKE 'copy %'
        AND study_id = (SELECT id FROM experiments_study WHERE slug = '{slug}')
    """
    [played] = first_row(url, f"SELECT count(*) FROM {finished}")
    copies = f"generate_series(1, {-(-runs // played)}) n, {finished}"
    statements = [_insert(url, "participants_run", UNIQUE, copies), "ANALYZE participants_run"]
    for table in TABLES:
        pairs = f"""
            (SELECT id, seed FROM {finished}) original JOIN {table} own ON run_id = original.id
            JOIN (SELECT id, seed FROM participants_run WHERE recruiter_id LIKE 'copy %') twin
                USING (seed)
        """
        statements.append(_insert(url, table, {"run_id": "twin.id"}, f"{pairs} ORDER BY twin.id"))
    execute(url, ";".join(statements))  # as one, or the server would assess the copies itself
    execute(url, "VACUUM ANALYZE")


def _insert(url: str, table: str, changes: dict[str, str], source: str) -> str:
    [names] = first_row(
        url,
        "SELECT array_agg(column_name::text) FROM information_schema.columns "
        f"WHERE table_name = '{table}' AND column_name <> 'id'",
    )
    columns = {f'"{name}"': changes.get(name, f'"{name}"') for name in names}
    values = ", ".join(columns.values())
    return f"INSERT INTO {table} ({', '.join(columns)}) SELECT {values} FROM {source}"
