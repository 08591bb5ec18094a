from pathlib import Path
from typing import Any

import click

from config.cli.fit import show_fit
from config.cli.options import file_options, json_option, source_option, to_numbers
from config.cli.trials import progress, read_options, report_options, study_or_file


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--study", "slug", metavar="SLUG", help="Use a live panel's labels, not a file.")
@source_option
@click.option(
    "--thresholds",
    metavar="E1,E2,...",
    callback=to_numbers,
    help="The error rates to stop at, besides 0.  [default: from 0.2 to 0.002]",
)
@click.option("--repeats", type=int, metavar="N", help="Orders to average over.  [default: 1]")
@click.option(
    "--warm-up", type=int, metavar="N", help="Items that all experts label first.  [default: 20]"
)
@click.option("--shuffle/--in-order", default=True, help="How items arrive.  [default: shuffled]")
@click.option("--thorough", is_flag=True, help="Take no short cuts on a large table. Slower.")
@click.option("--seed", type=int, help="Fixes the orders and the draws.  [default: 0]")
@click.option(
    "--experts",
    metavar="A,B,...",
    help="The panel's names or columns.  [default: the columns expert_NAME]",
)
@click.option("--classifier/--no-classifier", default=True, help="Use the columns p_CLASS.")
@click.option(
    "--numbered-from",
    type=int,
    metavar="0|1",
    help="Labels are numbers, which count the p_ columns from this.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Save each item's consensus, and the chances of its blank labels, to this CSV file.",
)
@file_options
@report_options
@json_option
def expert_query(file: Path | None, slug: str | None, out: Path | None, **options: Any) -> None:
    """Which expert to ask, and how many labels that saves.

    FILE has one row per item, with a classifier's probabilities in the columns p_CLASS and each
    expert's label in expert_NAME. A second classifier's go in p2_CLASS. Labels may be blank.
    """
    from relylab.fits.expert_query import fit

    origin = study_or_file(file, slug)
    if out and out.suffix.lower() != ".csv":
        raise click.BadParameter(f"It is CSV, so call it {out.stem}.csv.", param_hint="--out")
    if out and file and out.resolve() == file.resolve():
        raise click.BadParameter("It would replace the data.", param_hint="--out")
    output = {name: options.pop(name) for name in ("report", "figures", "as_json")}
    options = read_options(options)
    if "experts" in options:
        options["experts"] = [name.strip() for name in options["experts"].split(",")]
    data: Any = origin
    if not isinstance(origin, Path):
        from analysis.reading import panel_labels

        source = options.get("source", "live")
        data = panel_labels(origin, source).assign(source=source)
        options["name"] = origin.slug
        # These are all experts, whatever their names.
        options.setdefault("experts", [name for name in data if name.startswith("expert_")])
        options["classifier"] &= bool(data.columns.str.startswith("p_").any())
    with progress() as on_progress:
        found = fit(data, on_progress=on_progress, **options)
    show_fit(found, **output)
    if out:
        found.save_consensus(out)
        click.echo(f"Wrote each item's consensus to {out}.", err=True)
