"""`relylab export`: write one of a study's tables with its codebook, or a data set to share."""

from pathlib import Path

import click
from rich.console import Console

from config.cli.options import print_notes, source_option
from config.startup import start_django
from relylab.errors import UserError

FORMATS = ["csv", "xlsx", "parquet"]
TABLES = ["trials", "participants", "events", "items", "review", "messages", "rounds", "moves"]
TABLES += ["consensus", "labels"]  # an expert panel's
DATA_SET = "psych-ds"


@click.command()
@click.argument("slug")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    required=True,
    help="The file to write, or for psych-ds the folder.",
)
@click.option(
    "--table",
    type=click.Choice(TABLES),
    help="[default: trials]",
)
@click.option(
    "--format",
    "file_format",
    type=click.Choice([*FORMATS, DATA_SET]),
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
    table: str | None,
    file_format: str | None,
    source: str | None,
    with_ids: bool,
    formula_guard: bool,
    force: bool,
) -> None:
    """Write one of a study's tables, and a codebook beside it.

    With --format psych-ds, write a folder to share instead: the tables, their codebooks, the
    study's materials, and scripts in Python and R that reproduce its headline numbers.
    """
    start_django()
    if file_format == DATA_SET:
        _refuse_for_data_set(table=table, with_ids=with_ids)
        _export_data_set(slug, out, source or "live", guard=formula_guard)
        return

    from analysis.exports import codebook_path, export_file
    from analysis.results import nothing_yet
    from analysis.tables import study_table
    from core.audit import record_export
    from experiments.studies import find_study
    from participants.rooms import afterwards

    study, source, table = find_study(slug), source or "live", table or "trials"
    ending = out.suffix.lower().lstrip(".")
    if out.is_file() and out.stat().st_size and not (force or codebook_path(out).exists()):
        raise UserError(
            f"{out} exists, and isn't an earlier export. Choose another name, or --force."
        )
    if not file_format and ending not in FORMATS:
        print_notes([f"{out} will be a CSV file. The formats are {', '.join(FORMATS)}."])
    with Console(stderr=True).status("Exporting") as status:
        afterwards.complete(study)
        rows = export_file(
            study_table(study, table, source, with_ids=with_ids),
            out,
            file_format or (ending if ending in FORMATS else "csv"),
            guard=formula_guard,
            on_progress=lambda rows: status.update(f"Exporting: {rows:,} rows"),
        )
    record_export(None, study, f"the {source} {table} table", with_ids=with_ids)
    counted = f"{rows:,} {source} row{'' if rows == 1 else 's'}"
    click.echo(f"Wrote {counted} to {out}, and its codebook to {codebook_path(out)}.")
    if not rows and source == "simulated" and table in ("rounds", "moves"):
        print_notes(["Bots' rounds are simulated in no room, so they have no log."])
    elif not rows:
        print_notes([nothing_yet(study, source, table)])


def _refuse_for_data_set(*, table: str | None, with_ids: bool) -> None:
    if with_ids:
        raise UserError(
            "A Psych-DS data set is made to be shared, so it never holds recruiters' IDs or "
            "completion codes. Leave out --with-ids. For your own records, export --table "
            "participants --with-ids to a file outside the folder."
        )
    if table:
        raise UserError(
            "A Psych-DS data set always holds the trials, participants and items. "
            "Leave out --table."
        )


def _export_data_set(slug: str, out: Path, source: str, *, guard: bool) -> None:
    from analysis.psychds import DataSet, write_folder
    from core.audit import record_export
    from experiments.studies import find_study
    from participants.rooms import afterwards

    study = find_study(slug)
    afterwards.complete(study)
    data_set = DataSet(study, source, guard=guard)
    with Console(stderr=True).status("Exporting") as status:
        write_folder(data_set.files(), out, lambda name: status.update(f"Exporting: {name}"))
    record_export(None, study, f"the {source} runs as a shareable data set")
    click.echo(f"Wrote {data_set} to {out}. Read its README.md before you share it.")
    print_notes(data_set.notes)
