from typing import Any

import click

from config.cli.fit import fit_options, run_fit


@click.command()
@fit_options
def meta_d(**options: Any) -> None:
    run_fit("meta-d", **options)
