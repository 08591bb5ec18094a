"""`relylab bots`: rehearse a study with simulated participants."""

import sys
from collections import Counter

import click

from config.startup import start_django
from relylab.models.judge import Judge

SHARE = click.FloatRange(0, 1)
OR = "Default: the study's population's, or"


@click.command()
@click.argument("slug")
@click.option(
    "-n", "count", type=click.IntRange(1), help="How many bots. An expert panel needs none."
)
@click.option("--seed", type=int, help="Makes the same runs on any fresh copy of the study.")
@click.option("--url", help="Play over HTTP on this server, which must share the database.")
@click.option("--skill", type=SHARE, help=f"Typical accuracy without help. {OR} {Judge.skill}.")
@click.option("--trust", type=SHARE, help=f"Readiness to take advice. {OR} {Judge.trust}.")
@click.option("--noise", type=SHARE, help=f"Share of random answers. {OR} {Judge.noise}.")
@click.option("--speeders", type=SHARE, help="Share who rush and answer at random. Default: 0.")
@click.option("--dropouts", type=SHARE, help="Share who stop midway. Default: 0.")
@click.option(
    "--effect",
    "written",
    multiple=True,
    metavar="EFFECT",
    help='Plant an effect on trust, skill or scale:NAME, as in "trust +1 when display=shown" or '
    '"trust -0.5 per scale:curiosity". Repeat it for several. They add to the population\'s.',
)
def bots(
    slug: str,
    count: int | None,
    seed: int | None,
    url: str | None,
    written: tuple[str, ...],
    **options: float | None,
) -> None:
    """Play a study with bots. Their runs are marked as simulated, and fill no quota."""
    start_django()
    from experiments.effects import effects_of, read_effect
    from experiments.studies import find_study
    from participants.bots import in_whole_panels, people_of, run_bots, simulated_runs
    from participants.panel.links import has_panel
    from participants.preview_runs import previewed_design

    study = find_study(slug)
    if count is None and not has_panel(study):
        raise click.UsageError("Missing option '-n'. Say how many bots, such as -n 20.")
    count = in_whole_panels(count or 1, previewed_design(study))
    effects = [read_effect(text, previewed_design(study)) for text in written]
    if effects and (earlier := simulated_runs(study)):
        click.echo(
            f"Note: the analysis will pool these bots with {earlier:,} from before. To see the "
            "effects alone, start from 'Clear previews and bots' on the study's page.",
            err=True,
        )
    people = people_of(study, **{name: each for name, each in options.items() if each is not None})
    own_effects = effects_of(people, previewed_design(study)) if people.effects else []
    runs = run_bots(study, count, seed=seed, people=people, effects=effects, url=url)
    with click.progressbar(
        runs, length=count, label="Playing", file=sys.stderr, hidden=not sys.stderr.isatty()
    ) as played:
        endings = Counter(played)
    summary = ", ".join(f"{n:,} {ending.replace('_', ' ')}" for ending, n in endings.most_common())
    click.echo(f"Simulated runs: {summary}.")
    for effect in [*own_effects, *effects]:
        click.echo(f"Planted: {effect}")
    if has_panel(study):
        click.echo("To see the simulated panel, open the study's Panel tab in the admin.")
    else:
        click.echo(f"To see them: relylab analyze --study {slug} --source simulated")
