"""`relylab study`: make, check and run studies."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from config.cli.documents import bundle, ethics, methods, preregistration
from config.cli.options import json_option, print_json, print_notes
from config.startup import start_django
from relylab.errors import UserError

if TYPE_CHECKING:
    from experiments.models import Study
    from experiments.studies import Loaded


@click.group()
def study() -> None:
    """Make, check, open and close studies."""


study.add_command(preregistration.preregistration)
study.add_command(ethics.ethics)
study.add_command(methods.methods)
study.add_command(bundle.bundle)
study.add_command(bundle.import_)
study.add_command(bundle.hash_)


@study.command()
@json_option
def presets(as_json: bool) -> None:
    """List the ready studies to start from."""
    from experiments.presets import presets

    if as_json:
        print_json([asdict(preset) for preset in presets()])
        return
    for preset in presets():
        click.echo(f"{preset.name}\n  {preset.description}")


@study.command()
@click.argument("preset")
@click.option("--slug", required=True, help="The new study's name in links and commands.")
@click.option("--bank", help="The bank to use.  [default: a model-written starter bank]")
@click.option(
    "--adviser",
    metavar="NAME",
    help="Which of the bank's model advisers to use, or main.  [default: the newest that suits]",
)
def new(preset: str, slug: str, bank: str | None, adviser: str | None) -> None:
    """Make a study from a preset."""
    start_django()
    from experiments.studies import new_study

    _report(new_study(preset, slug=slug, bank=bank, adviser=adviser))
    click.echo(f"To edit it: relylab study dump {slug} > {slug}.yaml, then `relylab study load`.")


@study.command()
@click.argument("file", type=click.Path(path_type=Path))
def load(file: Path) -> None:
    """Create a study from FILE, or update the one with its slug."""
    start_django()
    from experiments.studies import load_study

    _report(load_study(_read(file), str(file)))


@study.command()
@click.argument("slug")
@click.option("--version", "number", type=int, help="Print that of this frozen version instead.")
def dump(slug: str, number: int | None) -> None:
    """Print a study's file."""
    found = _find(slug)
    texts = dict(found.versions.values_list("number", "text"))
    if (text := found.text if number is None else texts.get(number)) is None:
        raise UserError(f"'{slug}' has no version {number}. It has {len(texts)}.")
    from core import audit

    audit.record(None, audit.EXPORT, found, "Printed the study's file.")
    click.echo(text, nl=not text.endswith("\n"))


@study.command()
@click.argument("slug", metavar="SLUG|FILE")
def check(slug: str) -> None:
    """Find what would break a run."""
    start_django()
    from experiments.studies import check_study, find_study, study_file
    from experiments.studyfile.check import find_cautions
    from experiments.studyfile.reader import read_study
    from stimuli.banks import bank_names

    is_file = "." in slug or "/" in slug
    file = read_study(_read(Path(slug)), slug) if is_file else study_file(find_study(slug))
    banks, problems = check_study(file, bank_names())
    problems.refuse_if_any()
    print_notes(find_cautions(file, banks))
    names = [condition.name for condition in file.design.conditions]
    click.echo(f"No problems found in '{file.design.slug}'. Conditions: {', '.join(names)}.")


@study.command()
@click.argument("slug")
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--remove", is_flag=True, help="Go back to the published model.")
def policy(slug: str, file: Path | None, remove: bool) -> None:
    """Load a robot's solved policy from FILE. With no FILE, print the study's own."""
    if file and remove:
        raise click.UsageError("Give either a FILE or --remove.")
    found = _find(slug)
    from analysis.policy.loading import load_policy, own_policy, read_policy

    if file:
        with click.open_file(file, "rb") as opened:
            _report(load_policy(found, read_policy(opened, str(file))))
    elif remove:
        _report(load_policy(found, None))
    else:
        own = own_policy(found)
        click.echo(own.file(), nl=False)
        print_notes(own.cautions)


@study.command("open")
@click.argument("slug")
def open_(slug: str) -> None:
    """Freeze a study with its banks, and let people in."""
    found = _find(slug)
    from django.conf import settings

    from core.addresses import absolute
    from experiments.studies import open_study
    from participants.arrivals import entry_path
    from participants.panel.links import has_panel

    opened = open_study(found)
    click.echo(f"'{slug}' is open, as version {opened.version}.")
    if has_panel(opened):
        click.echo(f"Each expert has a link of their own: relylab panel links {slug}")
        return
    click.echo(f"Link: {absolute(None, entry_path(opened))}")
    if not settings.PUBLIC_URL:
        click.echo("It works while `relylab serve` runs. With --host or --port, use that address.")


@study.command()
@click.argument("slug")
def pause(slug: str) -> None:
    """Let nobody new in until the study is opened again."""
    found = _find(slug)
    from experiments.studies import pause_study

    pause_study(found)
    click.echo(f"'{slug}' is paused. Those who have begun can finish.")


@study.command()
@click.argument("slug")
def close(slug: str) -> None:
    """End recruiting."""
    found = _find(slug)
    from experiments.studies import close_study

    close_study(found)
    click.echo(f"'{slug}' is closed. Those who have begun can finish.")


@study.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the studies."""
    start_django()
    from experiments.models import Study

    studies = list(Study.objects.values("slug", "status", "title"))
    if as_json:
        print_json(studies)
        return
    if not studies:
        click.echo("There are no studies yet. See `relylab study presets` and `relylab study new`.")
    width = max((len(each["slug"]) for each in studies), default=0)
    for each in studies:
        click.echo(f"{each['slug']:{width}}  {each['status']:6}  {each['title']}")


@study.command()
def schema() -> None:
    """Print the study file's JSON Schema, for an editor to use."""
    from experiments.studyfile.schema import study_schema

    print_json(study_schema())


@study.command()
def settings() -> None:
    """Print every setting that a study file can have, as Markdown."""
    from experiments.studyfile.reference import reference

    click.echo(reference(), nl=False)


@study.command()
@click.option("--language", default="en", show_default=True, help="A code such as de or zh.")
@json_option
def strings(language: str, as_json: bool) -> None:
    """List participants' buttons and messages, ready to paste into a study file."""
    from experiments.languages import as_yaml, fixed_strings, shipped_as, translations

    if shipped_as(language) is None:
        print_notes([f"No translation ships for '{language}'. Translate each line's second half."])
    shipped = translations(language)
    listed = {english: shipped.get(english, english) for english in fixed_strings()}
    if as_json:
        print_json(listed)
        return
    if shipped:
        click.echo("# Model-translated, and not checked by a native speaker.")
    click.echo(as_yaml(listed))


def _find(slug: str) -> "Study":
    start_django()
    from experiments.studies import find_study

    return find_study(slug)


def _read(file: Path) -> str:
    from experiments.bundle.reading import is_bundle
    from experiments.studyfile.source import read_text

    if is_bundle(file):
        raise UserError(f"{file} is a replication bundle. Run: relylab study import {file}")
    text, notes = read_text(file)
    print_notes(notes)
    return text


def _report(loaded: "Loaded") -> None:
    print_notes(loaded.notes)
    click.echo(loaded)
    for problem in loaded.problems:
        click.echo(f"  {problem}", err=True)
