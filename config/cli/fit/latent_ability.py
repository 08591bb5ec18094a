from typing import Any

import click

from config.cli.fit import fit_options, run_fit


@click.command()
@fit_options
def latent_ability(**options: Any) -> None:
    run_fit("latent-ability", **options)
