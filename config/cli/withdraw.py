"""`relylab withdraw`: erase one participant's responses, or those of everyone on a list."""

from pathlib import Path

import click

from config.startup import start_django


@click.command()
@click.argument("slug", required=False)
@click.argument("who", required=False)
@click.option(
    "--list",
    "path",
    type=click.Path(path_type=Path),
    help="In place of SLUG and WHO, a list of withdrawals to apply again after a restore.",
)
@click.option("--yes", is_flag=True, help="Don't ask first.")
def withdraw(slug: str | None, who: str | None, path: Path | None, yes: bool) -> None:
    """Erase a participant's responses for good. WHO is their receipt, pseudonym or ID."""
    if path and slug is None:
        _withdraw_listed(path, yes)
    elif slug is not None and who is not None and not path:
        _withdraw_one(slug, who, yes)
    else:
        raise click.UsageError("Give SLUG and WHO, or else --list alone.")
    from operations.backup.schedule import note_withdrawals
    from participants.rights import scrubbing

    if not scrubbing.scrub_if_due():
        click.echo("The database is in use, so the server will clear its files a little later.")
    click.echo("Remove them from your own downloads and backups as well.")
    note_withdrawals()


def _withdraw_one(slug: str, who: str, yes: bool) -> None:
    start_django()
    from experiments.studies import find_study
    from participants.models import Status
    from participants.rights import withdrawing

    run = withdrawing.find_person(find_study(slug), who)
    if not yes and run.ending != Status.WITHDRAWN:
        if run.recruiter == "panel":
            click.echo(
                "Nobody can take this expert's place. Without their labels some items may fall "
                "short of the error rate, and experts who have finished can't be asked again.",
                err=True,
            )
        click.confirm(f"Erase the responses of {run}? This can't be undone.", abort=True, err=True)
    if withdrawing.withdraw(run, by=None):
        click.echo(f"Erased the responses of {run}, and the study's stored reports and data sets.")
    else:
        click.echo(f"{run} had withdrawn already.")
    for other in withdrawing.other_sessions(run):
        click.echo(f"They are in a linked study too: relylab withdraw {other.study.slug} {other}")


def _withdraw_listed(path: Path, yes: bool) -> None:
    start_django()
    from participants.rights import lists

    listed = set(lists.read_list(path))
    if not yes and (runs := lists.still_here(listed)):
        names = ", ".join(sorted(map(str, runs)))
        click.confirm(
            f"Erase the responses of {names}? This can't be undone.", abort=True, err=True
        )
    erased = lists.withdraw_listed(sorted(listed))
    others = len(listed) - erased
    click.echo(f"Erased: {erased:,}. Withdrawn already, or unknown to this site: {others:,}.")
