"""`relylab restore`: fill an empty site from a backup."""

import os
from dataclasses import asdict
from pathlib import Path

import click

from config.cli.options import json_option, print_json, progress_bar
from config.startup import one_at_a_time, set_up_django


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--check", is_flag=True, help="Only verify the file. It needs no database.")
@click.option(
    "--withdrawn",
    "given",
    multiple=True,
    metavar="LIST",
    type=click.Path(path_type=Path),
    help="A list of withdrawals, whose people are erased again. Repeat as needed.",
)
@json_option
def restore(file: Path, check: bool, given: tuple[Path, ...], as_json: bool) -> None:
    """Restore the backup in FILE into an empty site, on either database."""
    if check:
        _set_up_without_a_site()
    else:
        set_up_django()
    from operations.backup import opening, restoring, schedule, telling
    from participants.rights import scrubbing
    from participants.rights.lists import read_list

    lists = [*given, *schedule.lists_for(file)]
    with opening.opened(file) as backup:
        withdrawn = [person for path in lists for person in read_list(path)]
        described = backup.manifest
        about = f"a backup of {described.made_at:%Y-%m-%d %H:%M} UTC with {described.contents()}"
        if check:
            with progress_bar("Checking") as progress:
                backup.verify(progress)
            facts, lines = {}, [f"{file} is whole, and this relylab can restore it: {about}."]
        else:
            with one_at_a_time(), progress_bar("Restoring") as progress:
                outcome = restoring.restore(backup, withdrawn, progress)
            scrubbing.scrub_if_due()
            facts = asdict(outcome) | {"withdrawal_lists": [str(path) for path in lists]}
            lines = [f"Restored {about}.", *telling.next_steps(outcome, lists)]
    if as_json:
        print_json(described.summary() | facts)
    else:
        click.echo("\n\n".join(lines))


def _set_up_without_a_site() -> None:
    """With a key given, the settings make none, and so create no data folder."""
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    given = os.environ.get("RELYLAB_SECRET_KEY", "")
    os.environ["RELYLAB_SECRET_KEY"] = given or "nothing is signed"
    try:
        django.setup()
    finally:
        os.environ["RELYLAB_SECRET_KEY"] = given
