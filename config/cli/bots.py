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
@click.option(
    "--effect",
    "written",
    multiple=True,
    metavar="EFFECT",
    help='Plant an effect on trust, skill or scale:NAME, as in "trust +1 when display=shown" or '
    '"trust -0.5 per scale:curiosity". Repeat it for several.',
)
def bots(
    slug: str,
    count: int,
    seed: int | None,
    url: str | None,
    written: tuple[str, ...],
    **judge: float,
) -> None:
    """Play a study with bots. Their runs are marked as simulated, and fill no quota."""
    start_django()
    from experiments.effects import read_effect
    from experiments.studies import find_study
    from participants.bots import run_bots, simulated_runs
    from participants.preview_runs import previewed_design

    study = find_study(slug)
    effects = [read_effect(text, previewed_design(study)) for text in written]
    if effects and (earlier := simulated_runs(study)):
        click.echo(
            f"Note: the analysis will pool these bots with {earlier:,} from before. To see the "
            "effects alone, start from 'Clear previews and bots' on the study's page.",
            err=True,
        )
    runs = run_bots(study, count, seed=seed, judge=Judge(**judge), effects=effects, url=url)
    with click.progressbar(
        runs, length=count, label="Playing", file=sys.stderr, hidden=not sys.stderr.isatty()
    ) as played:
        endings = Counter(played)
    summary = ", ".join(f"{n:,} {ending.replace('_', ' ')}" for ending, n in endings.most_common())
    click.echo(f"Simulated runs: {summary}.")
    for effect in effects:
        click.echo(f"Planted: {effect}")
    click.echo(f"To see them: relylab analyze --study {slug} --source simulated")
