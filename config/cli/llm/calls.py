"""`relylab llm calls`: what models were asked, and what they replied."""

import json

import click

from config.cli.options import json_option, print_json
from config.startup import start_django


@click.command()
@click.argument("numbers", nargs=-1, type=click.IntRange(1, 2**63 - 1))
@click.option("--bank", metavar="NAME", help="All the calls about this bank.")
@click.option("--study", metavar="SLUG", help="All the calls about this study.")
@click.option("--delete", is_flag=True, help="Delete them, but for those that other work uses.")
@json_option
def calls(
    numbers: tuple[int, ...], bank: str | None, study: str | None, delete: bool, as_json: bool
) -> None:
    """Print each call's model, prompt, settings and raw reply.

    They come as JSON Lines. With no arguments, it lists each piece of work under its number.
    """
    start_django()
    from experiments.studies import find_study
    from stimuli.banks import get_bank
    from stimuli.llm import records

    if not (numbers or bank or study):
        if delete:
            raise click.UsageError("Say which to delete, by number, --bank or --study.")
        _list(records.summaries(), as_json)
        return
    inquiries = [records.find_inquiry(number) for number in numbers]
    inquiries += records.inquiries_about(get_bank(bank)) if bank else []
    inquiries += records.inquiries_about(find_study(study)) if study else []
    if delete:
        count = records.delete_inquiries(set(inquiries))
        click.echo(json.dumps({"deleted": count}) if as_json else f"Deleted {count:,} calls.")
        return
    for lines in records.call_lines(dict.fromkeys(inquiries)):
        click.echo(lines, nl=False)


def _list(summaries: list[dict[str, object]], as_json: bool) -> None:
    if as_json:
        print_json(summaries)
        return
    line = "{inquiry:>4}  {date:.10}  {purpose}{of}, by {model}: {calls:,} calls, {tokens:,} tokens"
    for summary in summaries:
        click.echo(line.format(**summary, of=summary["about"] and f" ({summary['about']})"))
    if not summaries:
        click.echo("No model has been asked anything yet.")
