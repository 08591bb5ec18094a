"""`relylab llm provider`: the language models that this site's researchers may use."""

import os

import click

from config.cli.llm.choosing import KEY_VARIABLE
from config.cli.options import json_option, print_json
from config.startup import start_django
from relylab.errors import UserError
from stimuli.llm.chat import AT_ONCE, CAP_FIELDS, MOST_AT_ONCE, MOST_SECONDS, SECONDS


@click.group(context_settings={"show_default": True})
def provider() -> None:
    """Set up the site's language models."""


@provider.command(help=f"Add a model. If {KEY_VARIABLE} holds a key, it is stored encrypted.")
@click.argument("name")
@click.option("--endpoint", metavar="URL", help="An OpenAI-compatible address.")
@click.option("--local", is_flag=True, help="A Hugging Face model that runs on the server.")
@click.option("--model", required=True, metavar="M", help="As the provider spells it.")
@click.option(
    "--at-once", type=click.IntRange(1, MOST_AT_ONCE), default=AT_ONCE, help="Requests at a time."
)
@click.option(
    "--timeout", type=click.IntRange(1, MOST_SECONDS), default=SECONDS, help="Seconds for a reply."
)
@click.option("--most-tokens", type=click.IntRange(1), help="The largest budget that it allows.")
@click.option(
    "--cap-field",
    type=click.Choice(CAP_FIELDS),
    default=CAP_FIELDS[0],
    help="The provider's name for the limit on a reply's length.",
)
@click.option("--replace", is_flag=True, help="Set up anew a model that has this name.")
def add(name: str, endpoint: str | None, local: bool, replace: bool, **settings: object) -> None:
    if local == bool(endpoint):
        raise click.UsageError("Give either --endpoint URL or --local.")
    start_django()
    from stimuli.llm.models import Provider
    from stimuli.llm.providers import has_key, save_provider

    earlier = Provider.objects.filter(name=name).first()
    if earlier and not replace:
        raise UserError(f"There is already a model '{name}'. Add --replace to set it up anew.")
    added = earlier or Provider(name=name)
    for field, value in (settings | {"endpoint": endpoint or ""}).items():
        setattr(added, field, value)
    save_provider(added, key=os.environ.get(KEY_VARIABLE, "").strip() or None)
    key = "with its key" if has_key(added) else "with no key"
    click.echo(f"Saved {name}, {key}. To check it: relylab llm provider try {name}")


@provider.command("list")
@json_option
def list_providers(as_json: bool) -> None:
    """Show the models, and never their keys."""
    start_django()
    from stimuli.llm.models import Provider
    from stimuli.llm.providers import has_key

    fields = ("name", "model", "endpoint", "at_once", "timeout", "most_tokens", "cap_field")
    rows = [
        {field: getattr(each, field) for field in fields} | {"has_key": has_key(each)}
        for each in Provider.objects.all()
    ]
    if as_json:
        print_json(rows)
        return
    for row in rows:
        where = f"at {row['endpoint']}" if row["endpoint"] else "local"
        click.echo(f"{row['name']}: {row['model']}, {where}{', with a key' * row['has_key']}")
    if not rows:
        click.echo("There are none yet. Add one with: relylab llm provider add")


@provider.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a model and its key. What it has made is kept."""
    start_django()
    from stimuli.llm.providers import find_provider, remove_provider

    remove_provider(find_provider(name))
    click.echo(f"Removed {name}.")


@provider.command("try")
@click.argument("name")
@json_option
def try_provider(name: str, as_json: bool) -> None:
    """Ask one question, and say whether log-probabilities come."""
    start_django()
    from stimuli.llm.providers import find_provider, model_of
    from stimuli.llm.trying import try_model

    tryout = try_model(model_of(find_provider(name)))
    if as_json:
        print_json(tryout.model_dump())
    else:
        click.echo("\n".join([f"{name} works.", *tryout.findings]))
