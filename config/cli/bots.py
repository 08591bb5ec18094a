"""`relylab bots`: rehearse a study with simulated participants."""

import sys
from collections import Counter

import click

from config.startup import start_django
from relylab.models.judge import Judge

SHARE = click.FloatRange(0, 1)


@click.command()
@click.argument("slug")
@click.option("-n", "count", type=click.IntRange(1), required=True, help="How many bots.")
@click.option("--seed", type=int, help="Makes the same runs on any fresh copy of the study.")
@click.option("--url", help="Play over HTTP on this server, which must share the database.")
@click.option("--skill", type=SHARE, default=Judge.skill, help="Typical accuracy without help.")
@click.option("--trust", type=SHARE, default=Judge.trust, help="Readiness to take advice.")
@click.option("--noise", type=SHARE, default=Judge.noise, help="Share of random answers.")
def bots(slug: str, count: int, seed: int | None, url: str | None, **judge: float) -> None:
    """Play a study with bots. Their runs are marked as simulated, and fill no quota."""
    start_django()
    from experiments.studies import find_study
    from participants.bots import run_bots

    runs = run_bots(find_study(slug), count, seed=seed, judge=Judge(**judge), url=url)
    with click.progressbar(
        runs, length=count, label="Playing", file=sys.stderr, hidden=not sys.stderr.isatty()
    ) as played:
        endings = Counter(played)
    summary = ", ".join(f"{n:,} {ending.replace('_', ' ')}" for ending, n in endings.most_common())
    click.echo(f"Simulated runs: {summary}.")
    click.echo(f"To see them: relylab analyze --study {slug} --source simulated")
