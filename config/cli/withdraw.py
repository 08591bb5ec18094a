"""`relylab withdraw`: erase one participant's responses."""

import click

from config.startup import start_django


@click.command()
@click.argument("slug")
@click.argument("who")
@click.option("--yes", is_flag=True, help="Don't ask first.")
def withdraw(slug: str, who: str, yes: bool) -> None:
    """Erase a participant's responses for good. WHO is their receipt, pseudonym or ID."""
    start_django()
    from experiments.studies import find_study
    from participants.models import Status
    from participants.rights import scrubbing, withdrawing

    run = withdrawing.find_person(find_study(slug), who)
    if not yes and run.ending != Status.WITHDRAWN:
        click.confirm(f"Erase the responses of {run}? This can't be undone.", abort=True, err=True)
    if withdrawing.withdraw(run, by=None):
        click.echo(f"Erased the responses of {run}, and the study's stored reports and data sets.")
    else:
        click.echo(f"{run} had withdrawn already.")
    if not scrubbing.scrub_if_due():
        click.echo("The database is in use, so the server will clear its files a little later.")
    for other in withdrawing.other_sessions(run):
        click.echo(f"They are in a linked study too: relylab withdraw {other.study.slug} {other}")
    click.echo("Remove them from your own downloads and backups as well.")
