"""`relylab backup`: write the whole site to one file."""

from pathlib import Path
from zipfile import BadZipFile, ZipFile

import click

from config.cli.options import json_option, print_json, print_notes, progress_bar
from config.startup import start_django
from relylab.errors import UserError


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace an earlier backup of that name.")
@json_option
def backup(file: Path, force: bool, as_json: bool) -> None:
    """Write the database and images to FILE, such as site.zip. Studies can go on meanwhile."""
    _refuse_to_overwrite(file, force)
    start_django()
    from experiments.models import Study
    from operations.backup.saving import save

    if not Study.objects.exists():
        doubt = f"There is no study in {_database()}. Is that the right folder?"
        if file.exists():
            raise UserError(f"{doubt} {file} was not replaced by an empty backup.")
        print_notes([doubt])
    with progress_bar("Backing up") as progress:
        saved = save(file, replace=force, progress=progress)
    print_notes(saved.notes)
    size = file.stat().st_size
    if as_json:
        print_json({"file": str(file), "bytes": size, **saved.manifest.summary()})
        return
    click.echo(f"Wrote {file} ({size / 1e6:,.1f} MB): {saved.manifest.contents()}.")
    click.echo(f"It is a copy of {_database()}.")
    click.echo("It holds participants' IDs and answers, unencrypted, so keep it private.")
    click.echo("It doesn't hold the site's secret key. Keep a copy of that somewhere else.")


def _database() -> str:
    from django.db import connection

    name = connection.settings_dict["NAME"]
    return str(name) if connection.vendor == "sqlite" else f"the PostgreSQL database '{name}'"


def _refuse_to_overwrite(file: Path, force: bool) -> None:
    try:
        if not file.exists():
            return
        if file.is_file():
            with ZipFile(file) as archive:
                archive.getinfo("tables/experiments_study.jsonl")
            if force:
                return
            raise UserError(f"{file} is there already. Choose another name, or add --force.")
    except (BadZipFile, KeyError):
        pass
    except OSError as error:
        raise UserError(f"Cannot write {file}: {error.strerror}. Choose another name.") from error
    raise UserError(f"{file} is there already, and isn't a backup. Choose another name.")
