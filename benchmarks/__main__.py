import pkgutil
from importlib import import_module

import click

import benchmarks
from config.cli.options import json_option, print_json

NAMES = [each.name for each in pkgutil.iter_modules(benchmarks.__path__) if each.name[0] != "_"]


@click.command()
@click.argument("name", type=click.Choice(NAMES))
@json_option
def main(name: str, as_json: bool) -> None:
    figures = import_module(f"benchmarks.{name}").measure()
    if as_json:
        print_json(figures)
    else:
        click.echo("\n".join(f"{key}: {value}" for key, value in figures.items()))


main(prog_name="scripts/bench")
