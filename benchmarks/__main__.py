import pkgutil
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import click

import benchmarks
from config.cli.options import json_option, print_json

NAMES = [
    module.name.removeprefix("benchmarks.")
    for module in pkgutil.walk_packages(benchmarks.__path__, "benchmarks.")
    if "._" not in module.name
]


def lines(figures: dict[str, Any], indent: str = "") -> Iterator[str]:
    for name, value in figures.items():
        if isinstance(value, dict):
            yield f"{indent}{name}:"
            yield from lines(value, f"{indent}  ")
        elif name == "problems":
            yield f"{indent}{name}: {len(value) or 'none'}"
            yield from (f"{indent}  {problem}" for problem in value)
        else:
            yield f"{indent}{name}: {value}"


@click.command()
@click.argument("name", type=click.Choice(NAMES))
@json_option
def main(name: str, as_json: bool) -> None:
    figures = import_module(f"benchmarks.{name}").measure()
    if as_json:
        print_json(figures)
    else:
        click.echo("\n".join(lines(figures)))
    if figures.get("problems"):
        raise SystemExit(1)


if __name__ == "__main__":
    main(prog_name="scripts/bench")
