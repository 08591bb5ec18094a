"""`relylab panel`: an expert panel's links, and who is away."""

import click

from config.startup import start_django
from relylab.errors import UserError


@click.group()
def panel() -> None:
    """Run a panel of experts: their links, and who is away."""


@panel.command()
@click.argument("slug")
@click.option("--replace", metavar="NAME", help="First give this expert a new link.")
def links(slug: str, replace: str | None) -> None:
    """Print each expert's name and link. Whoever has a link can label as that expert."""
    start_django()
    from config.cli.options import print_notes
    from core.addresses import absolute
    from core.audit import record_export
    from experiments.studies import find_study
    from participants.panel.links import invitations_of, replace_link

    study = find_study(slug)
    if replace:
        replace_link(study, replace)
    if not (invitations := invitations_of(study, absolute(None, ""))):
        raise UserError(f"The links are made when the study opens: relylab study open {slug}")
    for each in invitations:
        why_none = "(has withdrawn)" if each.has_withdrawn else "(its ID has been removed)"
        click.echo(f"{each.expert.name}\t{each.link or why_none}")
    record_export(None, study, "the experts' links", with_ids=True)
    if study.status != study.Status.OPEN:
        print_notes([f"They let no newcomer in until you run `relylab study open {slug}`."])


@panel.command()
@click.argument("slug")
@click.argument("name")
def away(slug: str, name: str) -> None:
    """Ask this expert nothing, and give their questions to the others."""
    _mark(slug, name, away=True)


@panel.command()
@click.argument("slug")
@click.argument("name")
def back(slug: str, name: str) -> None:
    """Ask this expert again."""
    _mark(slug, name, away=False)


def _mark(slug: str, name: str, *, away: bool) -> None:
    start_django()
    from experiments.studies import find_study
    from participants.panel.links import set_away

    set_away(find_study(slug), name, away=away)
    click.echo(f"{name} is marked as {'away' if away else 'back'}.")
