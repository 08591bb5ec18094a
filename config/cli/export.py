"""`relylab export`: write one of a study's tables, with its codebook."""

from pathlib import Path

import click
from rich.console import Console

from config.cli.options import print_notes, source_option
from config.startup import start_django
from relylab.errors import UserError

FORMATS = ["csv", "xlsx", "parquet"]


@click.command()
@click.argument("slug")
@click.option("--out", type=click.Path(path_type=Path), required=True, help="The file to write.")
@click.option(
    "--table",
    type=click.Choice(["trials", "participants", "events", "items", "review"]),
    default="trials",
)
@click.option(
    "--format",
    "file_format",
    type=click.Choice(FORMATS),
    help="[default: by the file's ending, or else csv]",
)
@source_option
@click.option("--with-ids", is_flag=True, help="Include recruiters' IDs and completion codes.")
@click.option(
    "--formula-guard/--no-formula-guard",
    default=True,
    help="In CSV, put ' before text that a spreadsheet would run.",
)
@click.option("--force", is_flag=True, help="Overwrite a file that isn't an earlier export.")
def export(
    slug: str,
    out: Path,
    table: str,
    file_format: str | None,
    source: str | None,
    with_ids: bool,
    formula_guard: bool,
    force: bool,
) -> None:
    """Write one of a study's tables, and a codebook beside it."""
    start_django()
    from analysis.exports import codebook_path, export_file
    from analysis.results import nothing_yet
    from analysis.tables import study_table
    from experiments.studies import find_study

    study, source = find_study(slug), source or "live"
    ending = out.suffix.lower().lstrip(".")
    if out.is_file() and out.stat().st_size and not (force or codebook_path(out).exists()):
        raise UserError(
            f"{out} exists, and isn't an earlier export. Choose another name, or --force."
        )
    if not file_format and ending not in FORMATS:
        print_notes([f"{out} will be a CSV file. The formats are {', '.join(FORMATS)}."])
    with Console(stderr=True).status("Exporting") as status:
        rows = export_file(
            study_table(study, table, source, with_ids=with_ids),
            out,
            file_format or (ending if ending in FORMATS else "csv"),
            guard=formula_guard,
            on_progress=lambda rows: status.update(f"Exporting: {rows:,} rows"),
        )
    counted = f"{rows:,} {source} row{'' if rows == 1 else 's'}"
    click.echo(f"Wrote {counted} to {out}, and its codebook to {codebook_path(out)}.")
    if not rows:
        print_notes([nothing_yet(study, source, table)])
