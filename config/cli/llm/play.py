"""`relylab llm play`: have a language model take part in a study."""

import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from config.cli.llm.choosing import Chosen, model_options
from config.cli.options import json_option, print_json
from config.startup import start_django
from participants.model_player import setup
from relylab.files import whole_or_absent

USUAL = setup.Setup(count=1)


def _a_persona(ctx: click.Context, param: click.Parameter, text: str) -> str:
    if len(text) > setup.LONGEST_PERSONA:
        raise click.BadParameter(f"It may have at most {setup.LONGEST_PERSONA:,} characters.")
    return text.encode(errors="replace").decode().strip()


def _a_number(ctx: click.Context, param: click.Parameter, number: float) -> float:
    if not 0 <= number <= setup.HOTTEST:
        raise click.BadParameter(f"Give a number from 0 to {setup.HOTTEST}.")
    return number


def _a_text_file(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() != ".txt":  # so that it replaces no study file or data
        raise click.BadParameter(f"Transcripts are plain text, so call it {path.stem}.txt.")
    if path and not path.parent.is_dir():
        raise click.BadParameter(f"There is no folder {path.parent}.")
    return path


@click.command()
@click.argument("slug")
@click.option(
    "-n", "count", type=click.IntRange(1, setup.MOST_RUNS), required=True, help="How many runs."
)
@model_options()
@click.option("--seed", type=int, help="Deals the same runs on any fresh copy of the study.")
@click.option(
    "--temperature",
    type=float,
    default=USUAL.temperature,
    show_default=True,
    callback=_a_number,
    help="At 0, runs that see the same screens answer alike.",
)
@click.option(
    "--persona",
    default="",
    callback=_a_persona,
    help='Who it is to be, as in "You are a nurse who distrusts computers."',
)
@click.option(
    "--memory",
    type=click.IntRange(0, setup.LONGEST_MEMORY),
    default=USUAL.memory,
    show_default=True,
    help="How many earlier trials it is reminded of.",
)
@click.option(
    "--max-tokens",
    type=click.IntRange(1, setup.LONGEST_REPLY),
    default=USUAL.max_tokens,
    show_default=True,
    help="The longest reply. A model that reasons first needs thousands.",
)
@click.option(
    "--transcripts",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_a_text_file,
    help="Also write what it was shown and what it said to this .txt file.",
)
@json_option
def play(slug: str, chosen: Chosen, transcripts: Path | None, as_json: bool, **how: Any) -> None:
    """Have a model take part in a study. Its runs are marked as simulated, and fill no quota.

    If it is interrupted, the same command goes on from where it was.
    """
    start_django()
    from experiments.studies import find_study
    from participants.model_player.pilots import check_playable, play_study
    from participants.model_player.summary import summary_of
    from participants.model_player.transcripts import as_text

    study = find_study(slug)
    check_playable(study)  # before a local model is loaded
    with chosen.asker("model_play", study) as asker:
        pilot = play_study(study, setup.Setup(**how), asker)
    summary = summary_of(pilot)
    if as_json:
        print_json(summary)
    else:
        click.echo("\n".join(_in_words(summary)))
    if transcripts:
        with whole_or_absent(transcripts) as file:
            file.writelines(f"{paragraph}\n\n".encode() for paragraph in as_text(pilot))
        click.echo(f"Wrote the transcripts to {transcripts}.", err=True)


def _in_words(summary: dict[str, Any]) -> Iterator[str]:
    model, endings = summary["model"], summary["endings"].items()
    listed = ", ".join(f"{count:,} {ending.replace('_', ' ')}" for ending, count in endings)
    yield f"Simulated runs, played by {model}: {listed}."
    stops = Counter((run["step"], run["reason"]) for run in summary["runs"] if run["reason"])
    for (step, reason), count in stops.most_common():
        yield f"  {count:,} ended at '{step}'. {reason}"
    for each in summary["comprehension"]:
        yield (
            f"Comprehension in '{each['step']}', “{each['question']}”: {each['wrong_at_first']} of "
            f"{each['runs']} wrong at the first try, and {each['wrong_at_last']} at the last."
        )
        for wrong in each["wrong_answers"]:
            yield f"  {wrong['times']:,} × “{wrong['answer']}”"
    for each in summary["attention"]:
        yield f"Attention checks in '{each['step']}': {each['failed']} of {each['checks']} failed."
    replies = summary["replies"]
    counts = [
        f"{n:,} {how}" for how, n in replies.items() if n and how not in ("total", "given_up")
    ]
    yield f"Replies: {', '.join(counts) or 'none'}."
    if any(run["trials"] for run in summary["runs"]):
        yield (
            f"To see them: relylab analyze --study {summary['study']} --source simulated "
            f"--played-by {shlex.quote(model)}"
        )
