"""`relylab doctor`: say what to mend."""

import shutil
import textwrap
from dataclasses import asdict

import click

from config.cli.options import json_option, print_json

COLOURS = {"fault": "red", "advice": "yellow", "ok": "green"}
MARGIN = 25


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check this installation, and say what to mend. Changes nothing.

    Run it with the server's account and environment variables. It exits with 1 on a fault.
    """
    from config.cautious_startup import start_cautiously

    malformed = start_cautiously()
    from operations.doctor.examination import examine
    from operations.doctor.findings import Level, tally, verdict

    outcomes = []
    for outcome in examine(malformed):
        outcomes.append(outcome)
        if not as_json:
            for each in outcome.findings:
                _show(each.level, outcome.title, each.cause, each.remedy)

    healthy = not tally(outcomes)[Level.FAULT]
    if as_json:
        findings = [{"check": o.check, **asdict(each)} for o in outcomes for each in o.findings]
        print_json({"healthy": healthy, "findings": findings})
    else:
        click.echo(f"\n{verdict(outcomes)}")
    if not healthy:
        raise click.exceptions.Exit(1)


def _show(level: str, title: str, cause: str, remedy: str) -> None:
    width = max(40, min(shutil.get_terminal_size().columns, 110) - MARGIN)
    lines = [
        line
        for text in (cause, remedy and f"→ {remedy}")
        for line in textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    ]
    label = click.style(f"{level:8}", fg=COLOURS.get(level), bold=level == "fault")
    click.echo(f"{label}{title:{MARGIN - 8}}" + f"\n{'':{MARGIN}}".join(lines))
