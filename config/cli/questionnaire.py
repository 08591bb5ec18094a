"""`relylab questionnaire`: keep questionnaires in a library, and copy them into studies."""

from pathlib import Path
from typing import Any

import click

from config.cli.options import json_option, print_json, print_notes, stacked, table_options
from config.startup import start_django

credit_options = stacked(
    click.option("--source", default="", help="Who wrote it, and where it was published."),
    click.option("--licence", "--license", default="", help="The terms on which you may use it."),
)
study_option = click.option("--study", "slug", required=True, metavar="SLUG")


@click.group()
def questionnaire() -> None:
    """Keep questionnaires in a library, and copy them into studies."""


@questionnaire.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--name", required=True, help="What the library calls it.")
@click.option("--text", default="", help="The instructions above the statements.")
@click.option("--labels", default="", metavar="'LOW|...|HIGH'", help="The label of each point.")
@click.option(
    "--score", type=click.Choice(["mean", "sum", "none"]), default="mean", show_default=True
)
@click.option("--total/--no-total", default=True, help="Score the whole, as well as its subscales.")
@click.option("--shuffle", is_flag=True, help="Give each participant an order of their own.")
@credit_options
@table_options
def import_(file: Path, labels: str, score: str, **how: Any) -> None:
    """Import FILE: a row for each statement, with its text and perhaps key, reverse and subscale.

    A questionnaire of the same name is replaced. If any row is bad, nothing changes.
    """
    start_django()
    from experiments.questionnaires.cells import labels_in
    from experiments.questionnaires.library import import_questionnaire

    method = None if score == "none" else score
    stored = import_questionnaire(file, labels=labels_in(labels), score=method, **how)
    print_notes(stored.notes)
    click.echo(stored)


@questionnaire.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the questionnaires."""
    start_django()
    from experiments.questionnaires.library import questionnaires

    found = questionnaires()
    if as_json:
        print_json([_about(each) | {"statements": len(each.likert.statements)} for each in found])
        return
    if not found:
        click.echo("There are none yet. Add one: relylab questionnaire import FILE --name NAME")
    width = max((len(each.name) for each in found), default=0)
    for each in found:
        click.echo(f"{each.name:{width}}  {each.summary}")


@questionnaire.command()
@click.argument("name")
@json_option
def show(name: str, as_json: bool) -> None:
    """Print a questionnaire. In its JSON, `question` is as a study file would have it."""
    start_django()
    from experiments.questionnaires.library import find_questionnaire

    found = find_questionnaire(name)
    if as_json:
        print_json(_about(found) | {"question": found.question})
        return
    question = found.likert
    click.echo(f"{found}: {found.summary}")
    click.echo(f"Source: {found.source or 'not given'}\nLicence: {found.licence or 'not given'}")
    points = (f"{point} = {label}" for point, label in enumerate(question.scale, start=1))
    click.echo(f"\n{question.text}\n{'; '.join(points)}\n")
    for key, statement in question.statements.items():
        marks = ", ".join(filter(None, ["reverse-keyed" * statement.reverse, statement.subscale]))
        click.echo(f"{key}: {statement.text}" + (f"  [{marks}]" if marks else ""))


@questionnaire.command()
@click.argument("name")
@study_option
@click.option("--step", default="", help="A survey or a block to add it to.  [default: a new one]")
@click.option("--as", "question", default="", metavar="NAME", help="The question's short name.")
def use(name: str, slug: str, step: str, question: str) -> None:
    """Copy a questionnaire into a study. An open study gets a new version."""
    start_django()
    from experiments.questionnaires.copying import use_questionnaire
    from experiments.questionnaires.library import find_questionnaire
    from experiments.studies import find_study

    loaded = use_questionnaire(find_questionnaire(name), find_study(slug), step=step, name=question)
    print_notes([*loaded.notes, *loaded.problems])
    click.echo(loaded)


@questionnaire.command()
@click.argument("name")
@study_option
@click.option("--question", required=True, metavar="STEP.QUESTION")
@credit_options
def save(slug: str, question: str, **about: Any) -> None:
    """Save a study's rated statements in the library as NAME, in place of any of that name."""
    start_django()
    from experiments.questionnaires.copying import save_from_study
    from experiments.studies import find_study

    click.echo(save_from_study(find_study(slug), question, **about))


def _about(found: Any) -> dict[str, Any]:
    return {"name": found.name, "source": found.source, "licence": found.licence}
