from typing import Any

import click

from config.cli.fit import fit_options, run_fit


@click.command()
@fit_options
def combination(**options: Any) -> None:
    run_fit("combination", **options)
